import { codePoints } from './collections.js';
import { isNumeric } from './compare.js';
import { PyError } from './errors.js';
import { formatFloat } from './float-format.js';
import { checkLimit, repeatText } from './limits.js';
import { absolute } from './numbers.js';
import { pyStr, typeName } from './text.js';
import { Undefined } from './undefined.js';
import { PyObject, type Value } from './value.js';

/** Python's format specification, which `%` formatting is translated to as well. */
export interface FormatSpec {
  readonly fill: string;
  readonly align: string | undefined;
  readonly sign: string | undefined;
  readonly alternate: boolean;
  readonly width: number;
  readonly grouping?: string | undefined;
  readonly precision: number | undefined;
  readonly type: string;
}

const SPEC = /^(?:([^])?([<>=^]))?([-+ ])?(#)?(0)?(\d+)?([,_])?(?:\.(\d+))?([a-zA-Z%])?$/u;
const RADIXES: Readonly<Record<string, number>> = { '': 10, d: 10, n: 10, b: 2, o: 8, x: 16, X: 16 };

/** Python's `format(value, specification)`. */
export function formatValue(value: Value, specification: string): string {
  if (specification === '' || value instanceof Undefined) return pyStr(value);
  if (value instanceof PyObject && value.format) return value.format(specification);
  if (typeof value !== 'string' && !isNumeric(value)) {
    throw new PyError('TypeError', `unsupported format string passed to ${typeName(value)}.__format__`);
  }
  const spec = parseSpec(specification, typeof value === 'string');
  const allowedTypes = typeof value === 'string' ? 's' : typeof value === 'number' ? 'eEfFgGn%' : 'bcdoxXeEfFgGn%';
  if (!allowedTypes.includes(spec.type)) {
    throw new PyError('ValueError', `Unknown format code '${spec.type}' for object of type '${typeName(value)}'`);
  }
  if (typeof value === 'string') {
    if (spec.sign || spec.alternate || spec.grouping || spec.align === '=') throw invalidSpec(specification);
    return formatText(value, spec);
  }
  if (typeof value === 'number' || /[efg%]/i.test(spec.type)) return formatReal(Number(value), spec);
  if (spec.precision !== undefined) throw invalidSpec(specification);
  if (spec.type === 'c') return formatText(characterOf(BigInt(value)), { ...spec, align: spec.align ?? '>' });
  return formatInteger(BigInt(value), spec);
}

export function characterOf(code: bigint): string {
  if (code < 0 || code > 0x10ffff) throw new PyError('OverflowError', '%c arg not in range(0x110000)');
  return String.fromCodePoint(Number(code));
}

export function formatText(text: string, spec: FormatSpec): string {
  const shown = spec.precision === undefined ? text : Array.from(text).slice(0, spec.precision).join('');
  return pad('', shown, spec, spec.align ?? '<');
}

/** Here a precision is the least number of digits. */
export function formatInteger(value: bigint, spec: FormatSpec): string {
  const radix = RADIXES[spec.type]!;
  const digits = absolute(value).toString(radix);
  const zeros = repeatText('0', (spec.precision ?? 0) - digits.length);
  const prefix = signOf(value < 0n, spec) + (spec.alternate && radix !== 10 ? `0${spec.type}` : '');
  return layOutNumber(prefix, zeros + (spec.type === 'X' ? digits.toUpperCase() : digits), '', spec);
}

export function formatReal(value: number, spec: FormatSpec): string {
  const lower = formatFloat(value, spec.type.toLowerCase(), spec.precision, spec.alternate);
  const text = /[EFG]/.test(spec.type) ? lower.toUpperCase() : lower;
  const whole = /^\d*/.exec(text)![0];
  return layOutNumber(signOf(value < 0 || Object.is(value, -0), spec), whole, text.slice(whole.length), spec);
}

function parseSpec(specification: string, isText: boolean): FormatSpec {
  const found = SPEC.exec(specification);
  if (!found) throw invalidSpec(specification);
  const [, fill, align, sign, alternate, zero, width, grouping, precision, type] = found;
  return {
    fill: fill ?? zero ?? ' ',
    align: align ?? (zero && !isText ? '=' : undefined),
    sign,
    alternate: alternate !== undefined,
    width: Number(width ?? 0),
    grouping,
    precision: precision === undefined ? undefined : Number(precision),
    type: type ?? '',
  };
}

function invalidSpec(specification: string): PyError {
  return new PyError('ValueError', `Invalid format specifier '${specification}'`);
}

function signOf(isNegative: boolean, { sign }: FormatSpec): string {
  if (isNegative) return '-';
  return sign === undefined || sign === '-' ? '' : sign;
}

function layOutNumber(prefix: string, whole: string, rest: string, spec: FormatSpec): string {
  if (!spec.grouping || whole === '') return pad(prefix, whole + rest, spec, spec.align ?? '>');
  checkLimit('items in a list', spec.width);
  const size = (RADIXES[spec.type] ?? 10) === 10 ? 3 : 4;
  // Leading zeros are grouped like any other digits.
  const room = spec.fill === '0' && spec.align === '=' ? spec.width - prefix.length - rest.length : 0;
  const digits = whole.padStart(room - Math.floor((room - 1) / (size + 1)), '0');
  const groups: string[] = [];
  for (let end = digits.length; end > 0; end -= size) groups.push(digits.slice(Math.max(0, end - size), end));
  return pad(prefix, groups.reverse().join(spec.grouping) + rest, spec, spec.align ?? '>');
}

function pad(prefix: string, body: string, { fill, width }: FormatSpec, align: string): string {
  const missing = width - prefix.length - codePoints(body).length;
  if (missing <= 0) return prefix + body;
  if (align === '=') return prefix + repeatText(fill, missing) + body;
  const before = align === '<' ? 0 : align === '>' ? missing : Math.floor(missing / 2);
  return repeatText(fill, before) + prefix + body + repeatText(fill, missing - before);
}
