import { randomUUID } from 'node:crypto';
import { posix } from 'node:path';
import { ModuleFailure } from '../../../engine/module.js';
import type { ControllerFiles } from '../../../template/templar.js';
import { dumpJson } from '../../../values/json.js';
import { pyStr } from '../../../values/text.js';
import { isDict, type Value } from '../../../values/value.js';
import { findControllerFile } from '../../support/controller-file.js';
import { encodeText } from '../../../values/codecs.js';

export const BODY_FORMATS = ['raw', 'json', 'form-urlencoded', 'form-multipart'] as const;

export interface EncodedBody {
  readonly body: Buffer;
  readonly contentType?: string;
}

export function encodeBody(body: Value, format: (typeof BODY_FORMATS)[number], files: ControllerFiles): EncodedBody {
  const isText = typeof body === 'string';
  switch (format) {
    case 'json':
      return { body: encodeText(isText ? body : dumpJson(body)), contentType: 'application/json' };
    case 'form-urlencoded':
      return { body: encodeText(isText ? body : formText(body)) };
    case 'form-multipart':
      return multipart(body, files);
    case 'raw':
      if (isDict(body) || Array.isArray(body)) throw new ModuleFailure('body is not text: set body_format');
      return { body: encodeText(pyStr(body)) };
  }
}

function formText(body: Value): string {
  const pairs: Value[] = isDict(body) ? [...body] : Array.isArray(body) ? body : [body];
  const form = new URLSearchParams();
  for (const pair of pairs) {
    if (!Array.isArray(pair) || pair.length !== 2) {
      throw new ModuleFailure('failed to parse body as form_urlencoded: use a dictionary or a list of pairs');
    }
    const [name, values] = pair as [Value, Value];
    for (const value of Array.isArray(values) ? values : [values])
      if (value !== null) form.append(pyStr(name), pyStr(value));
  }
  return form.toString();
}

function multipart(body: Value, files: ControllerFiles): EncodedBody {
  if (!isDict(body)) throw new ModuleFailure('body must be mapping with body_format=form-multipart');
  const boundary = randomUUID();
  const quoted = (text: string): string => `"${text.replace(/["\r\n]/g, encodeURIComponent)}"`;
  const parts = [...body].flatMap(([name, field]) => {
    const option = (key: string): string | undefined =>
      isDict(field) && field.get(key) ? pyStr(field.get(key)!) : undefined;
    const [filename, content] = [option('filename'), isDict(field) ? option('content') : pyStr(field)];
    if (filename === undefined && content === undefined)
      throw new ModuleFailure('at least one of filename or content must be provided');
    const file = filename ? `; filename=${quoted(posix.basename(filename))}` : '';
    const type = option('mime_type') ?? (isDict(field) ? 'application/octet-stream' : 'text/plain');
    return [
      encodeText(
        `--${boundary}\r\nContent-Type: ${type}\r\nContent-Disposition: form-data; name=${quoted(pyStr(name))}${file}\r\n\r\n`,
      ),
      content === undefined ? files.read(findControllerFile(files, 'files', filename!)) : encodeText(content),
      encodeText('\r\n'),
    ];
  });
  return {
    body: Buffer.concat([...parts, encodeText(`--${boundary}--\r\n`)]),
    contentType: `multipart/form-data; boundary=${boundary}`,
  };
}
