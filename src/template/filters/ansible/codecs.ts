import { isUtf8 } from 'node:buffer';
import { invalid } from './arguments.js';

const ENCODINGS = new Map<string, BufferEncoding>([
  ['utf8', 'utf8'],
  ['ascii', 'utf8'],
  ['utf16le', 'utf16le'],
  ['latin1', 'latin1'],
  ['iso88591', 'latin1'],
]);
const ESCAPED_BYTE = /([\udc80-\udcff])/u;
const ESCAPE_BASE = 0xdc00;

function nodeEncoding(name: string): BufferEncoding {
  const encoding = ENCODINGS.get(name.toLowerCase().replace(/[-_]/g, ''));
  return encoding ?? invalid(`the encoding '${name}' is not supported; use utf-8, utf-16-le or latin-1`);
}

export function encodeText(text: string, name: string): Buffer {
  const encoding = nodeEncoding(name);
  const parts = text.split(ESCAPED_BYTE);
  return Buffer.concat(parts.map((part, index) => Buffer.from(part, index % 2 === 0 ? encoding : 'latin1')));
}

/** Bytes that are not UTF-8 become lone surrogates, as in Python, so that `encodeText` gives them back. */
export function decodeBytes(bytes: Buffer, name: string): string {
  const encoding = nodeEncoding(name);
  if (encoding !== 'utf8' || isUtf8(bytes)) return bytes.toString(encoding);
  return bytes
    .toString('latin1')
    .replace(/[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}|[\x80-\xff]/g, (run) => {
      const sequence = Buffer.from(run, 'latin1');
      return isUtf8(sequence)
        ? sequence.toString()
        : String.fromCharCode(...Array.from(sequence, (byte) => ESCAPE_BASE + byte));
    });
}
