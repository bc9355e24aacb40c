import type { Value } from '../../values/value.js';
import type { ParsedTemplate } from '../syntax/ast.js';
import type { Frame } from './frame.js';
import type { Output } from './output.js';

/** A compiled expression. */
export type Evaluator = (frame: Frame) => Value;

export type LoopSignal = 'break' | 'continue';

/** A compiled statement, or several. */
export type Step = (frame: Frame, output: Output) => LoopSignal | void;

export interface CompiledBlock {
  readonly run: Step;
  readonly required: boolean;
}

export interface Program extends Pick<ParsedTemplate, 'dialect' | 'mayMutate'> {
  readonly run: Step;
  readonly blocks: ReadonlyMap<string, CompiledBlock>;
  /** The expression, if the template is a single `{{ }}`. */
  readonly sole: { readonly evaluate: Evaluator; readonly mayBeKeptText: boolean } | undefined;
  /** The name, if that expression is just a variable. */
  readonly soleVariable: string | undefined;
}

/** A program and the file that it was read from; a template inside a YAML value has none. */
export interface LoadedProgram {
  readonly program: Program;
  readonly file: string | undefined;
}
