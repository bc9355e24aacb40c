import { ModuleFailure } from '../../engine/module.js';
import { encodeText, decodeBytes } from '../../values/codecs.js';

export interface Encoding {
  decode(bytes: Buffer): string;
  encode(text: string): Buffer;
}

const BYTE_ORDER_MARK = '\ufeff';
const UTF8: Encoding = { decode: decodeBytes, encode: encodeText };
const UTF16_LE: Encoding = {
  decode: (bytes) => bytes.toString('utf16le'),
  encode: (text) => Buffer.from(text, 'utf16le'),
};
const UTF16_BE: Encoding = {
  decode: (bytes) => UTF16_LE.decode(Buffer.from(bytes).swap16()),
  encode: (text) => UTF16_LE.encode(text).swap16(),
};
const ALL_BYTES = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte));

function marked(encoding: Encoding): Encoding {
  return {
    decode: (bytes) => encoding.decode(bytes).replace(/^\ufeff/, ''),
    encode: (text) => encoding.encode(BYTE_ORDER_MARK + text),
  };
}

/** `alphabet` has the character of each byte. */
function singleByte(name: string, alphabet: string): Encoding {
  const refuse = (what: string): never => {
    throw new ModuleFailure(`${what} has no place in the encoding ${name}`);
  };
  const byteOf = (character: string): number =>
    alphabet.includes(character) ? alphabet.indexOf(character) : refuse(`the character '${character}'`);
  return {
    decode: (bytes) => Array.from(bytes, (byte) => alphabet[byte] ?? refuse(`the byte ${byte}`)).join(''),
    encode: (text) => Buffer.from(Array.from(text, byteOf)),
  };
}

/** An encoding by its Python name. */
export function findEncoding(name: string): Encoding | undefined {
  const key = name.toLowerCase().replace(/[-_ ]/g, '');
  if (key === 'utf8') return UTF8;
  if (key === 'utf8sig') return marked(UTF8);
  if (key === 'utf16') return marked(UTF16_LE);
  if (key === 'utf16le') return UTF16_LE;
  if (key === 'utf16be') return UTF16_BE;
  if (key === 'ascii' || key === 'usascii') return singleByte(name, ALL_BYTES.toString('latin1', 0, 128));
  if (key === 'latin1' || key === 'iso88591') return singleByte(name, ALL_BYTES.toString('latin1'));
  if (/^(?:(?:cp|windows)125[0-8]|iso8859(?:[2-8]|1[0345])|koi8r)$/.test(key)) {
    const label = key
      .replace(/^(?:cp|windows)/, 'windows-')
      .replace('iso8859', 'iso-8859-')
      .replace('koi8r', 'koi8-r');
    return singleByte(name, new TextDecoder(label).decode(ALL_BYTES, { stream: true }));
  }
  return undefined;
}

export function encodingNamed(name: string): Encoding {
  const encoding = findEncoding(name);
  if (encoding) return encoding;
  throw new ModuleFailure(
    `the encoding ${name} is not supported: use UTF-8, UTF-16, ASCII, KOI8-R, an ISO 8859 or a Windows 125x encoding`,
  );
}
