import { binder, expectText } from '../../../values/callable.js';
import { iterate } from '../../../values/collections.js';
import { dictSet, isMapping, isTruthy, mappingGet } from '../../../values/compare.js';
import { LIST_MERGES, mergeDicts, type MergeOptions } from '../../../values/merge.js';
import { pyRepr, typeName } from '../../../values/text.js';
import { assertDefined } from '../../../values/undefined.js';
import { tuple, type Dict, type Value } from '../../../values/value.js';
import { getItem } from '../../access.js';
import { defineFilter, REQUIRED, type Filter, type Keywords } from '../../plugins.js';
import { asList, expectChoice, expectDict, expectList, invalid, wrongType } from './arguments.js';
import { flatten } from './lists.js';

const bindMergeOptions = binder({ recursive: false, list_merge: 'replace' });

export function mergeOptionsOf(keywords: Keywords): MergeOptions {
  const { recursive, list_merge } = bindMergeOptions([], keywords);
  return { recursive: isTruthy(recursive), listMerge: expectChoice(list_merge, LIST_MERGES, 'list_merge') };
}

export function dictToItems(dict: Value, keyName: Value = 'key', valueName: Value = 'value'): Value[] {
  return Array.from(expectDict(dict), ([key, value]) =>
    new Map<Value, Value>().set(keyName, key).set(valueName, value),
  );
}

function memberOf(item: Value, key: Value): Value {
  const member = mappingGet(expectDict(item), key);
  return member === undefined ? invalid(`an item has no key ${pyRepr(key)}`) : member;
}

/** The items of a list, or the values of a dict. */
export function elementsOf(collection: Value): readonly Value[] {
  return isMapping(collection) ? [...expectDict(collection).values()] : expectList(collection);
}

/** The list that a path of keys leads to. */
export function sublistOf(element: Value, path: readonly Value[], skipMissing: boolean): Value[] {
  let current: Value = expectDict(element);
  for (const [index, key] of path.entries()) {
    const member: Value | undefined = isMapping(current) ? mappingGet(current, key) : undefined;
    if (member === undefined && skipMissing) return [];
    if (!isMapping(current))
      invalid(`the key ${pyRepr(path[index - 1]!)} should point to a dictionary, not a ${typeName(current)}`);
    if (member === undefined) invalid(`could not find ${pyRepr(key)} key in iterated item`);
    current = member;
  }
  if (Array.isArray(current)) return current;
  return invalid(`the key ${pyRepr(path.at(-1) ?? '')} should point to a list, not a ${typeName(current)}`);
}

export function indexBy(items: readonly Value[], keyOf: (item: Value) => Value, overwrite: boolean): Dict {
  const index: Dict = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!overwrite && mappingGet(index, key) !== undefined) invalid(`the key ${pyRepr(key)} is not unique`);
    dictSet(index, key, item);
  }
  return index;
}

const KEY_AND_VALUE = { key_name: 'key', value_name: 'value' };

export const dictFilters: Record<string, Filter> = {
  combine: {
    apply(input, others, keywords) {
      const options = mergeOptionsOf(keywords);
      const dicts = flatten([input, ...others], 1, true);
      assertDefined(dicts);
      if (dicts.length === 0) return new Map();
      return dicts.reduceRight((override, base) => mergeDicts(expectDict(base), expectDict(override), options));
    },
  },
  dict2items: defineFilter(KEY_AND_VALUE, (input, { key_name, value_name }) =>
    isMapping(input)
      ? dictToItems(input, key_name, value_name)
      : wrongType(input, 'a mapping (dict2items requires a dictionary)'),
  ),
  items2dict: defineFilter(KEY_AND_VALUE, (input, { key_name, value_name }) => {
    const dict: Dict = new Map();
    if (!Array.isArray(input) || !input.every(isMapping)) {
      assertDefined(input);
      invalid(`items2dict requires a list of dictionaries, which this ${typeName(input)} is not`);
    }
    for (const item of input) dictSet(dict, memberOf(item, key_name), memberOf(item, value_name));
    return dict;
  }),
  extract: defineFilter({ container: REQUIRED, morekeys: null }, (input, { container, morekeys }) =>
    [input, ...asList(morekeys ?? [])].reduce<Value>((current, key) => getItem(current, key), container),
  ),
  rekey_on_member: defineFilter({ key: REQUIRED, duplicates: 'error' }, (input, { key, duplicates }) => {
    const overwrite = expectChoice(duplicates, ['error', 'overwrite'], 'duplicates') === 'overwrite';
    return indexBy(isMapping(input) ? elementsOf(input) : iterate(input), (item) => memberOf(item, key), overwrite);
  }),
  subelements: defineFilter({ subelements: REQUIRED, skip_missing: false }, (input, { subelements, skip_missing }) => {
    const path = Array.isArray(subelements) ? subelements : expectText(subelements).split('.');
    return elementsOf(input).flatMap((element) =>
      sublistOf(element, path, isTruthy(skip_missing)).map((item) => tuple([element, item])),
    );
  }),
};
