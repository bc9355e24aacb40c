import type { Dict, Value } from '../values/value.js';

interface ArgumentTypes {
  str: string;
  /** A string in which the module expands `~` and variables on the host. */
  path: string;
  bool: boolean;
  int: number;
  float: number;
  'str[]': string[];
  'int[]': number[];
  list: Value[];
  dict: Dict;
  raw: Value;
}

/** One module option. The declaration gives validation, the TypeScript type and the documentation. */
export interface ArgumentSpec {
  readonly type: keyof ArgumentTypes;
  readonly required?: boolean;
  readonly default?: string | number | boolean | readonly string[] | readonly number[];
  readonly choices?: readonly string[];
  readonly aliases?: readonly string[];
  /** The value never appears in output or events. */
  readonly secret?: boolean;
  /** Passed on as written, with its templates unevaluated, like `assert`'s `that`. Use with `raw`. */
  readonly untemplated?: boolean;
}

export type ArgumentSpecs = Readonly<Record<string, ArgumentSpec>>;

type Declared<Spec extends ArgumentSpec> = Spec extends { type: 'str'; choices: readonly (infer Choice)[] }
  ? Choice
  : ArgumentTypes[Spec['type']];

export type Arguments<Specs extends ArgumentSpecs> = {
  readonly [Name in keyof Specs]: Specs[Name] extends { required: true } | { default: unknown }
    ? Declared<Specs[Name]>
    : Declared<Specs[Name]> | undefined;
};

export interface ArgumentRules {
  readonly mutuallyExclusive?: readonly (readonly string[])[];
  readonly requiredOneOf?: readonly (readonly string[])[];
  readonly requiredTogether?: readonly (readonly string[])[];
  /** `[option, value, others]`: with that value, all the others are required. */
  readonly requiredIf?: readonly (readonly [string, string | boolean, readonly string[]])[];
}
