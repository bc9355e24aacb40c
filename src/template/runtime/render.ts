import type { SourcePosition } from '../../core/source.js';
import { checkLimit } from '../../values/limits.js';
import { parsePythonLiteral } from '../../values/literal.js';
import { Undefined } from '../../values/undefined.js';
import type { Value } from '../../values/value.js';
import { suggestName } from '../access.js';
import { privateCopy } from '../containers.js';
import type { PluginContext } from '../plugins.js';
import type { Dialect } from '../syntax/dialect.js';
import type { Typing } from '../templar.js';
import { textToData } from '../text-to-data.js';
import type { Frame } from './frame.js';
import { findGlobal } from './globals.js';
import { Output } from './output.js';
import type { LoadedProgram, Step } from './program.js';

/** What a running template needs of the world around it. */
export interface RenderContext extends PluginContext {
  /** A variable, resolved; an Undefined if it needs one that is not set. */
  variable(name: string): Value | undefined;
  /** A member of a variable, resolved by itself; undefined unless mappings lead to it as they were written. */
  member(path: readonly string[]): Value | undefined;
  /** The value of the variable `omit`. */
  readonly omit: string | undefined;
  /** A variable as it was written. */
  rawVariable(name: string): Value | undefined;
  /** Evaluates a string literal of the running template that holds `{{ }}`. */
  renderLiteral(source: string, position: SourcePosition | undefined): Value;
  loadTemplate(name: string, near: string | undefined, dialect: Dialect): LoadedProgram | undefined;
  isKeptText(text: string): boolean;
  markLookup(): void;
}

/** The state of one template's evaluation, shared with its macros and the templates that it includes. */
export class Render {
  readonly typing: Typing;
  file: string | undefined;
  line = 1;
  private readonly variables = new Map<string, Value>();
  private depth = 0;
  private steps = 0;

  constructor(
    readonly context: RenderContext,
    readonly root: LoadedProgram,
    /** Where a template inside a YAML value was written. */
    private readonly origin: SourcePosition | undefined,
    private readonly convertsData: boolean,
  ) {
    this.file = root.file;
    this.typing = context.typing;
  }

  get position(): SourcePosition | undefined {
    return this.file === undefined ? this.origin : { file: this.file, line: this.line };
  }

  /** A variable is evaluated once for a template, so that a change made in place lasts until its end. */
  lookUp(name: string, seesVariables: boolean): Value {
    if (!seesVariables) return findGlobal(name, this) ?? this.missing(name, 'Import or include it `with context`.');
    let value = this.variables.get(name);
    if (value === undefined) {
      value = this.context.variable(name);
      value = value === undefined ? (findGlobal(name, this) ?? this.missing(name)) : this.adopt(value);
      this.variables.set(name, value);
    }
    return value;
  }

  lookUpMember(path: readonly string[]): Value | undefined {
    // The whole variable may have been changed in place.
    if (this.variables.has(path[0]!) || this.root.program.mayMutate) return undefined;
    const key = JSON.stringify(path);
    const value = this.variables.has(key) ? this.variables.get(key) : this.context.member(path);
    if (value !== undefined) this.variables.set(key, value);
    return value;
  }

  newOutput(): Output {
    return new Output(this.typing, this.context.omit);
  }

  /** Takes in a value from outside the template. */
  adopt(value: Value): Value {
    return this.root.program.mayMutate ? privateCopy(value) : value;
  }

  countStep(): void {
    checkLimit('loop iterations and macro calls', ++this.steps);
  }

  /** Runs a macro or another template, and comes back to the current line. */
  descend<Result>(run: () => Result): Result {
    const { file, line } = this;
    this.countStep();
    checkLimit('nested macro calls and includes', ++this.depth);
    const result = run();
    this.depth--;
    this.file = file;
    this.line = line;
    return result;
  }

  /** The value of what a macro or a `set` block writes. */
  capture(step: Step, frame: Frame): Value {
    const output = this.newOutput();
    this.descend(() => step(frame, output));
    return this.valueOf(output);
  }

  valueOf(output: Output): Value {
    if (this.typing === 'native') return output.value;
    if (!this.convertsData) return output.text;
    const value = this.typing === 'text' ? output.text : output.value;
    return typeof value === 'string' ? this.readAsData(value, output.mayBeKeptText) : value;
  }

  readAsData(text: string, mayBeKeptText: boolean): Value {
    if (mayBeKeptText && this.context.isKeptText(text)) return text;
    if (this.typing === 'text') return textToData(text);
    const literal = /^[ \t]/.test(text) ? undefined : parsePythonLiteral(text);
    return literal === undefined || typeof literal === 'string' ? text : literal;
  }

  private missing(name: string, fix?: string): Undefined {
    const suggest = (): string | undefined => fix ?? suggestName(name, this.context.templar.variableNames());
    return new Undefined(`'${name}' is undefined`, suggest);
  }
}
