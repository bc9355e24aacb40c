// Kinds that are put together from others.
import { isDict, type Value } from '../../values/value.js';
import { listOf, matching, type JsonObject, type Kind, mapping, partsByKey } from './kinds.js';

export const duration = matching(/^(0|(\d+(\.\d+)?(ms|s|m|h))+)$/, 'a duration such as 30s or 1h30m');
export const quantity = matching(/^\d+(\.\d+)?(m|[kMGT]|[KMGT]i)?$/, 'a quantity such as 200m or 512Mi');
export const featureGates = listOf(matching(/^\w+=(true|false)$/i, 'NAME=true'));
export const block = matching(/^[\P{Cc}\n\r\t]*$/u, 'text');

/** A list, for which kubespray's defaults often have `{}`. */
export function items<T>(item: Kind<T>): Kind<readonly T[]> {
  const list = listOf(item);
  const schema = list.schema && { anyOf: [list.schema, { type: 'object', maxProperties: 0 }] };
  return { ...list, schema, parse: (value) => (isDict(value) && value.size === 0 ? [] : list.parse(value)) };
}

export function secret<T>(kind: Kind<T>): Kind<T> {
  return { ...kind, isSecret: true };
}

type Kinds = Readonly<Record<string, Kind<unknown>>>;
type Parsed<Fields extends Kinds> = { readonly [Key in keyof Fields]: Fields[Key] extends Kind<infer T> ? T : never };

/** A mapping with these keys. Kubespray passes over any other, and so does this. */
export function record<Required extends Kinds, Optional extends Kinds>(
  required: Required,
  optional: Optional,
): Kind<Parsed<Required> & Partial<Parsed<Optional>>> {
  const kinds = new Map<Value, Kind<unknown>>(Object.entries({ ...required, ...optional }));
  const [must, may] = [required, optional].map((fields) => Object.keys(fields).join(', '));
  return {
    expected: `a mapping with ${[must, may && `optionally ${may}`].filter(Boolean).join(' and ')}`,
    parse(value) {
      if (!isDict(value)) return undefined;
      const given = [...value].filter(([key, item]) => item !== null && kinds.has(key));
      const entries = given.map(([key, item]) => [key, kinds.get(key)!.parse(item)] as const);
      if (entries.some(([, item]) => item === undefined)) return undefined;
      const parsed = Object.fromEntries(entries) as Parsed<Required> & Partial<Parsed<Optional>>;
      return Object.keys(required).every((key) => key in parsed) ? parsed : undefined;
    },
    parts: (value) => partsByKey(value, (key) => kinds.get(key)),
  };
}

/** A mapping from names of the user's choice. */
export function named<T>(item: Kind<T>): Kind<Readonly<Record<string, T>>> {
  return {
    expected: `a mapping of names, each to ${item.expected}`,
    parse(value) {
      if (!isDict(value)) return undefined;
      const entries = [...value].map(([name, entry]) => [name, item.parse(entry)] as const);
      const isValid = entries.every(([name, entry]) => /^[\w.-]+$/.test(name as string) && entry !== undefined);
      return isValid ? (Object.fromEntries(entries) as Record<string, T>) : undefined;
    },
    parts: (value) => partsByKey(value, () => item),
  };
}

export const calendarEvent = matching(/^[\w *:,./~-]+$/, 'a systemd calendar event, such as daily');

export const tolerations = items(mapping);

/** Kubespray's own default for one is an empty list. */
export const affinity: Kind<JsonObject> = {
  expected: 'a mapping with nodeAffinity, podAffinity or podAntiAffinity',
  parse(value) {
    const fields = Array.isArray(value) && value.length === 0 ? {} : mapping.parse(value);
    return fields && Object.keys(fields).every((key) => /^(node|pod|podAnti)Affinity$/.test(key)) ? fields : undefined;
  },
};
