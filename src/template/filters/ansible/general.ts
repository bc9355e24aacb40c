import { expectInteger, expectText } from '../../../values/callable.js';
import { isIterable, iterate } from '../../../values/collections.js';
import { isNumeric, isTruthy } from '../../../values/compare.js';
import { strftime } from '../../../values/datetime.js';
import { parsePythonFloat } from '../../../values/numbers.js';
import { PyRandom } from '../../../values/random.js';
import { pyStr, typeName } from '../../../values/text.js';
import { strptime } from '../../../values/time/strptime.js';
import { Undefined } from '../../../values/undefined.js';
import type { Value } from '../../../values/value.js';
import { defineFilter, REQUIRED, type Filter } from '../../plugins.js';
import { invalid, wrongType } from './arguments.js';

const TRUE_WORDS = new Set(['yes', 'on', '1', 'true']);

function toBoolean(input: Value): boolean {
  if (typeof input === 'string') return TRUE_WORDS.has(input.toLowerCase());
  return isNumeric(input) && Number(input) === 1;
}

function randomInRange(random: PyRandom, start: bigint, end: bigint, step: bigint): bigint {
  const count = (end - start + step - (step > 0n ? 1n : -1n)) / step;
  if (count <= 0n) invalid(`empty range in randrange(${start}, ${end})`);
  return start + step * random.below(count);
}

function instantOf(second: Value): Date {
  if (second === null) return new Date();
  const seconds = isNumeric(second) ? Number(second) : parsePythonFloat(pyStr(second));
  const instant = new Date(Math.floor(seconds ?? NaN) * 1000);
  return Number.isNaN(instant.getTime()) ? invalid(`Invalid value for epoch value (${pyStr(second)})`) : instant;
}

export const generalFilters: Record<string, Filter> = {
  bool: defineFilter({}, (input, _, { typing }) => (input === null && typing !== 'native' ? null : toBoolean(input))),
  ternary: defineFilter({ true_val: REQUIRED, false_val: REQUIRED, none_val: null }, (input, args) => {
    if (input === null && args.none_val !== null) return args.none_val;
    return isTruthy(input) ? args.true_val : args.false_val;
  }),
  mandatory: defineFilter(
    { msg: null },
    (input, { msg }) => {
      if (!(input instanceof Undefined)) return input;
      const name = /'[^']*'(?= is undefined$|$)/.exec(input.reason)?.[0] ?? `(${input.reason})`;
      return invalid(pyStr(msg ?? `Mandatory variable ${name} not defined.`));
    },
    { acceptsUndefined: true },
  ),
  type_debug: defineFilter(
    {},
    (input, _, { typing }) => (typing === 'native' && input instanceof Undefined ? 'UndefinedMarker' : typeName(input)),
    { acceptsUndefined: true },
  ),

  random: defineFilter(
    { start: null, step: null, seed: null },
    (input, { start, step, seed }) => {
      const random = new PyRandom(seed);
      if (typeof input === 'bigint') {
        return randomInRange(random, BigInt(expectInteger(start ?? 0n)), input, BigInt(expectInteger(step ?? 1n) || 1));
      }
      if (isTruthy(start) || isTruthy(step)) invalid('start and step can only be used with integer values');
      return isIterable(input)
        ? random.choice(iterate(input))
        : wrongType(input, 'a sequence or an integer (random can only be used on those)');
    },
    { volatile: true },
  ),
  shuffle: defineFilter(
    { seed: null },
    (input, { seed }) =>
      isIterable(input) ? new PyRandom(isTruthy(seed) ? seed : null).shuffled(iterate(input)) : input,
    { volatile: true },
  ),

  strftime: defineFilter(
    { second: null, utc: false },
    (format, { second, utc }) => strftime(expectText(format), instantOf(second), isTruthy(utc)),
    { volatile: true },
  ),
  to_datetime: defineFilter({ format: '%Y-%m-%d %H:%M:%S' }, (input, { format }) =>
    strptime(expectText(input), expectText(format)),
  ),
};
