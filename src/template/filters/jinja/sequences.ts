import { operate } from '../../../values/arithmetic.js';
import { expectInteger } from '../../../values/callable.js';
import { entriesOf, iterate, lengthOf } from '../../../values/collections.js';
import { isMapping, isTruthy } from '../../../values/compare.js';
import { PyError } from '../../../values/errors.js';
import { checkLimit } from '../../../values/limits.js';
import { joinTexts } from '../../../values/strings.js';
import { pyStr } from '../../../values/text.js';
import { Undefined } from '../../../values/undefined.js';
import { tuple, type Value } from '../../../values/value.js';
import { getAttributeOnly } from '../../access.js';
import { defineFilter, REQUIRED, type Filter } from '../../plugins.js';
import { attributeGetter } from './attributes.js';

const ANY_INPUT = { acceptsUndefined: true };

const length = defineFilter({}, (input) => BigInt(lengthOf(input)));
const withDefault = defineFilter(
  { default_value: '', boolean: false },
  (input, args) =>
    input instanceof Undefined || (isTruthy(args.boolean) && !isTruthy(input)) ? args.default_value : input,
  ANY_INPUT,
);

export const sequenceFilters: Readonly<Record<string, Filter>> = {
  default: withDefault,
  d: withDefault,
  length,
  count: length,
  attr: defineFilter({ name: REQUIRED }, (input, { name }) => getAttributeOnly(input, pyStr(name)), ANY_INPUT),
  list: defineFilter({}, (input) => [...iterate(input)]),
  first: itemAt(0, 'first'),
  last: itemAt(-1, 'last'),
  reverse: defineFilter({}, (input) => {
    const items = iterate(input).toReversed();
    return typeof input === 'string' ? items.map(pyStr).join('') : items;
  }),
  items: defineFilter(
    {},
    (input) => {
      if (input instanceof Undefined) return [];
      if (!isMapping(input)) throw new PyError('TypeError', 'Can only get item pairs from a mapping.');
      return entriesOf(input).map(tuple);
    },
    ANY_INPUT,
  ),
  join: defineFilter({ d: '', attribute: null }, (input, { d, attribute }) =>
    joinTexts(iterate(input).map(attributeGetter(attribute)).map(pyStr), pyStr(d)),
  ),
  sum: defineFilter({ attribute: null, start: 0n }, (input, { attribute, start }) =>
    sum(iterate(input).map(attributeGetter(attribute)), start),
  ),
  batch: defineFilter({ linecount: REQUIRED, fill_with: null }, (input, args) =>
    batch(iterate(input), expectInteger(args.linecount), args.fill_with),
  ),
  slice: defineFilter({ slices: REQUIRED, fill_with: null }, (input, args) =>
    slice(iterate(input), expectInteger(args.slices), args.fill_with),
  ),
};

function itemAt(index: number, which: string): Filter {
  return defineFilter({}, (input) => {
    const items = iterate(input);
    return items.length > 0 ? items.at(index)! : new Undefined(`No ${which} item, sequence was empty.`);
  });
}

function sum(items: readonly Value[], start: Value): Value {
  if (typeof start === 'string') throw new PyError('TypeError', "can't sum strings", 'Use the join filter.');
  let total: Value = start;
  // As Python does, carry what each addition of floats loses.
  let lost = 0;
  for (const item of items) {
    const next = operate('+', total, item);
    if (typeof total === 'number' && typeof item === 'number' && Number.isFinite(next)) {
      const [larger, smaller] = Math.abs(total) >= Math.abs(item) ? [total, item] : [item, total];
      lost += larger - Number(next) + smaller;
    }
    total = next;
  }
  return typeof total === 'number' ? total + lost : total;
}

function batch(items: readonly Value[], size: number, filler: Value): Value[] {
  if (size < 1) throw new PyError('ValueError', 'the size must be at least 1');
  const batches: Value[][] = [];
  for (let start = 0; start < items.length; start += size) batches.push(items.slice(start, start + size));
  const last = batches.at(-1);
  if (last && filler !== null) {
    checkLimit('items in a list', size);
    while (last.length < size) last.push(filler);
  }
  return batches;
}

function slice(items: readonly Value[], count: number, filler: Value): Value[] {
  if (count === 0) throw new PyError('ZeroDivisionError', 'the number of slices cannot be 0');
  checkLimit('items in a list', count);
  const longer = items.length % count;
  const startOf = (index: number): number => index * Math.floor(items.length / count) + Math.min(index, longer);
  return Array.from({ length: count }, (_, index) => {
    const column = items.slice(startOf(index), startOf(index + 1));
    return filler !== null && index >= longer ? [...column, filler] : column;
  });
}
