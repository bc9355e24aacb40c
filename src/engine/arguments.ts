import { nearestName } from '../core/nearest.js';
import { FREE_FORM } from '../playbook/key-value.js';
import { PyError } from '../values/errors.js';
import { pyStr, typeName } from '../values/text.js';
import { isDict, type Dict, type Value } from '../values/value.js';
import { exclusionProblems, requirementProblems } from './argument-rules.js';
import type { Arguments, ArgumentSpec, ArgumentSpecs } from './argument-spec.js';
import { choiceMeant, COERCIONS } from './coerce.js';
import { ModuleFailure, type Module } from './module.js';

export interface BoundArguments {
  readonly args: Arguments<ArgumentSpecs>;
  /** The values of `secret` options, to be kept out of results. */
  readonly secrets: string[];
  /** The given options that a lenient module does not have. */
  readonly passedOver: string[];
}

/** Checks a task's resolved options against the module's declaration. Throws ModuleFailure. */
export function bindArguments(module: Module, given: Dict): BoundArguments {
  const { named, others } = byDeclaredName(module, given);
  const passedOver = module.rest === undefined ? Array.from(others.keys(), pyStr).sort() : [];
  if (passedOver.length > 0 && !module.passesOverOptions)
    throw refusal(module, passedOver) ?? unsupported(module, passedOver);
  failOn(exclusionProblems(module, (name) => named.has(name)));
  const specs = Object.entries(module.arguments);
  const missing = specs.filter(([name, { required }]) => required && !named.has(name)).map(([name]) => name);
  if (missing.length > 0)
    throw refusal(module, missing) ?? new ModuleFailure(`missing required arguments: ${missing.sort().join(', ')}`);

  const args: Record<string, Value | undefined> = {};
  const secrets: string[] = [];
  for (const [name, spec] of specs) {
    const value = named.get(name);
    args[name] = value === undefined ? defaultOf(spec) : convert(name, spec, value);
    if (spec.secret && value !== undefined) secrets.push(...textsIn(value));
  }
  failOn(requirementProblems(module, (name) => args[name]));
  return { args: args as Arguments<ArgumentSpecs>, secrets, passedOver };
}

function refusal({ refusals = {} }: Module, names: readonly string[]): ModuleFailure | undefined {
  const [, message] = Object.entries(refusals).find(([name]) => names.includes(name)) ?? [];
  return message === undefined ? undefined : new ModuleFailure(message);
}

function failOn([problem]: readonly string[]): void {
  if (problem !== undefined) throw new ModuleFailure(problem);
}

function byDeclaredName(module: Module, given: Dict): { named: Map<string, Value>; others: Dict } {
  const named = new Map<string, Value>();
  const others: Dict = new Map();
  for (const [key, value] of given) {
    const written = key === FREE_FORM ? (module.freeForm ?? FREE_FORM) : pyStr(key);
    const name = declaredName(module, written);
    if (name === undefined) others.set(written, value);
    // An alias outranks the option's own name.
    else if (name !== written || !named.has(name)) named.set(name, value);
  }
  if (module.rest !== undefined) named.set(module.rest, others);
  return { named, others };
}

function declaredName({ arguments: specs, rest }: Module, written: string): string | undefined {
  if (Object.hasOwn(specs, written)) return written === rest ? undefined : written;
  return Object.keys(specs).find((name) => specs[name]!.aliases?.includes(written));
}

function unsupported({ name, arguments: specs }: Module, unknown: readonly string[]): ModuleFailure {
  const names = Object.keys(specs).sort();
  const aliases = Object.values(specs).flatMap((spec) => spec.aliases ?? []);
  const supported = names.join(', ') + (aliases.length > 0 ? ` (${aliases.sort().join(', ')})` : '');
  const nearest = nearestName(unknown[0]!, [...names, ...aliases]);
  return new ModuleFailure(
    `Unsupported parameters for (${name}) module: ${unknown.join(', ')}. Supported parameters include: ${supported}.` +
      (nearest === undefined ? '' : ` Did you mean '${nearest}'?`),
  );
}

function defaultOf({ default: fallback }: ArgumentSpec): Value | undefined {
  return typeof fallback === 'object' ? [...fallback] : fallback;
}

function convert(name: string, spec: ArgumentSpec, value: Value): Value | undefined {
  if (value === null && !spec.required && spec.default === undefined) return undefined;
  try {
    const converted = coerce(spec.type, value);
    return spec.choices ? choose(name, converted, spec.choices) : converted;
  } catch (error) {
    if (!(error instanceof PyError)) throw error;
    const wanted = spec.type.endsWith('[]') ? 'list' : spec.type;
    const reason = spec.secret ? '' : `: ${error.message}`;
    throw new ModuleFailure(
      `argument '${name}' is of type <class '${typeName(value)}'> and we were unable to convert to ${wanted}${reason}`,
    );
  }
}

function coerce(type: ArgumentSpec['type'], value: Value): Value {
  if (type === 'int') return Number(COERCIONS.int(value));
  if (type === 'str[]') return COERCIONS.list(value).map(COERCIONS.str);
  if (type === 'int[]') return COERCIONS.list(value).map((item) => coerce('int', item));
  return COERCIONS[type](value);
}

function choose(name: string, value: Value, choices: readonly string[]): Value {
  if (Array.isArray(value)) {
    const strays = value.map(pyStr).filter((item) => !choices.includes(item));
    if (strays.length === 0) return value;
    throw new ModuleFailure(
      `value of ${name} must be one or more of: ${choices.join(', ')}. Got no match for: ${strays.join(', ')}`,
    );
  }
  const chosen = pyStr(choiceMeant(pyStr(value), choices));
  if (choices.includes(chosen)) return chosen;
  throw new ModuleFailure(`value of ${name} must be one of: ${choices.join(', ')}, got: ${chosen}`);
}

function textsIn(value: Value): string[] {
  if (Array.isArray(value) || isDict(value)) return [...value.values()].flatMap(textsIn);
  return value === null || value === '' || typeof value === 'boolean' ? [] : [pyStr(value)];
}
