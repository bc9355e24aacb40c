import { binder, type Bound, type Keywords, type Signature } from '../values/callable.js';
import type { Value } from '../values/value.js';
import type { Templar, Typing } from './templar.js';

export { NO_KEYWORDS, REQUIRED, type Keywords } from '../values/callable.js';

/** What a filter, test or lookup may ask of the evaluation that called it. */
export interface PluginContext {
  readonly templar: Templar;
  readonly plugins: TemplatePlugins;
  /** That of the running template. */
  readonly typing: Typing;
  warn(message: string): void;
  /** Keeps this text from being read as a list, dict or boolean when it is a template's whole result. */
  keepAsText(text: string): string;
  /** Keeps the variable that is being evaluated from being remembered. Called for every `volatile` plugin. */
  markVolatile?(): void;
  /** The same, and the result counts as text from a host. */
  markLookup?(): void;
}

export interface PluginTraits {
  /** Is called with an undefined input too; otherwise that is an error. Arguments may always be undefined. */
  readonly acceptsUndefined?: boolean | 'unless-native';
  /** May give another result for the same arguments, as `random` does. `remembered`: not within one evaluation's passes. */
  readonly volatile?: boolean | 'remembered';
}

/** Inputs and arguments are fully evaluated and may be shared: never change them. Fail with PyError. */
export interface Plugin<Result> extends PluginTraits {
  apply(input: Value, args: readonly Value[], keywords: Keywords, context: PluginContext): Result;
}

export type Filter = Plugin<Value>;
export type Test = Plugin<boolean>;

export interface Lookup {
  /** It runs a program, writes a file or makes up a secret, and so must not run early or twice. */
  readonly hasSideEffects?: boolean;
  /** `wantlist` and `errors` are handled by the caller, and are not among the keywords. */
  run(terms: readonly Value[], keywords: Keywords, context: PluginContext): Value[];
}

export interface PluginTable<P> extends ReadonlyMap<string, P> {
  /** What would make a name known that is not. */
  adviceFor?(name: string): string | undefined;
}

/** Plugins by name. `ansible.builtin.NAME` and `ansible.legacy.NAME` find `NAME`; other collections need full names. */
export interface TemplatePlugins {
  readonly filters: PluginTable<Filter>;
  readonly tests: PluginTable<Test>;
  readonly lookups: PluginTable<Lookup>;
}

export function findPlugin<P>(plugins: ReadonlyMap<string, P>, name: string): P | undefined {
  return plugins.get(name) ?? plugins.get(name.replace(/^ansible\.(?:builtin|legacy)\./, ''));
}

type Definer<Result> = <S extends Signature>(
  signature: S,
  body: (input: Value, args: Bound<S>, context: PluginContext) => Result,
  traits?: PluginTraits,
) => Plugin<Result>;

function definePlugin<S extends Signature, Result>(
  signature: S,
  body: (input: Value, args: Bound<S>, context: PluginContext) => Result,
  traits: PluginTraits = {},
): Plugin<Result> {
  const bind = binder(signature);
  return { ...traits, apply: (input, args, keywords, context) => body(input, bind(args, keywords), context) };
}

/**
 * `defineFilter({ old: REQUIRED, count: null }, (input, { old, count }) => ...)`.
 * A filter with `*args` or `**kwargs` is written as `{ apply(input, args, keywords, context) { ... } }`.
 */
export const defineFilter: Definer<Value> = definePlugin;
export const defineTest: Definer<boolean> = definePlugin;
