// Python's values as JSON. Text, booleans and null stand for themselves; all else is a list that starts with its type.
import { PyBytes } from '../values/bytes.js';
import { PyDate } from '../values/datetime.js';
import type { Json } from '../values/plain.js';
import { pyStr } from '../values/text.js';
import { Undefined } from '../values/undefined.js';
import { LazyDict, tuple, Tuple, type Dict, type Value } from '../values/value.js';
import { readTimestamp } from '../values/yaml/timestamp.js';

/** A mapping that is computed on demand stays here, and goes as its place in `remotes`. */
export function encode(value: Value, remotes: LazyDict[]): Json {
  const all = (items: readonly Value[]): Json[] => items.map((item) => encode(item, remotes));
  if (value === null || typeof value === 'string' || typeof value === 'boolean') return value;
  if (typeof value === 'bigint') return ['int', String(value)];
  if (typeof value === 'number') return ['float', pyStr(value)];
  if (Array.isArray(value)) return [value instanceof Tuple ? 'tuple' : 'list', ...all(value)];
  if (value instanceof Map) return ['dict', ...all([...value].flat())];
  if (value instanceof LazyDict) return ['remote', remotes.push(value) - 1];
  if (value instanceof Undefined) return ['undefined', value.reason];
  if (value instanceof PyBytes) return ['bytes', value.bytes.toString('base64')];
  return value instanceof PyDate ? [value.typeName, value.toText()] : value.toText();
}

/** Text comes back plain, so it is never evaluated. */
export function decode(data: Json): Value {
  if (!Array.isArray(data)) return data as Value;
  const [tag, ...rest] = data;
  const text = rest[0] as string;
  switch (tag) {
    case 'int':
      return BigInt(text);
    case 'float':
      return Number(text.replace('inf', 'Infinity'));
    case 'bytes':
      return new PyBytes(Buffer.from(text, 'base64'));
    case 'date':
      return readTimestamp(text) ?? text;
    case 'undefined':
      return new Undefined(text);
    case 'dict': {
      const dict: Dict = new Map();
      for (let index = 0; index < rest.length; index += 2) dict.set(decode(rest[index]!), decode(rest[index + 1]!));
      return dict;
    }
    default:
      return tag === 'tuple' ? tuple(rest.map(decode)) : rest.map(decode);
  }
}
