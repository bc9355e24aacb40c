import { entriesOf, equalityKey, iterate } from '../../../values/collections.js';
import { isMapping, isTruthy, pyCompare, pyEquals } from '../../../values/compare.js';
import { PyError } from '../../../values/errors.js';
import { typeName } from '../../../values/text.js';
import { Undefined } from '../../../values/undefined.js';
import { NamedTuple, tuple, type Value } from '../../../values/value.js';
import { defineFilter, REQUIRED, type Filter } from '../../plugins.js';
import { attributeGetter, foldingCase, type Getter } from './attributes.js';

export const orderingFilters: Readonly<Record<string, Filter>> = {
  sort: defineFilter({ reverse: false, case_sensitive: false, attribute: null }, (input, args) => {
    const attributes = typeof args.attribute === 'string' ? args.attribute.split(',') : [args.attribute];
    const getters = attributes.map((name) => foldingCase(attributeGetter(name), isTruthy(args.case_sensitive)));
    return sortedBy(iterate(input), (item) => getters.map((getter) => getter(item)), isTruthy(args.reverse));
  }),

  dictsort: defineFilter({ case_sensitive: false, by: 'key', reverse: false }, (input, args) => {
    if (args.by !== 'key' && args.by !== 'value') throw new PyError('ValueError', 'sorts by either "key" or "value"');
    if (!isMapping(input)) throw new PyError('TypeError', `needs a dict, not ${typeName(input)}`);
    const key = foldingCase(attributeGetter(args.by === 'key' ? 0n : 1n), isTruthy(args.case_sensitive));
    return sortedBy(entriesOf(input).map(tuple), key, isTruthy(args.reverse));
  }),

  groupby: defineFilter({ attribute: REQUIRED, default: null, case_sensitive: false }, (input, args) => {
    const grouper = attributeGetter(args.attribute, args.default);
    const key = foldingCase(grouper, isTruthy(args.case_sensitive));
    const groups: Value[][] = [];
    for (const item of sortedBy(iterate(input), key, false)) {
      const group = groups.at(-1);
      if (group && pyEquals(key(group[0]!), key(item))) group.push(item);
      else groups.push([item]);
    }
    return groups.map((group) => new NamedTuple({ grouper: grouper(group[0]!), list: group }));
  }),

  unique: defineFilter({ case_sensitive: null, attribute: null }, (input, args) => {
    const items = iterate(input);
    const key = foldingCase(attributeGetter(args.attribute), isTruthy(args.case_sensitive));
    // With a list or dict among the items, Ansible compares them all exactly.
    const isExact = args.attribute === null && items.some((item) => isMapping(item) || typeName(item) === 'list');
    const seen = new Set<string>();
    return items.filter((item) => seen.size < seen.add(equalityKey(isExact ? item : key(item))).size);
  }),

  min: extreme(-1),
  max: extreme(1),
};

function sortedBy(items: readonly Value[], key: Getter, isReversed: boolean): Value[] {
  const direction = isReversed ? -1 : 1;
  return items
    .map((item) => ({ item, key: key(item) }))
    .sort((left, right) => direction * pyCompare(left.key, right.key))
    .map(({ item }) => item);
}

function extreme(direction: 1 | -1): Filter {
  return defineFilter({ case_sensitive: false, attribute: null }, (input, args) => {
    const items = iterate(input);
    if (items.length === 0) return new Undefined('No aggregated item, sequence was empty.');
    const key = foldingCase(attributeGetter(args.attribute), isTruthy(args.case_sensitive));
    return items.reduce((best, item) => (direction * pyCompare(key(item), key(best)) > 0 ? item : best));
  });
}
