// Objects stay in Python's values, so that a 64-bit number or a float comes back as it was sent.
import { pyStr } from '../../values/text.js';
import { isDict, type Dict, type Value } from '../../values/value.js';

export function fieldAt(value: Value | undefined, ...path: readonly string[]): Value | undefined {
  return path.reduce((inner, key) => (isDict(inner) ? (inner.get(key) ?? undefined) : undefined), value);
}

export function textAt(value: Value | undefined, ...path: readonly string[]): string | undefined {
  const field = fieldAt(value, ...path);
  return field === undefined || field === '' ? undefined : pyStr(field);
}

export function listAt(value: Value | undefined, ...path: readonly string[]): Value[] {
  const field = fieldAt(value, ...path);
  return Array.isArray(field) ? field : [];
}

export function dictAt(value: Value | undefined, ...path: readonly string[]): Dict {
  const field = fieldAt(value, ...path);
  return isDict(field) ? field : new Map();
}

/** A copy with this field, and the dictionaries on the way to it. */
export function withField(object: Dict, [key = '', ...rest]: readonly string[], field: Value): Dict {
  return new Map(object).set(key, rest.length > 0 ? withField(dictAt(object, key), rest, field) : field);
}

function withoutPath(value: Value, [key = '', ...rest]: readonly string[]): Value {
  if (Array.isArray(value))
    return value.flatMap((item, index) =>
      String(index) !== key ? [item] : rest.length > 0 ? [withoutPath(item, rest)] : [],
    );
  if (!isDict(value) || !value.has(key)) return value;
  const inner = rest.length > 0 ? withoutPath(value.get(key)!, rest) : undefined;
  // A dictionary goes with its last field.
  if (inner !== undefined && !(isDict(inner) && inner.size === 0)) return new Map(value).set(key, inner);
  return new Map([...value].filter(([name]) => name !== key));
}

/** A copy without fields such as `metadata.managedFields`, `spec.containers[0].env` or `metadata.annotations[a.b/c]`. */
export function withoutFields(object: Dict, fields: readonly string[] = []): Dict {
  const pathOf = (field: string): string[] =>
    Array.from(field.matchAll(/\[([^\]]*)\]|[^.[]+/g), ([all, inner]) => inner ?? all);
  return fields.map(pathOf).reduce<Value>(withoutPath, object) as Dict;
}
