import { isUtf8 } from 'node:buffer';
import { PyBytes } from '../../values/bytes.js';
import { expectText } from '../../values/callable.js';
import { PyError } from '../../values/errors.js';
import type { Value } from '../../values/value.js';
import { methodsOf, type Methods } from './method.js';

interface Codec {
  readonly encoding: BufferEncoding;
  /** The characters that it cannot hold. */
  readonly outside: RegExp;
}

const UTF8: Codec = { encoding: 'utf8', outside: /\p{Surrogate}/gu };
const LATIN1: Codec = { encoding: 'latin1', outside: /[\u{100}-\u{10ffff}]/gu };
const ASCII: Codec = { encoding: 'latin1', outside: /\P{ASCII}/gu };
const CODECS = new Map(Object.entries({ utf8: UTF8, latin1: LATIN1, iso88591: LATIN1, ascii: ASCII }));
const SIGNATURE = { encoding: 'utf-8', errors: 'strict' };

export const encodeMethods: Methods<string> = {
  encode: methodsOf<string>()(SIGNATURE, (self, { encoding, errors }) => {
    const codec = codecNamed(encoding);
    const encodable = self.replace(codec.outside, () => substitute(errors, '?'));
    return new PyBytes(Buffer.from(encodable, codec.encoding));
  }),
};

export const bytesMethods: Methods<PyBytes> = {
  decode: methodsOf<PyBytes>()(SIGNATURE, ({ bytes }, { encoding, errors }) => {
    const codec = codecNamed(encoding);
    const invalid = codec === UTF8 && !isUtf8(bytes) ? /\ufffd/g : codec.outside;
    return bytes.toString(codec.encoding).replace(invalid, () => substitute(errors, '\ufffd'));
  }),
  hex: methodsOf<PyBytes>()({}, ({ bytes }) => bytes.toString('hex')),
};

function codecNamed(encoding: Value): Codec {
  const name = expectText(encoding, 'encoding');
  const codec = CODECS.get(name.toLowerCase().replace(/[-_]/g, ''));
  if (!codec)
    throw new PyError('LookupError', `the encoding '${name}' is not supported`, 'Use utf-8, latin-1 or ascii.');
  return codec;
}

function substitute(errors: Value, replacement: string): string {
  if (errors === 'ignore') return '';
  if (errors === 'replace') return replacement;
  throw new PyError('UnicodeError', 'the text does not fit the encoding', "Pass errors='ignore' or errors='replace'.");
}
