import type { SourcePosition } from '../core/source.js';
import type { Dict, Value } from '../values/value.js';

/** Variables as they were written: a value may hold TemplateStrings at any depth. */
export interface Scope {
  lookup(name: string): Value | undefined;
  names(): Iterable<string>;
}

/** What lookups and the template module may ask of the controller, on behalf of one task. */
export interface ControllerFiles {
  /** The folders searched for a relative name, nearest first (`ansible_search_path`). */
  readonly searchPath: readonly string[];
  /** Searches as Ansible does: in each folder's `subfolder` (`files`, `templates`, `vars`), then in the folder. */
  find(subfolder: string, name: string): string | undefined;
  /** The file's bytes, decrypted if it is a vault file. */
  read(path: string): Buffer;
}

export interface RenderFileOptions {
  readonly variables?: Dict;
  readonly trimBlocks?: boolean;
  readonly lstripBlocks?: boolean;
  readonly newlineSequence?: string;
  readonly blockStart?: string;
  readonly blockEnd?: string;
  readonly variableStart?: string;
  readonly variableEnd?: string;
  readonly commentStart?: string;
  readonly commentEnd?: string;
}

/** Evaluates templates against one scope. Every method throws TemplateError. */
export interface Templar {
  readonly files: ControllerFiles;
  /** Evaluates every TemplateString in a value, at any depth. */
  resolve(value: Value): Value;
  /** A variable, fully resolved; undefined if it is not set. */
  variable(name: string): Value | undefined;
  /** Evaluates a bare Jinja expression from the user's own files. */
  evaluate(expression: string, position?: SourcePosition): Value;
  /** Evaluates one `when`, `until`, `failed_when` or `that` entry as written. */
  condition(condition: Value, position?: SourcePosition): boolean;
  /** Renders a template file, with `ansible_managed` and the `template_*` variables. */
  renderFile(path: string, options?: RenderFileOptions): string;
  /** The same scope with more variables on top. */
  withVariables(variables: Dict): Templar;
}
