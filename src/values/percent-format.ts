import { expectInteger } from './callable.js';
import { codePoints } from './collections.js';
import { isMapping, isNumeric } from './compare.js';
import { PyError } from './errors.js';
import { characterOf, formatInteger, formatReal, formatText, type FormatSpec } from './format-spec.js';
import { truncate } from './numbers.js';
import { escapeCodePoint, pyRepr, pyStr, typeName } from './text.js';
import { Undefined } from './undefined.js';
import { Tuple, type Value } from './value.js';

const DIRECTIVE = /%(?:\(([^)]*)\))?([-+ #0]*)(\*|\d+)?(?:\.(\*|\d*))?[hlL]?([^]?)/g;

/** Python's `format % values`. */
export function percentFormat(format: string, values: Value): string {
  const pending: Value[] = values instanceof Tuple ? [...values] : [values];
  const next = (): Value => {
    if (pending.length === 0) throw new PyError('TypeError', 'not enough arguments for format string');
    return pending.shift()!;
  };
  const amount = (text: string): number => (text === '*' ? expectInteger(next()) : Number(text));

  const result = format.replace(DIRECTIVE, (directive, key?: string, ...parts: (string | undefined)[]) => {
    if (directive === '%%') return '%';
    const [flags = '', widthText = '0', precisionText, type = ''] = parts;
    const width = amount(widthText);
    const precision = precisionText === undefined ? undefined : Math.max(0, amount(precisionText));
    return convert(key === undefined ? next() : namedValue(values, key), toSpec(flags, width, precision, type));
  });
  const mayGoUnused = isMapping(values) || (Array.isArray(values) && !(values instanceof Tuple));
  if (pending.length > 0 && !mayGoUnused) {
    throw new PyError('TypeError', 'not all arguments converted during string formatting');
  }
  return result;
}

/** The `s`, `r` and `a` conversions; undefined for any other letter. */
export function convertToText(value: Value, conversion: string): string | undefined {
  if (conversion === 's') return pyStr(value);
  if (conversion === 'r') return pyRepr(value);
  return conversion === 'a' ? pyRepr(value).replace(/\P{ASCII}/gu, escapeCodePoint) : undefined;
}

function namedValue(values: Value, key: string): Value {
  if (!isMapping(values)) throw new PyError('TypeError', 'format requires a mapping');
  const value = values.get(key);
  if (value === undefined) throw new PyError('KeyError', `the format needs the key ${pyRepr(key)}`);
  return value;
}

function toSpec(flags: string, width: number, precision: number | undefined, type: string): FormatSpec {
  const isLeft = flags.includes('-') || width < 0;
  const isZeroFilled = flags.includes('0') && !isLeft && !'srac'.includes(type);
  return {
    fill: isZeroFilled ? '0' : ' ',
    align: isLeft ? '<' : isZeroFilled ? '=' : '>',
    sign: ['+', ' '].find((sign) => flags.includes(sign)),
    alternate: flags.includes('#'),
    width: Math.abs(width),
    precision,
    type: type === 'i' || type === 'u' ? 'd' : type,
  };
}

function convert(value: Value, spec: FormatSpec): string {
  const { type } = spec;
  const text = convertToText(value, type);
  if (text !== undefined) return formatText(text, spec);
  if (type === '') throw new PyError('ValueError', 'incomplete format');
  if (!'cdoxXeEfFgG'.includes(type)) throw new PyError('ValueError', `unsupported format character '${type}'`);
  if (value instanceof Undefined) value.fail();
  if (type === 'c' && typeof value === 'string' && codePoints(value).length === 1) return formatText(value, spec);
  const needsInteger = 'coxX'.includes(type);
  if (!isNumeric(value) || (needsInteger && typeof value === 'number')) {
    const needed = needsInteger ? 'an integer' : 'a real number';
    throw new PyError('TypeError', `%${type} format: ${needed} is required, not ${typeName(value)}`);
  }
  if (type === 'c') return formatText(characterOf(truncate(value)), spec);
  return needsInteger || type === 'd' ? formatInteger(truncate(value), spec) : formatReal(Number(value), spec);
}
