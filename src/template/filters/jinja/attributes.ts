import { Undefined } from '../../../values/undefined.js';
import type { Value } from '../../../values/value.js';
import { getItem } from '../../access.js';

export type Getter = (item: Value) => Value;

/** Follows an `attribute` argument such as `address.ports.0`. None means the item itself. */
export function attributeGetter(attribute: Value, fallback: Value = null): Getter {
  if (attribute === null) return (item) => item;
  const keys =
    typeof attribute === 'string'
      ? attribute.split('.').map((key) => (/^\d+$/.test(key) ? BigInt(key) : key))
      : [attribute];
  return (item) =>
    keys.reduce<Value>((owner, key) => {
      const value = getItem(owner, key);
      return fallback !== null && value instanceof Undefined ? fallback : value;
    }, item);
}

export function foldingCase(getter: Getter, isCaseSensitive: boolean): Getter {
  if (isCaseSensitive) return getter;
  return (item) => {
    const value = getter(item);
    return typeof value === 'string' ? value.toLowerCase() : value;
  };
}
