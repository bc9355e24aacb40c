import { PyError } from './errors.js';
import { typeName } from './text.js';
import { LazyDict, PyObject, Tuple, type Dict, type Value } from './value.js';

export type Mapping = Dict | LazyDict;

export function isMapping(value: Value | undefined): value is Mapping {
  return value instanceof Map || value instanceof LazyDict;
}

/** An int, a float or a bool. */
export function isNumeric(value: Value | undefined): value is bigint | number | boolean {
  return typeof value === 'bigint' || typeof value === 'number' || typeof value === 'boolean';
}

/** Python's `bool()`. */
export function isTruthy(value: Value): boolean {
  if (typeof value === 'number') return value !== 0;
  if (typeof value !== 'object' || value === null) return Boolean(value);
  if (Array.isArray(value)) return value.length > 0;
  if (value instanceof Map) return value.size > 0;
  if (value instanceof LazyDict) return !value.keys()[Symbol.iterator]().next().done;
  return value.isTruthy?.() ?? value.items?.().length !== 0;
}

/** Python's `==`. */
export function pyEquals(left: Value, right: Value): boolean {
  if (typeof left === 'string' && typeof right === 'string') return left === right;
  if (isNumeric(left) && isNumeric(right)) return compareNumbers(left, right) === 0;
  if (left instanceof PyObject && left.equals) return left.equals(right);
  if (right instanceof PyObject && right.equals) return right.equals(left);
  if (left === right) return true;
  if (Array.isArray(left) && Array.isArray(right)) {
    if (left instanceof Tuple !== right instanceof Tuple || left.length !== right.length) return false;
    return left.every((item, index) => pyEquals(item, right[index]!));
  }
  return isMapping(left) && isMapping(right) && mappingsEqual(left, right);
}

/** Negative, zero or positive, or NaN if a float is. Throws TypeError for values that have no order. */
export function pyCompare(left: Value, right: Value, operator = '<'): number {
  if (typeof left === 'string' && typeof right === 'string') return compareText(left, right);
  if (isNumeric(left) && isNumeric(right)) return compareNumbers(left, right);
  if (Array.isArray(left) && Array.isArray(right) && left instanceof Tuple === right instanceof Tuple) {
    const index = left.findIndex((item, at) => at >= right.length || !pyEquals(item, right[at]!));
    const isPrefix = index === -1 || index >= right.length;
    return isPrefix ? left.length - right.length : pyCompare(left[index]!, right[index]!, operator);
  }
  const forward = left instanceof PyObject ? left.compare?.(right) : undefined;
  if (forward !== undefined) return forward;
  const backward = right instanceof PyObject ? right.compare?.(left) : undefined;
  if (backward !== undefined) return -backward;
  throw new PyError(
    'TypeError',
    `'${operator}' not supported between instances of '${typeName(left)}' and '${typeName(right)}'`,
  );
}

/** The key under which a dict holds `key`: in Python 1, 1.0 and True are one key, as are equal tuples. */
export function canonicalKey(dict: Dict, key: Value): Value {
  if (typeof key === 'string' || key === null || dict.has(key)) return key;
  if (isNumeric(key)) {
    const number = Number(key);
    if (!Number.isInteger(number)) return key;
    const spellings = [BigInt(key), number, number === 1];
    return spellings.find((spelling) => dict.has(spelling) && pyEquals(spelling, key)) ?? key;
  }
  if (key instanceof Map || (Array.isArray(key) && !(key instanceof Tuple))) {
    throw new PyError('TypeError', `unhashable type: '${typeName(key)}'`);
  }
  // An undefined key must fail even if the dict is empty.
  pyEquals(key, null);
  for (const candidate of dict.keys()) if (pyEquals(candidate, key)) return candidate;
  return key;
}

export function mappingGet(mapping: Mapping, key: Value): Value | undefined {
  return mapping.get(mapping instanceof Map ? canonicalKey(mapping, key) : key);
}

export function dictSet(dict: Dict, key: Value, value: Value): void {
  dict.set(canonicalKey(dict, key), value);
}

function mappingsEqual(left: Mapping, right: Mapping): boolean {
  const keys = [...left.keys()];
  if (keys.length !== [...right.keys()].length) return false;
  return keys.every((key) => {
    const other = mappingGet(right, key);
    return other !== undefined && pyEquals(left.get(key) ?? null, other);
  });
}

function compareNumbers(left: bigint | number | boolean, right: bigint | number | boolean): number {
  if (left < right) return -1;
  if (left > right) return 1;
  return Number.isNaN(left) || Number.isNaN(right) ? NaN : 0;
}

/** By code point, where JavaScript's own order is by UTF-16 unit. */
function compareText(left: string, right: string): number {
  if (left === right) return 0;
  let index = 0;
  while (left.charCodeAt(index) === right.charCodeAt(index)) index++;
  return (left.codePointAt(index) ?? -1) - (right.codePointAt(index) ?? -1);
}
