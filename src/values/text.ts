import { LazyDict, Tuple, type Value } from './value.js';

const NAMED_ESCAPES: Readonly<Record<string, string>> = { '\n': '\\n', '\r': '\\r', '\t': '\\t', '\\': '\\\\' };
const NEEDS_ESCAPE = /\\|(?! )[\p{C}\p{Z}]/gu;

/** The name of a value's Python type. */
export function typeName(value: Value): string {
  switch (typeof value) {
    case 'string':
      return 'str';
    case 'bigint':
      return 'int';
    case 'number':
      return 'float';
    case 'boolean':
      return 'bool';
  }
  if (value === null) return 'NoneType';
  if (Array.isArray(value)) return value instanceof Tuple ? 'tuple' : 'list';
  return value instanceof Map ? 'dict' : value.typeName;
}

/** Python's `str()`. */
export function pyStr(value: Value): string {
  if (typeof value === 'string') return value;
  const isBasic = value === null || typeof value !== 'object' || Array.isArray(value) || value instanceof Map;
  return isBasic || value instanceof LazyDict ? pyRepr(value) : value.toText();
}

/** Python's `repr()`. */
export function pyRepr(value: Value): string {
  switch (typeof value) {
    case 'string':
      return quoteText(value);
    case 'bigint':
      return value.toString();
    case 'number':
      return floatRepr(value);
    case 'boolean':
      return value ? 'True' : 'False';
  }
  if (value === null) return 'None';
  if (value instanceof Tuple) return `(${value.map(pyRepr).join(', ')}${value.length === 1 ? ',' : ''})`;
  if (Array.isArray(value)) return `[${value.map(pyRepr).join(', ')}]`;
  if (value instanceof Map || value instanceof LazyDict) {
    return `{${Array.from(value.keys(), (key) => `${pyRepr(key)}: ${pyRepr(value.get(key) ?? null)}`).join(', ')}}`;
  }
  return value.toRepr?.() ?? (value.typeName === 'str' ? quoteText(value.toText()) : value.toText());
}

/** The shortest text that reads back as the same float, laid out as Python does. */
export function floatRepr(value: number): string {
  if (Number.isNaN(value)) return 'nan';
  if (!Number.isFinite(value)) return value > 0 ? 'inf' : '-inf';
  if (value === 0) return Object.is(value, -0) ? '-0.0' : '0.0';
  const size = Math.abs(value);
  if (size >= 1e16 || size < 1e-4) return value.toExponential().replace(/(?<=e[+-])\d$/, '0$&');
  return Number.isInteger(value) ? `${value}.0` : String(value);
}

/** A character as `\xNN`, `\uNNNN` or `\UNNNNNNNN`. */
export function escapeCodePoint(character: string): string {
  const code = character.codePointAt(0)!;
  const [letter, width] = code < 0x100 ? ['x', 2] : code < 0x10000 ? ['u', 4] : ['U', 8];
  return `\\${letter}${code.toString(16).padStart(width, '0')}`;
}

function quoteText(text: string): string {
  const quote = text.includes("'") && !text.includes('"') ? '"' : "'";
  const escaped = text.replace(NEEDS_ESCAPE, (character) => NAMED_ESCAPES[character] ?? escapeCodePoint(character));
  return quote + escaped.replaceAll(quote, `\\${quote}`) + quote;
}
