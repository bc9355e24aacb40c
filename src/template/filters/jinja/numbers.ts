import { operate } from '../../../values/arithmetic.js';
import { expectInteger } from '../../../values/callable.js';
import { isNumeric, isTruthy } from '../../../values/compare.js';
import { PyError } from '../../../values/errors.js';
import { formatValue } from '../../../values/format-spec.js';
import { absolute, parsePythonFloat, parsePythonInt, roundToPlaces, truncate } from '../../../values/numbers.js';
import { pyRepr, typeName } from '../../../values/text.js';
import { Undefined } from '../../../values/undefined.js';
import type { Value } from '../../../values/value.js';
import { defineFilter, type Filter } from '../../plugins.js';

const SIZE_PREFIXES = 'kMGTPEZY';

export const numberFilters: Readonly<Record<string, Filter>> = {
  abs: defineFilter({}, (input) => {
    const number = expectNumber(input);
    return typeof number === 'bigint' ? absolute(number) : Math.abs(number);
  }),
  float: defineFilter({ default: 0 }, (input, args) => toFloat(input) ?? args.default),
  int: defineFilter({ default: 0n, base: 10n }, (input, args) => {
    if (typeof input === 'bigint') return input;
    const parsed = typeof input === 'string' ? parsePythonInt(input, expectInteger(args.base)) : undefined;
    if (parsed !== undefined) return parsed;
    const float = toFloat(input) ?? NaN;
    return Number.isFinite(float) ? truncate(float) : args.default;
  }),
  round: defineFilter({ precision: 0n, method: 'common' }, (input, { precision, method }) => {
    const number = expectNumber(input);
    if (method === 'common' && precision === null) return truncate(roundToPlaces(number, 0));
    if (method === 'common') return roundToPlaces(number, expectInteger(precision));
    if (method !== 'ceil' && method !== 'floor')
      throw new PyError('ValueError', 'method must be common, ceil or floor');
    const scale = operate('**', 10n, precision);
    return operate('/', truncate(Math[method](Number(operate('*', number, scale)))), scale);
  }),
  filesizeformat: defineFilter({ binary: false }, (input, { binary }) => {
    const bytes = toFloat(input);
    if (bytes === undefined) throw new PyError('ValueError', `${pyRepr(input)} is not a number`);
    return formatSize(bytes, isTruthy(binary));
  }),
};

function expectNumber(value: Value): bigint | number {
  if (!isNumeric(value)) {
    throw new PyError('TypeError', `needs a number, not ${typeName(value)}`, 'Put `| int` or `| float` before it.');
  }
  return typeof value === 'boolean' ? BigInt(value) : value;
}

function toFloat(value: Value): number | undefined {
  if (value instanceof Undefined) value.fail();
  if (typeof value === 'string') return parsePythonFloat(value);
  return isNumeric(value) ? Number(value) : undefined;
}

function formatSize(bytes: number, isBinary: boolean): string {
  const base = isBinary ? 1024 : 1000;
  if (bytes < base) return bytes === 1 ? '1 Byte' : `${truncate(bytes)} Bytes`;
  let power = 1;
  while (power < SIZE_PREFIXES.length && bytes >= base ** (power + 1)) power++;
  const prefix = SIZE_PREFIXES[power - 1]!;
  return `${formatValue(bytes / base ** power, '.1f')} ${isBinary ? `${prefix.toUpperCase()}i` : prefix}B`;
}
