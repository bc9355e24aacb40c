import { expectText } from '../../../../values/callable.js';
import { isMapping, isTruthy, mappingGet } from '../../../../values/compare.js';
import { pyRepr, pyStr } from '../../../../values/text.js';
import type { Value } from '../../../../values/value.js';
import { getItem } from '../../../access.js';
import { defineFilter, findPlugin, NO_KEYWORDS, REQUIRED, type Filter } from '../../../plugins.js';
import { asList, expectDict, expectList, invalid } from '../arguments.js';
import { factDiff } from './fact-diff.js';

/** Each scalar and empty collection, under the path that leads to it. */
function leaves(value: Value, path: string): [string, Value][] {
  if (Array.isArray(value) && value.length > 0)
    return value.flatMap((item, index) => leaves(item, `${path}[${index}]`));
  if (!isMapping(value) || !isTruthy(value)) return [[path, value]];
  return [...expectDict(value)].flatMap(([key, item]) => {
    if (path === '') return leaves(item, pyStr(key));
    return leaves(item, /^[a-zA-Z_]\w*$/.test(pyStr(key)) ? `${path}.${pyStr(key)}` : `${path}['${pyStr(key)}']`);
  });
}

/** The keys of a path such as `a.b[0]['c d']`. It is data, perhaps from a host, so it is never evaluated. */
function keysOf(path: string): Value[] {
  const steps = [...path.matchAll(/(?:^|\.)([a-zA-Z_]\w*)|\[(["'])(.*?)\2\]|\.(\d+)|\[(-?\d+)\]/gy)];
  if (steps.map(([step]) => step).join('') !== path) invalid(`'${path}' is not a path such as a.b[0]['c']`);
  return steps.map(([, name, , quoted, dottedIndex, index = '']) => name ?? quoted ?? BigInt(dottedIndex ?? index));
}

export const structureFilters: Record<string, Filter> = {
  fact_diff: factDiff,
  get_path: defineFilter({ path: REQUIRED, wantlist: false }, (input, { path, wantlist }) => {
    const found = keysOf(expectText(path)).reduce<Value>((current, key) => getItem(current, key), input);
    return isTruthy(wantlist) ? asList(found) : found;
  }),
  to_paths: defineFilter({ prepend: '', wantlist: false }, (input, { prepend, wantlist }) => {
    const paths = new Map<Value, Value>(leaves(input, expectText(prepend)));
    return isTruthy(wantlist) ? [paths] : paths;
  }),
  index_of: defineFilter(
    { test: REQUIRED, value: null, key: null, wantlist: false, fail_on_missing: false },
    (input, args, context) => {
      const [, negation, name = ''] = /^(not |!(?!=))?(.*)$/s.exec(expectText(args.test)) ?? [];
      const test = findPlugin(context.plugins.tests, name) ?? invalid(`there is no test named '${name}'`);
      const indexes = expectList(input).flatMap((item, index) => {
        const subject = args.key === null ? item : mappingGet(expectDict(item), args.key);
        if (subject === undefined && isTruthy(args.fail_on_missing))
          invalid(`item ${index} has no key ${pyRepr(args.key)}`);
        const operands = args.value === null ? [] : name === 'in' ? [asList(args.value)] : [args.value];
        return subject !== undefined && test.apply(subject, operands, NO_KEYWORDS, context) === !negation
          ? [BigInt(index)]
          : [];
      });
      return indexes.length === 1 && !isTruthy(args.wantlist) ? indexes[0]! : indexes;
    },
  ),
};
