import { REQUIRED } from '../../values/callable.js';
import { contains, entriesOf, iterate, updateDict } from '../../values/collections.js';
import { canonicalKey, dictSet, mappingGet, type Mapping } from '../../values/compare.js';
import { PyError } from '../../values/errors.js';
import { pyRepr } from '../../values/text.js';
import { tuple, type Dict, type Value } from '../../values/value.js';
import { methodsOf, type Methods } from './method.js';

const reading = methodsOf<Mapping>();
const method = methodsOf<Dict>();

export const mappingMethods: Methods<Mapping> = {
  keys: reading({}, (self) => Array.from(self.keys())),
  values: reading({}, (self) => entriesOf(self).map(([, value]) => value)),
  items: reading({}, (self) => entriesOf(self).map(tuple)),
  get: reading({ key: REQUIRED, fallback: null }, (self, { key, fallback }) => valueOr(self, key, fallback)),
  __contains__: reading({ key: REQUIRED }, (self, { key }) => contains(self, key)),
  __getitem__: reading({ key: REQUIRED }, (self, { key }) => valueOr(self, key, undefined)),
};

export const dictMethods: Methods<Dict> = {
  copy: method({}, (self) => new Map(self)),
  clear: method({}, (self) => self.clear()),
  fromkeys: method({ keys: REQUIRED, value: null }, (_, { keys, value }) =>
    updateDict(
      new Map(),
      iterate(keys).map((key) => [key, value]),
    ),
  ),
  pop: method({ key: REQUIRED, fallback: undefined }, (self, { key, fallback }) => remove(self, key, fallback)),
  popitem: method({}, (self) => {
    const key = Array.from(self.keys()).at(-1);
    if (key === undefined) throw new PyError('KeyError', 'dictionary is empty');
    return tuple([key, remove(self, key, undefined)]);
  }),
  setdefault: method({ key: REQUIRED, fallback: null }, (self, { key, fallback }) => {
    const value = valueOr(self, key, fallback);
    dictSet(self, key, value);
    return value;
  }),
  update(self, args, keywords) {
    if (args.length > 1) throw new PyError('TypeError', `expected at most 1 argument, got ${args.length}`);
    for (const source of [...args, new Map(keywords)]) updateDict(self, source);
    return null;
  },
  __setitem__: method({ key: REQUIRED, value: REQUIRED }, (self, { key, value }) => dictSet(self, key, value)),
  __delitem__: method({ key: REQUIRED }, (self, { key }) => void remove(self, key, undefined)),
};

function valueOr(mapping: Mapping, key: Value, fallback: Value | undefined): Value {
  const value = mappingGet(mapping, key);
  if (value !== undefined) return value;
  if (fallback === undefined) throw new PyError('KeyError', `there is no key ${pyRepr(key)}`);
  return fallback;
}

function remove(dict: Dict, key: Value, fallback: Value | undefined): Value {
  const value = valueOr(dict, key, fallback);
  dict.delete(canonicalKey(dict, key));
  return value;
}
