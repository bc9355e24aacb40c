import type { Value } from '../../values/value.js';
import type { CompiledBlock, LoadedProgram } from './program.js';
import type { Render } from './render.js';

/** One template being run, together with those that it extends. */
export interface Lineage {
  /** Each block's definitions, the child's first. */
  readonly blocks: Map<string, (CompiledBlock & { readonly file: string | undefined })[]>;
  /** The frame of the template's top level, which is all that a block sees. */
  readonly top: Frame;
  parent?: LoadedProgram | undefined;
}

/** One level of a template's own names: its top level, a loop's iteration, a macro's call. */
export class Frame {
  names: Map<string, Value> | undefined;
  lineage: Lineage | undefined;

  constructor(
    readonly render: Render,
    /** The file that the running code is from. */
    public file: string | undefined,
    /** False in a template that was imported or included without context. */
    private readonly seesVariables = true,
    private readonly outer?: Frame,
  ) {
    this.lineage = outer?.lineage;
  }

  inner(file = this.file): Frame {
    return new Frame(this.render, file, this.seesVariables, this);
  }

  get(name: string): Value {
    const value = this.own(name);
    return value === undefined ? this.render.lookUp(name, this.seesVariables) : value;
  }

  /** A member of a variable, by its name and keys; undefined if the whole variable has to be asked. */
  member(path: readonly string[]): Value | undefined {
    return this.seesVariables && this.own(path[0]!) === undefined ? this.render.lookUpMember(path) : undefined;
  }

  set(name: string, value: Value): void {
    (this.names ??= new Map()).set(name, value);
  }

  /** Notes the line that an error would be reported at. */
  reach(line: number): void {
    this.render.file = this.file;
    this.render.line = line;
  }

  private own(name: string): Value | undefined {
    let value = this.names?.get(name);
    for (let frame = this.outer; frame && value === undefined; frame = frame.outer) value = frame.names?.get(name);
    return value;
  }
}
