import { expectInteger, REQUIRED } from '../../values/callable.js';
import { contains, iterate } from '../../values/collections.js';
import { isTruthy, pyCompare, pyEquals } from '../../values/compare.js';
import { PyError } from '../../values/errors.js';
import { checkLimit } from '../../values/limits.js';
import { pyRepr } from '../../values/text.js';
import type { Value } from '../../values/value.js';
import { methodsOf, type Methods } from './method.js';

const method = methodsOf<Value[]>();

export const sequenceMethods: Methods<Value[]> = {
  count: method({ value: REQUIRED }, (self, { value }) => BigInt(self.filter((item) => pyEquals(item, value)).length)),
  index: method({ value: REQUIRED, start: 0n, stop: undefined }, (self, { value, start, stop }) => {
    const skipped = self.length - self.slice(expectInteger(start)).length;
    return BigInt(skipped + indexOf(self.slice(skipped, stop === undefined ? stop : expectInteger(stop)), value));
  }),
  __contains__: method({ value: REQUIRED }, (self, { value }) => contains(self, value)),
};

export const listMethods: Methods<Value[]> = {
  append: method({ item: REQUIRED }, (self, { item }) => extend(self, [item])),
  extend: method({ items: REQUIRED }, (self, { items }) => extend(self, [...iterate(items)])),
  insert: method({ index: REQUIRED, item: REQUIRED }, (self, { index, item }) => {
    self.splice(expectInteger(index), 0, item);
  }),
  pop: method({ index: -1n }, (self, { index }) => self.splice(existingIndex(self, index), 1)[0]),
  remove: method({ value: REQUIRED }, (self, { value }) => void self.splice(indexOf(self, value), 1)),
  clear: method({}, (self) => void self.splice(0)),
  copy: method({}, (self) => [...self]),
  reverse: method({}, (self) => void self.reverse()),
  sort: method({ reverse: false }, (self, { reverse }) => {
    const direction = isTruthy(reverse) ? -1 : 1;
    self.sort((left, right) => direction * pyCompare(left, right));
  }),
  __setitem__: method({ index: REQUIRED, item: REQUIRED }, (self, { index, item }) => {
    self.splice(existingIndex(self, index), 1, item);
  }),
};

function extend(list: Value[], items: readonly Value[]): void {
  checkLimit('items in a list', list.length + items.length);
  for (const item of items) list.push(item);
}

function indexOf(items: readonly Value[], value: Value): number {
  const index = items.findIndex((item) => pyEquals(item, value));
  if (index === -1) throw new PyError('ValueError', `${pyRepr(value)} is not in list`);
  return index;
}

function existingIndex(list: readonly Value[], given: Value): number {
  const index = expectInteger(given);
  if (index < -list.length || index >= list.length) throw new PyError('IndexError', 'index out of range');
  return index;
}
