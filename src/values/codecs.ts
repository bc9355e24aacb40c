import { isUtf8 } from 'node:buffer';
import { PyError } from './errors.js';

const ENCODINGS = new Map<string, BufferEncoding>([
  ['utf8', 'utf8'],
  ['ascii', 'latin1'],
  ['utf16le', 'utf16le'],
  ['latin1', 'latin1'],
  ['iso88591', 'latin1'],
]);
const NON_ASCII = /[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}|[\x80-\xff]/g;
const ESCAPED_BYTE = /([\udc80-\udcff])/u;
const ESCAPE_BASE = 0xdc00;

function nodeEncoding(name: string): BufferEncoding {
  const encoding = ENCODINGS.get(name.toLowerCase().replace(/[-_]/g, ''));
  if (encoding) return encoding;
  throw new PyError(
    'LookupError',
    `the encoding '${name}' is not supported`,
    'Use utf-8, utf-16-le, latin-1 or ascii.',
  );
}

export function encodeText(text: string, name = 'utf-8'): Buffer {
  const encoding = nodeEncoding(name);
  const outside = /ascii/i.test(name) ? /[\x80-\uffff]/ : /[\u0100-\uffff]/;
  if (encoding === 'latin1' && outside.test(text)) {
    throw new PyError('UnicodeError', `the text does not fit the encoding '${name}'`);
  }
  const parts = text.split(ESCAPED_BYTE);
  return Buffer.concat(parts.map((part, index) => Buffer.from(part, index % 2 === 0 ? encoding : 'latin1')));
}

/** Bytes that are not UTF-8 become lone surrogates, as in Python, so that `encodeText` gives them back. */
export function decodeBytes(bytes: Buffer, name = 'utf-8'): string {
  const encoding = nodeEncoding(name);
  if (encoding !== 'utf8' || isUtf8(bytes)) return bytes.toString(encoding);
  return bytes.toString('latin1').replace(NON_ASCII, (run) => {
    const sequence = Buffer.from(run, 'latin1');
    return isUtf8(sequence)
      ? sequence.toString()
      : String.fromCharCode(...Array.from(sequence, (byte) => ESCAPE_BASE + byte));
  });
}
