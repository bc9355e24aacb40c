import { PyError } from './errors.js';
import { typeName } from './text.js';
import { Undefined } from './undefined.js';
import { PyObject, type Value } from './value.js';

export type Keywords = ReadonlyMap<string, Value>;
export const NO_KEYWORDS: Keywords = new Map();

/** A function or bound method that a template may call. */
export class PyFunction extends PyObject {
  readonly typeName: string = 'builtin_function_or_method';

  constructor(
    readonly name: string,
    readonly call: (args: readonly Value[], keywords: Keywords) => Value,
  ) {
    super();
  }

  toText(): string {
    return `<built-in method ${this.name}>`;
  }
}

/** Marks a parameter that has no default. */
export const REQUIRED = Symbol('required');

/** Parameters in order, each with its default. `undefined` tells "not given" apart from None. */
export type Signature = Readonly<Record<string, Value | undefined | typeof REQUIRED>>;
export type Bound<S extends Signature> = {
  readonly [Name in keyof S]: S[Name] extends undefined ? Value | undefined : Value;
};

/** Makes a function that assigns positional and keyword arguments to parameters, as a Python call does. */
export function binder<S extends Signature>(signature: S): (args: readonly Value[], keywords: Keywords) => Bound<S> {
  const names = Object.keys(signature);
  return (args, keywords) => {
    if (args.length > names.length) {
      throw new PyError('TypeError', `takes at most ${names.length} argument(s) (${args.length} given)`);
    }
    for (const keyword of keywords.keys()) {
      const index = names.indexOf(keyword);
      if (index === -1) throw new PyError('TypeError', `got an unexpected keyword argument '${keyword}'`);
      if (index < args.length) throw new PyError('TypeError', `got multiple values for argument '${keyword}'`);
    }
    const bound: Record<string, Value | undefined> = {};
    names.forEach((name, index) => {
      const given = index < args.length ? args[index] : keywords.get(name);
      const value = given === undefined ? signature[name] : given;
      if (value === REQUIRED) throw new PyError('TypeError', `missing required argument '${name}'`);
      bound[name] = value;
    });
    return bound as Bound<S>;
  };
}

export function defineFunction<S extends Signature>(
  name: string,
  signature: S,
  body: (args: Bound<S>) => Value,
): PyFunction {
  const bind = binder(signature);
  return new PyFunction(name, (args, keywords) => body(bind(args, keywords)));
}

/** An argument that must be a str. */
export function expectText(value: Value, what = 'argument'): string {
  if (typeof value === 'string') return value;
  if (value instanceof Undefined) value.fail();
  throw new PyError('TypeError', `${what} must be str, not ${typeName(value)}`);
}

/** An argument that must be an int, such as an index or a width. */
export function expectInteger(value: Value): number {
  if (typeof value === 'bigint' || typeof value === 'boolean') return Number(value);
  if (value instanceof Undefined) value.fail();
  throw new PyError('TypeError', `'${typeName(value)}' object cannot be interpreted as an integer`);
}
