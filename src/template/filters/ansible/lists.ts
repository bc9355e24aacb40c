import { binder, expectInteger } from '../../../values/callable.js';
import { iterate } from '../../../values/collections.js';
import { isTruthy } from '../../../values/compare.js';
import { checkLimit } from '../../../values/limits.js';
import { tuple, type Value } from '../../../values/value.js';
import { defineFilter, REQUIRED, type Filter } from '../../plugins.js';
import { invalid } from './arguments.js';

type Items = readonly Value[];

function isNullLike(value: Value): boolean {
  return value === null || value === 'None' || value === 'null';
}

export function flatten(items: Items, levels: number, skipNulls: boolean): Value[] {
  return items.flatMap((item) => {
    if (skipNulls && isNullLike(item)) return [];
    return Array.isArray(item) && levels > 0 ? flatten(item, levels - 1, skipNulls) : [item];
  });
}

export function product(lists: readonly Items[]): Value[][] {
  checkLimit('items in a list', lists.reduce((count, list) => count * list.length, 1) || 0);
  if (lists.some((list) => list.length === 0)) return [];
  return lists.reduce<Value[][]>((rows, list) => rows.flatMap((row) => list.map((item) => [...row, item])), [[]]);
}

/** Rows of the lists' items; `pickLength` decides between the shortest list and the longest. */
export function zip(lists: readonly Items[], pickLength: typeof Math.min, fill: Value = null): Value[][] {
  const length = pickLength(...lists.map((list) => list.length));
  return Array.from({ length }, (_, index) => lists.map((list) => (index < list.length ? list[index]! : fill)));
}

function selections(items: Items, size: number, ordered: boolean): Value[] {
  if (size < 0) invalid('r must be non-negative');
  if (size > items.length) return [];
  let count = 1;
  for (let taken = 0; taken < size; taken++) count *= (items.length - taken) / (ordered ? 1 : taken + 1);
  checkLimit('items in a list', count);

  const extend = (chosen: Items, pool: Items): Value[] => {
    if (chosen.length === size) return [tuple(chosen)];
    if (chosen.length + pool.length < size) return [];
    // The last choice needs no copy of what is left.
    if (chosen.length + 1 === size) return pool.map((item) => tuple([...chosen, item]));
    return pool.flatMap((item, index) =>
      extend([...chosen, item], ordered ? pool.toSpliced(index, 1) : pool.slice(index + 1)),
    );
  };
  return extend([], items);
}

/** A filter over its input and any number of further lists, with one keyword option. */
function rowsFilter(option: string, fallback: Value, rows: (lists: Items[], setting: Value) => Value[][]): Filter {
  const bind = binder({ [option]: fallback });
  return {
    apply: (input, others, keywords) =>
      rows([input, ...others].map(iterate), bind([], keywords)[option] ?? null).map(tuple),
  };
}

export const listFilters: Record<string, Filter> = {
  flatten: defineFilter({ levels: null, skip_nulls: true }, (input, { levels, skip_nulls }) =>
    flatten(iterate(input), levels === null ? Infinity : expectInteger(levels), isTruthy(skip_nulls)),
  ),
  permutations: defineFilter({ r: null }, (input, { r }) => {
    const items = iterate(input);
    return selections(items, r === null ? items.length : expectInteger(r), true);
  }),
  combinations: defineFilter({ r: REQUIRED }, (input, { r }) => selections(iterate(input), expectInteger(r), false)),
  product: rowsFilter('repeat', 1n, (lists, repeat) => {
    checkLimit('items in a list', expectInteger(repeat));
    return product(Array.from({ length: expectInteger(repeat) }, () => lists).flat());
  }),
  zip: rowsFilter('strict', false, (lists, strict) => {
    if (isTruthy(strict) && new Set(lists.map((list) => list.length)).size > 1) invalid('the lists differ in length');
    return zip(lists, Math.min);
  }),
  zip_longest: rowsFilter('fillvalue', null, (lists, fill) => zip(lists, Math.max, fill)),
};
