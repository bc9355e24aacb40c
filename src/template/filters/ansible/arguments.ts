import { entriesOf } from '../../../values/collections.js';
import { isMapping } from '../../../values/compare.js';
import { PyError } from '../../../values/errors.js';
import { pyRepr, typeName } from '../../../values/text.js';
import { assertDefined } from '../../../values/undefined.js';
import type { Dict, Value } from '../../../values/value.js';
import { defineFilter, type Filter } from '../../plugins.js';

export function invalid(message: string): never {
  throw new PyError('ValueError', message);
}

/** Fails with a message that playbooks compare whole. */
export function invalidVerbatim(message: string): never {
  throw Object.assign(new PyError('ValueError', message), { isVerbatim: true });
}

export function wrongType(value: Value, expected: string): never {
  assertDefined(value);
  throw new PyError('TypeError', `expected ${expected}, not ${typeName(value)}`);
}

export function expectList(value: Value): Value[] {
  return Array.isArray(value) ? value : wrongType(value, 'a list');
}

export function expectDict(value: Value): Dict {
  if (value instanceof Map) return value;
  return isMapping(value) ? new Map(entriesOf(value)) : wrongType(value, 'a dictionary');
}

export function expectChoice<const Choice extends string>(
  value: Value,
  choices: readonly Choice[],
  name: string,
): Choice {
  return (
    choices.find((choice) => choice === value) ??
    invalid(`${name} must be one of ${choices.join(', ')}, not ${pyRepr(value)}`)
  );
}

/** The entry of a table that an argument names. */
export function chooseFrom<Entry>(table: Readonly<Record<string, Entry>>, value: Value, name: string): Entry {
  return table[expectChoice(value, Object.keys(table), name)]!;
}

/** A list as it is; anything else as a list of one. */
export function asList(value: Value): Value[] {
  return Array.isArray(value) ? value : [value];
}

/** A filter that takes no arguments. */
export function simpleFilter(convert: (input: Value) => Value): Filter {
  return defineFilter({}, (input) => convert(input));
}

/** Each plugin under its short name and under its name in each of the collections. */
export function inCollection<Plugin>(
  plugins: Record<string, Plugin>,
  ...collections: string[]
): Record<string, Plugin> {
  const prefixes = ['', ...collections.map((collection) => `${collection}.`)];
  return Object.fromEntries(
    Object.entries(plugins).flatMap(([name, plugin]) => prefixes.map((prefix) => [prefix + name, plugin])),
  );
}
