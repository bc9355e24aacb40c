import { equalityKey, iterate } from '../../../values/collections.js';
import type { Value } from '../../../values/value.js';
import { defineFilter, REQUIRED, type Filter } from '../../plugins.js';
import { IntegerSet } from './integer-set.js';

type Items = readonly Value[];

function distinct(items: Items, excluded: Items = []): Value[] {
  const seen = new Set(excluded.map(equalityKey));
  return items.filter((item) => seen.size < seen.add(equalityKey(item)).size);
}

/** Set operations that keep the order in which items first appear. */
export const orderedSets = {
  union: (left: Items, right: Items) => distinct([...left, ...right]),
  difference: (left: Items, right: Items) => distinct(left, right),
  intersection: (left: Items, right: Items) => distinct(left, distinct(left, right)),
  symmetricDifference: (left: Items, right: Items) => [...distinct(left, right), ...distinct(right, left)],
};

function areIntegers(items: Items): items is readonly bigint[] {
  return items.every((item) => typeof item === 'bigint');
}

function setFilter(operation: keyof typeof orderedSets): Filter {
  return defineFilter({ b: REQUIRED }, (input, { b }) => {
    const [left, right] = [iterate(input), iterate(b)];
    if (!areIntegers(left) || !areIntegers(right)) return orderedSets[operation](left, right);
    return new IntegerSet(left)[operation](new IntegerSet(right)).members();
  });
}

export const setFilters: Record<string, Filter> = {
  union: setFilter('union'),
  difference: setFilter('difference'),
  intersect: setFilter('intersection'),
  symmetric_difference: setFilter('symmetricDifference'),
};
