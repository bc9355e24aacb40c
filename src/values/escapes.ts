import { PyError } from './errors.js';

const ESCAPE = /\\(?:[0-7]{1,3}|x[\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8}|[^])/g;
const SIMPLE_ESCAPES = new Map(
  Object.entries({ a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v', '\n': '' }),
);

/** Decodes the backslash escapes of a Python string literal. An unknown escape keeps its backslash. */
export function decodeEscapes(text: string): string {
  return text.replace(ESCAPE, (escape) => {
    const letter = escape[1]!;
    if ('\\\'"'.includes(letter)) return letter;
    if (letter >= '0' && letter <= '7') return String.fromCodePoint(parseInt(escape.slice(1), 8));
    if (letter === 'N') throw new PyError('ValueError', 'the escape \\N{name} is not supported; write \\uXXXX');
    if (!'xuU'.includes(letter)) return SIMPLE_ESCAPES.get(letter) ?? escape;
    const code = parseInt(escape.slice(2), 16);
    if (!(code <= 0x10ffff)) throw new PyError('ValueError', `truncated or invalid \\${letter} escape`);
    return String.fromCodePoint(code);
  });
}
