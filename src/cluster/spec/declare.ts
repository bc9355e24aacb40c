import type { Json } from '../../values/plain.js';
import type { JsonObject, Kind } from './kinds.js';

/** One inventory variable that tsprov honours. Names and defaults are kubespray's unless they start with `tsprov_`. */
export interface Variable<T = unknown> {
  readonly kind: Kind<T>;
  /** Text may refer to a variable above it as `{{ name }}`. */
  readonly default?: T;
  readonly meaning: string;
  /** Kubespray documents `{{ undef() }}` as the way to unset it. */
  readonly takesUndef?: boolean;
}

export type Defaulted<T> = Variable<T> & { default: T };

/** The values of a table's variables. */
export type Settings<Table> = {
  readonly [Name in keyof Table]: Table[Name] extends Variable<infer T>
    ? Table[Name] extends { default: unknown }
      ? T
      : T | undefined
    : never;
};

export function optional<T>(kind: Kind<T>, meaning: string): Variable<T> {
  return { kind, meaning };
}

export function setting<T>(kind: Kind<T>, fallback: NoInfer<T>, meaning: string): Defaulted<T> {
  return { kind, default: fallback, meaning };
}

/** A variable that is one setting of a program. Unset, it leaves the program's own default. */
export interface Passed<T = unknown> extends Variable<T> {
  readonly target: string;
}

/** Declares variables of one program; `owner` is such as "The kubelet's". */
export function passedTo(owner: string): <T>(target: string, kind: Kind<T>) => Passed<T> {
  return (target, kind) => ({ kind, target, meaning: `${owner} \`${target}\`` });
}

type Values<Name extends string> = Readonly<Record<NoInfer<Name>, unknown>>;

function setEntries<Name extends string>(table: Record<Name, Passed>, settings: Values<Name>): [string, Json][] {
  return Object.entries<Passed>(table).flatMap(([name, { target }]): [string, Json][] => {
    const value = settings[name as Name] as Json | undefined;
    const isEmpty = value === undefined || (typeof value === 'object' && Object.keys(value ?? {}).length === 0);
    return isEmpty ? [] : [[target, value]];
  });
}

/** The variables that are set, as flags or environment variables. */
export function passedText<Name extends string>(
  table: Record<Name, Passed>,
  settings: Values<Name>,
): Record<string, string> {
  const text = (value: Json): string => (typeof value === 'string' ? value : JSON.stringify(value));
  return Object.fromEntries(
    setEntries(table, settings).map(([target, value]) => [target, [value].flat().map(text).join(',')]),
  );
}

export function withField(fields: JsonObject, [name, ...below]: readonly string[], value: Json): JsonObject {
  return {
    ...fields,
    [name!]: below.length > 0 ? withField((fields[name!] ?? {}) as JsonObject, below, value) : value,
  };
}

/** A configuration with the variables that are set. A target such as `ipvs.scheduler` is a field of a field. */
export function withPassedFields<Name extends string>(
  base: JsonObject,
  table: Record<Name, Passed>,
  settings: Values<Name>,
): JsonObject {
  return setEntries(table, settings).reduce(
    (fields, [target, value]) => withField(fields, target.split('.'), value),
    base,
  );
}
