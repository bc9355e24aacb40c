import { LazyDict, PyObject, type Dict, type Value } from './value.js';

/** Ordinary JavaScript data, in which Python's values may be embedded. */
export type Plain = Exact | Value | undefined | readonly Plain[] | PlainRecord;
export type PlainRecord = { readonly [key: string]: Plain };

export type Json = null | boolean | number | string | Json[] | { [key: string]: Json };

/** Whole numbers become ints, objects become dicts, and undefined fields are left out. Dicts pass unchanged. */
export function toValue(plain: Plain): Value {
  if (plain === undefined) return null;
  if (plain instanceof Exact) return plain.value;
  if (typeof plain === 'number') return Number.isInteger(plain) ? BigInt(plain) : plain;
  if (plain === null || typeof plain !== 'object' || plain instanceof Map || plain instanceof PyObject) return plain;
  return Array.isArray(plain) ? plain.map(toValue) : toDict(plain as PlainRecord);
}

class Exact {
  constructor(readonly value: Value) {}
}

/** A value inside a plain record, kept so that its whole floats are not taken for ints. */
export function exactly(value: Value): Plain {
  return typeof value === 'number' || Array.isArray(value) ? new Exact(value) : value;
}

export function toDict(record: PlainRecord): Dict {
  const dict: Dict = new Map();
  for (const [key, field] of Object.entries(record)) if (field !== undefined) dict.set(key, toValue(field));
  return dict;
}

/** Loses the difference between int and float, and the order of integer-like keys. */
export function toJson(value: Value): Json {
  if (typeof value === 'bigint') return Number(value);
  if (value === null || typeof value !== 'object') return value;
  if (Array.isArray(value)) return value.map(toJson);
  if (value instanceof Map || value instanceof LazyDict) {
    return Object.fromEntries(Array.from(value.keys(), (key) => [keyText(key), toJson(value.get(key) ?? null)]));
  }
  return value.toText();
}

function keyText(key: Value): string {
  const json = toJson(key);
  return typeof json === 'string' ? json : JSON.stringify(json);
}
