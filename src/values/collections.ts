import { dictSet, isMapping, mappingGet, pyEquals, type Mapping } from './compare.js';
import { PyError } from './errors.js';
import { pyRepr, typeName } from './text.js';
import { Undefined } from './undefined.js';
import { LazyDict, PyObject, type Dict, type Value } from './value.js';

const SURROGATE = /[\ud800-\udfff]/;

/** Text as something indexed by code point. */
export function codePoints(text: string): string | string[] {
  return SURROGATE.test(text) ? Array.from(text) : text;
}

export function isIterable(value: Value): boolean {
  if (value instanceof PyObject) return value instanceof LazyDict || value.items !== undefined;
  return typeof value === 'string' || Array.isArray(value) || value instanceof Map;
}

/** What Python's `for` yields. A list is returned as it is, so do not change the result. */
export function iterate(value: Value): readonly Value[] {
  if (Array.isArray(value)) return value;
  if (typeof value === 'string') return Array.from(value);
  if (isMapping(value)) return Array.from(value.keys());
  if (value instanceof PyObject && value.items) return value.items();
  throw new PyError('TypeError', `'${typeName(value)}' object is not iterable`);
}

/** Python's `len()`. */
export function lengthOf(value: Value): number {
  if (typeof value === 'string') return codePoints(value).length;
  if (value instanceof Map) return value.size;
  if (isIterable(value)) return iterate(value).length;
  throw new PyError('TypeError', `object of type '${typeName(value)}' has no len()`);
}

/** Python's `item in container`. */
export function contains(container: Value, item: Value): boolean {
  if (typeof container === 'string') {
    if (typeof item === 'string') return container.includes(item);
    if (item instanceof Undefined) item.fail();
    throw new PyError('TypeError', `'in <string>' requires string as left operand, not ${typeName(item)}`);
  }
  if (container instanceof LazyDict) {
    if (item instanceof Undefined) item.fail();
    return container.has(item);
  }
  if (container instanceof Map) return mappingGet(container, item) !== undefined;
  if (isIterable(container)) return iterate(container).some((candidate) => pyEquals(candidate, item));
  throw new PyError('TypeError', `argument of type '${typeName(container)}' is not iterable`);
}

export function entriesOf(mapping: Mapping): [Value, Value][] {
  if (mapping instanceof Map) return Array.from(mapping);
  return Array.from(mapping.keys(), (key) => [key, mapping.get(key) ?? null]);
}

/** Python's `dict.update()`: from a mapping, or from pairs. */
export function updateDict(dict: Dict, source: Value): Dict {
  const pairs = isMapping(source) ? entriesOf(source) : iterate(source).map(iterate);
  pairs.forEach((pair, index) => {
    if (pair.length !== 2) {
      const problem = `dictionary update sequence element #${index} has length ${pair.length}; 2 is required`;
      throw new PyError('ValueError', problem);
    }
    dictSet(dict, pair[0]!, pair[1]!);
  });
  return dict;
}

/** A text that two values share exactly if they are equal: the way to put values in a Set. */
export function equalityKey(value: Value): string {
  if (typeof value === 'boolean' || (typeof value === 'number' && Number.isInteger(value))) {
    return BigInt(value).toString();
  }
  if (Array.isArray(value)) return `${typeName(value)}[${value.map(equalityKey).join()}]`;
  if (value instanceof Undefined) return value.toText();
  if (!isMapping(value)) return pyRepr(value);
  const entries = entriesOf(value).map(([key, item]) => `${equalityKey(key)}:${equalityKey(item)}`);
  return `{${entries.sort().join()}}`;
}
