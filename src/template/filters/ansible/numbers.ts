import { expectText } from '../../../values/callable.js';
import { isNumeric, isTruthy } from '../../../values/compare.js';
import { formatFloat } from '../../../values/float-format.js';
import { roundToPlaces } from '../../../values/numbers.js';
import { pyStr } from '../../../values/text.js';
import type { Value } from '../../../values/value.js';
import { defineFilter, REQUIRED, type Filter } from '../../plugins.js';
import { invalid, wrongType } from './arguments.js';

/** Each is 1024 times the one before. */
const UNITS = Array.from('BKMGTPEZY');

function expectNumber(value: Value): number {
  return isNumeric(value) ? Number(value) : wrongType(value, 'a number (it can only be used on numbers)');
}

function inDomain(result: number): number {
  return Number.isFinite(result) ? result : invalid('math domain error');
}

function humanReadable(size: number, inBits: boolean, unit: Value): string {
  const fitting = UNITS.findLastIndex((_, power) => size >= 1024 ** power);
  const power = Math.max(0, isTruthy(unit) ? UNITS.indexOf(expectText(unit).toUpperCase()) : fitting);
  const name = power === 0 ? (inBits ? 'bits' : 'Bytes') : `${UNITS[power]}${inBits ? 'b' : 'B'}`;
  return `${size < 0 ? '-' : ''}${formatFloat(Math.abs(size) / 1024 ** power, 'f', 2, false)} ${name}`;
}

function humanToBytes(text: string, defaultUnit: string, inBits: boolean): bigint {
  const [, amount, unit = defaultUnit] = /^\s*(\d+\.?\d*|\.\d+)\s*([a-z]+)?\s*$/i.exec(text) ?? [];
  const power = UNITS.indexOf(unit.charAt(0).toUpperCase());
  const unitFits = unit.length === 1 || (inBits ? /^.b|bit/ : /^.B|[bB]yte/).test(unit);
  if (amount === undefined || power === -1 || !unitFits) {
    invalid(`'${text}' is not a size in ${inBits ? 'bits, such as 10Mb' : 'bytes, such as 10M or 10MB'}`);
  }
  return BigInt(roundToPlaces(inDomain(Number(amount) * 1024 ** power), 0));
}

export const numberFilters: Record<string, Filter> = {
  log: defineFilter({ base: Math.E }, (input, args) => {
    const [number, base] = [expectNumber(input), expectNumber(args.base)];
    return inDomain(base === 10 ? Math.log10(number) : Math.log(number) / Math.log(base));
  }),
  pow: defineFilter({ y: REQUIRED }, (input, { y }) => inDomain(expectNumber(input) ** expectNumber(y))),
  root: defineFilter({ base: 2n }, (input, args) => {
    const [number, base] = [expectNumber(input), expectNumber(args.base)];
    return inDomain(base === 2 ? Math.sqrt(number) : number ** (1 / base));
  }),
  human_readable: defineFilter({ isbits: false, unit: null }, (input, { isbits, unit }) =>
    humanReadable(expectNumber(input), isTruthy(isbits), unit),
  ),
  human_to_bytes: defineFilter({ default_unit: null, isbits: false }, (input, { default_unit, isbits }) =>
    humanToBytes(pyStr(input), expectText(default_unit ?? 'B'), isTruthy(isbits)),
  ),
};
