// Python's `surrogateescape`, by which Ansible edits a file that is not UTF-8 without damaging it:
// a stray byte travels through the edit as the lone surrogate U+DC80..U+DCFF.

const TAIL = '[\\x80-\\xbf]';
const UTF8_SEQUENCE = [
  `[\\xc2-\\xdf]${TAIL}`,
  `(?:\\xe0[\\xa0-\\xbf]|\\xed[\\x80-\\x9f]|[\\xe1-\\xec\\xee\\xef]${TAIL})${TAIL}`,
  `(?:\\xf0[\\x90-\\xbf]|\\xf4[\\x80-\\x8f]|[\\xf1-\\xf3]${TAIL})${TAIL}${TAIL}`,
].join('|');
const NON_ASCII = new RegExp(`(${UTF8_SEQUENCE})|[\\x80-\\xff]`, 'g');
const STRAY_BYTE = /([\udc80-\udcff])/u;
const STRAY_BASE = 0xdc00;

export function textOf(bytes: Buffer): string {
  return bytes
    .toString('latin1')
    .replace(NON_ASCII, (byte, sequence: string | undefined) =>
      sequence ? Buffer.from(sequence, 'latin1').toString() : String.fromCharCode(STRAY_BASE + byte.charCodeAt(0)),
    );
}

export function bytesOf(text: string): Buffer {
  const parts = text.split(STRAY_BYTE);
  return Buffer.concat(
    parts.map((part, index) => (index % 2 === 1 ? Buffer.of(part.charCodeAt(0) - STRAY_BASE) : Buffer.from(part))),
  );
}

/** Lines with their `\n`, so that joining them gives the text back. */
export function linesWithEnds(text: string): string[] {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? [];
}
