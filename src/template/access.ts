import { nearestName } from '../core/nearest.js';
import { expectInteger } from '../values/callable.js';
import { codePoints } from '../values/collections.js';
import { isMapping, mappingGet } from '../values/compare.js';
import { PyError } from '../values/errors.js';
import { pyRepr, typeName } from '../values/text.js';
import { EmptyUndefined, Undefined } from '../values/undefined.js';
import { LazyDict, NamedTuple, PyObject, Tuple, tuple, type Value } from '../values/value.js';
import { undefinedFrom } from './errors.js';
import { findMethod } from './methods/index.js';

// The only ways from one value to another. They read Maps and tables of methods, never a JavaScript property.

/** `owner.name`: a method or attribute, else an item. */
export function getAttribute(owner: Value, name: string): Value {
  const attribute = findAttribute(owner, name);
  return orMissing(attribute === undefined ? findItem(owner, name) : attribute, owner, name);
}

/** `owner[key]`: an item, else a method or attribute. */
export function getItem(owner: Value, key: Value): Value {
  const item = findItem(owner, key);
  return orMissing(item === undefined && typeof key === 'string' ? findAttribute(owner, key) : item, owner, key);
}

/** Python's `getattr`, which does not look at items. */
export function getAttributeOnly(owner: Value, name: string): Value {
  return orMissing(findAttribute(owner, name), owner, name);
}

/** `owner[start:stop:step]`, where a bound that was left out is None. */
export function getSlice(owner: Value, bounds: readonly Value[]): Value {
  if (owner instanceof Undefined) return owner;
  if (typeof owner === 'string') return sliceOf(Array.from(owner), bounds).join('');
  if (!Array.isArray(owner)) throw new PyError('TypeError', `'${typeName(owner)}' object cannot be sliced`);
  return owner instanceof Tuple ? tuple(sliceOf(owner, bounds)) : sliceOf(owner, bounds);
}

export function suggestName(name: string, known: Iterable<Value>): string | undefined {
  const nearest = nearestName(
    name,
    Array.from(known).filter((candidate) => typeof candidate === 'string'),
  );
  return nearest && `Did you mean '${nearest}'?`;
}

function findAttribute(owner: Value, name: string): Value | undefined {
  if (owner instanceof NamedTuple && owner.fields.includes(name)) return owner[owner.fields.indexOf(name)];
  return findMethod(owner, name) ?? (owner instanceof PyObject ? owner.attribute(name) : undefined);
}

function findItem(owner: Value, key: Value): Value | undefined {
  if (owner instanceof Undefined) return undefined;
  if (key instanceof Undefined) return isMapping(owner) ? key.fail() : key;
  if (owner instanceof LazyDict) return lazyItem(owner, key);
  if (owner instanceof Map) return typeName(key) === 'list' || isMapping(key) ? undefined : mappingGet(owner, key);
  if (typeof key !== 'bigint' && typeof key !== 'boolean') return undefined;
  if (typeof owner === 'string') return codePoints(owner).at(Number(key));
  if (Array.isArray(owner)) return owner.at(Number(key));
  return owner instanceof PyObject ? owner.items?.().at(Number(key)) : undefined;
}

function lazyItem(owner: LazyDict, key: Value): Value | undefined {
  try {
    return owner.get(key);
  } catch (error) {
    return undefinedFrom(error);
  }
}

function orMissing(found: Value | undefined, owner: Value, key: Value): Value {
  if (found !== undefined) return found;
  if (owner instanceof Undefined) return owner instanceof EmptyUndefined ? owner.fail() : owner;
  const description = owner === null ? 'None' : `${typeName(owner)} object`;
  if (typeof key !== 'string') return new Undefined(`${description} has no element ${pyRepr(key)}`);
  const suggest = (): string | undefined => (isMapping(owner) ? suggestName(key, owner.keys()) : undefined);
  return new Undefined(`'${description}' has no attribute '${key}'`, suggest);
}

function sliceOf<Item>(items: readonly Item[], [start = null, stop = null, stride = null]: readonly Value[]): Item[] {
  const step = stride === null ? 1 : expectInteger(stride);
  if (step === 0) throw new PyError('ValueError', 'slice step cannot be zero');
  const [lowest, highest] = step > 0 ? [0, items.length] : [-1, items.length - 1];
  const clamp = (bound: Value, fallback: number): number => {
    if (bound === null) return fallback;
    const index = expectInteger(bound);
    return Math.min(highest, Math.max(lowest, index < 0 ? index + items.length : index));
  };
  const end = clamp(stop, step > 0 ? highest : lowest);
  const result: Item[] = [];
  for (let index = clamp(start, step > 0 ? lowest : highest); step > 0 ? index < end : index > end; index += step) {
    result.push(items[index]!);
  }
  return result;
}
