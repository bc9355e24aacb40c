import type { ArithmeticOperator, Value } from '../../values/value.js';
import type { Dialect } from './dialect.js';

export type ComparisonOperator = '==' | '!=' | '<' | '<=' | '>' | '>=' | 'in' | 'not in';

export interface CallArguments {
  readonly positional: readonly Expression[];
  readonly keywords: readonly (readonly [string, Expression])[];
  /** `*list` */
  readonly spread?: Expression | undefined;
  /** `**dict` */
  readonly spreadKeywords?: Expression | undefined;
}

/** A filter or test with its arguments. */
export interface PluginCall {
  readonly name: string;
  readonly args: CallArguments;
}

export type Expression =
  | { readonly type: 'constant'; readonly value: Value }
  | { readonly type: 'name'; readonly name: string }
  /** A string literal that is itself evaluated as a template. */
  | { readonly type: 'template'; readonly source: string }
  | { readonly type: 'list' | 'tuple' | 'concat'; readonly items: readonly Expression[] }
  | { readonly type: 'dict'; readonly entries: readonly (readonly [Expression, Expression])[] }
  | { readonly type: 'attribute'; readonly owner: Expression; readonly name: string }
  | { readonly type: 'item'; readonly owner: Expression; readonly key: Expression }
  | { readonly type: 'slice'; readonly owner: Expression; readonly bounds: readonly Expression[] }
  | { readonly type: 'call'; readonly callee: Expression; readonly args: CallArguments }
  | { readonly type: 'filter' | 'test'; readonly input: Expression; readonly call: PluginCall }
  | { readonly type: 'unary'; readonly operator: '-' | '+' | 'not'; readonly operand: Expression }
  | {
      readonly type: 'binary';
      readonly operator: ArithmeticOperator | 'and' | 'or';
      readonly left: Expression;
      readonly right: Expression;
    }
  | {
      readonly type: 'compare';
      readonly first: Expression;
      readonly rest: readonly (readonly [ComparisonOperator, Expression])[];
    }
  | {
      readonly type: 'conditional';
      readonly test: Expression;
      readonly consequent: Expression;
      readonly alternative: Expression | undefined;
    };

/** What `set`, `for` and `with` assign to. */
export type Target =
  | { readonly type: 'name'; readonly name: string }
  | { readonly type: 'namespace'; readonly namespace: string; readonly name: string }
  | { readonly type: 'unpack'; readonly targets: readonly Target[] };

export interface MacroDefinition {
  readonly name: string;
  readonly parameters: readonly { readonly name: string; readonly fallback: Expression | undefined }[];
  readonly body: Body;
  /** Every name that the body reads: `varargs`, `kwargs` and `caller` change what the macro accepts. */
  readonly usedNames: ReadonlySet<string>;
}

export type StatementKind =
  | { readonly type: 'text'; readonly text: string }
  | { readonly type: 'output'; readonly value: Expression }
  | { readonly type: 'do'; readonly value: Expression }
  | { readonly type: 'if'; readonly test: Expression; readonly body: Body; readonly otherwise: Body }
  | {
      readonly type: 'for';
      readonly target: Target;
      readonly source: Expression;
      readonly filter: Expression | undefined;
      readonly recursive: boolean;
      readonly body: Body;
      readonly otherwise: Body;
    }
  | { readonly type: 'break' | 'continue' }
  | { readonly type: 'set'; readonly target: Target; readonly value: Expression }
  | {
      readonly type: 'set-block';
      readonly target: Target;
      readonly filters: readonly PluginCall[];
      readonly body: Body;
    }
  | { readonly type: 'filter'; readonly filters: readonly PluginCall[]; readonly body: Body }
  | { readonly type: 'with'; readonly assignments: readonly (readonly [Target, Expression])[]; readonly body: Body }
  | { readonly type: 'macro'; readonly macro: MacroDefinition }
  | {
      readonly type: 'call';
      readonly callee: Expression;
      readonly args: CallArguments;
      readonly caller: MacroDefinition;
    }
  | { readonly type: 'block'; readonly name: string; readonly scoped: boolean }
  | { readonly type: 'extends'; readonly template: Expression }
  | {
      readonly type: 'include';
      readonly template: Expression;
      readonly ignoreMissing: boolean;
      readonly withContext: boolean;
    }
  | {
      readonly type: 'import';
      readonly template: Expression;
      /** The name for the whole module, or pairs of an exported name and its name here. */
      readonly names: string | readonly (readonly [string, string])[];
      readonly withContext: boolean;
    };

export type Statement = StatementKind & { readonly line: number };
export type Body = readonly Statement[];

export type ExpressionOf<Type> = Expression & { readonly type: Type };
export type StatementOf<Type> = Statement & { readonly type: Type };

export interface BlockDefinition {
  readonly body: Body;
  readonly required: boolean;
}

/** A filter, test or lookup that a template names. */
export interface PluginUse {
  readonly kind: 'filter' | 'test' | 'lookup';
  readonly name: string;
  readonly line: number;
}

export interface ParsedTemplate {
  /** With the header's settings, which the templates that it includes inherit. */
  readonly dialect: Dialect;
  readonly body: Body;
  readonly blocks: ReadonlyMap<string, BlockDefinition>;
  readonly pluginUses: readonly PluginUse[];
  /** Whether it may change a list or dict in place, or runs another template that may. */
  readonly mayMutate: boolean;
}

export function constant(value: Value): Expression {
  return { type: 'constant', value };
}

export const NO_ARGUMENTS: CallArguments = { positional: [], keywords: [] };
