import { operate } from '../../../../values/arithmetic.js';
import { binder, expectText } from '../../../../values/callable.js';
import { iterate, updateDict } from '../../../../values/collections.js';
import { dictSet, isTruthy, mappingGet, pyCompare } from '../../../../values/compare.js';
import { mergeDicts } from '../../../../values/merge.js';
import { compilePythonRegex } from '../../../../values/regex.js';
import { pyStr } from '../../../../values/text.js';
import type { Dict, Value } from '../../../../values/value.js';
import { compareVersions } from '../../../../values/versions.js';
import { defineFilter, REQUIRED, type Filter } from '../../../plugins.js';
import { asList, chooseFrom, expectDict, expectList, simpleFilter } from '../arguments.js';
import { indexBy, mergeOptionsOf } from '../dicts.js';
import { flatten } from '../lists.js';
import { orderedSets } from '../sets.js';

const KEY_MATCHERS: Record<string, (key: string, target: string) => boolean> = {
  equal: (key, target) => key === target,
  starts_with: (key, target) => key.startsWith(target),
  ends_with: (key, target) => key.endsWith(target),
  regex: (key, target) => compilePythonRegex(target).match(key) !== undefined,
};

/** A filter over a list of dicts. `rename` gives a key's new name, or undefined to drop it. */
function keysFilter(
  rename: (key: Value, targets: Value[], matches: (target: Value) => boolean) => Value | undefined,
): Filter {
  return defineFilter({ target: REQUIRED, matching_parameter: 'equal' }, (input, { target, matching_parameter }) => {
    const matcher = chooseFrom(KEY_MATCHERS, matching_parameter, 'matching_parameter');
    return expectList(input).map((item) => {
      const result: Dict = new Map();
      for (const [key, value] of expectDict(item)) {
        const name = rename(key, asList(target), (candidate) => matcher(pyStr(key), expectText(candidate, 'a target')));
        if (name !== undefined) result.set(name, value);
      }
      return result;
    });
  });
}

const bindFlatten = binder({ flatten: false });

function listsFilter(operation: keyof typeof orderedSets): Filter {
  return {
    apply(input, others, keywords) {
      const given = [input, ...others];
      const lists = isTruthy(bindFlatten([], keywords).flatten) ? given.flatMap(expectList) : given;
      return lists.length === 0 ? [] : lists.map(expectList).reduce(orderedSets[operation]);
    },
  };
}

const listsMergeBy: Filter = {
  apply(input, args, keywords) {
    const options = mergeOptionsOf(keywords);
    const index = expectText(args.at(-1) ?? null, 'the last argument, the key to merge by,');
    const merged: Dict = new Map();
    for (const item of flatten([input, ...args.slice(0, -1)], Infinity, false).map(expectDict)) {
      const key = item.get(index);
      if (key !== undefined)
        dictSet(merged, key, mergeDicts(expectDict(mappingGet(merged, key) ?? new Map()), item, options));
    }
    return [...merged].sort(([left], [right]) => pyCompare(left, right)).map(([, item]) => item);
  },
};

export const collectionFilters: Record<string, Filter> = {
  dict: simpleFilter((input) => updateDict(new Map(), input)),
  dict_kv: defineFilter({ key: REQUIRED }, (input, { key }) => new Map([[key, input]])),
  groupby_as_dict: defineFilter({ attribute: REQUIRED }, (input, { attribute }) =>
    indexBy(expectList(input), (item) => mappingGet(expectDict(item), attribute) ?? null, false),
  ),
  counter: simpleFilter((input) => {
    const counts: Dict = new Map();
    for (const item of iterate(input)) dictSet(counts, item, operate('+', mappingGet(counts, item) ?? 0n, 1n));
    return counts;
  }),
  accumulate: simpleFilter((input) => {
    let total: Value | undefined;
    return iterate(input).map((item) => (total = total === undefined ? item : operate('+', total, item)));
  }),
  version_sort: defineFilter({ reverse: false }, (input, { reverse }) => {
    const direction = isTruthy(reverse) ? -1 : 1;
    return iterate(input).toSorted((left, right) => direction * compareVersions(expectText(left), expectText(right)));
  }),
  keep_keys: keysFilter((key, targets, matches) => (targets.some(matches) ? key : undefined)),
  remove_keys: keysFilter((key, targets, matches) => (targets.some(matches) ? undefined : key)),
  replace_keys: keysFilter((key, targets, matches) => {
    const rule = targets.map(expectDict).find((target) => matches(target.get('before') ?? null));
    return rule ? expectText(rule.get('after') ?? null, 'after') : key;
  }),
  lists_mergeby: listsMergeBy,
  lists_union: listsFilter('union'),
  lists_intersect: listsFilter('intersection'),
  lists_difference: listsFilter('difference'),
  lists_symmetric_difference: listsFilter('symmetricDifference'),
};
