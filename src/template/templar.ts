import type { SourcePosition } from '../core/source.js';
import type { Dict, Value } from '../values/value.js';
import type { Keywords, TemplatePlugins } from './plugins.js';

/** Variables as they were written: a value may hold TemplateStrings at any depth. */
export interface Scope {
  lookup(name: string): Value | undefined;
  names(): Iterable<string>;
  /**
   * Whether the variable may hold text from a host: facts, registered results, and whatever was made of them.
   * A condition that is put together with `{{ }}` may not use such text. Absent means that any variable may.
   */
  isFromHost?(name: string): boolean;
}

/**
 * The rules by which a template gives a value. `text`: text, unless it spells a list, dict or boolean. `literal`: as
 * under `jinja2_native`, a lone expression keeps its type, and text is read as any Python literal that it spells.
 * `native`: as from ansible-core 2.19, a lone expression keeps its type, text stays text, a condition must be a boolean,
 * and what is undefined fails only where it is used.
 */
export type Typing = 'text' | 'literal' | 'native';

/** What all the Templars of one run share. */
export interface TemplateEnvironment {
  readonly plugins: TemplatePlugins;
  readonly warn?: (message: string) => void;
  /** Told of each variable that is read, with its resolved value. */
  readonly onVariable?: ((name: string, value: Value) => void) | undefined;
  /** `jinja2_extensions` of ansible.cfg: `jinja2.ext.do` and `jinja2.ext.loopcontrols`. */
  readonly extensions?: readonly string[];
  /** `ansible_managed` of ansible.cfg. */
  readonly ansibleManaged?: string;
  /** For the templates that are written in a file; by default `text`. */
  readonly typingOf?: ((file: string | undefined) => Typing) | undefined;
  /** Under `native` typing, a condition may still give any value. */
  readonly allowsBrokenConditions?: boolean;
  /** The value of the variable `omit`, which `native` typing leaves out of a text. */
  readonly omit?: string;
}

export interface TracedValue {
  readonly value: Value;
  /** Whether a variable from a host, or a lookup, went into the value. */
  readonly fromHost: boolean;
}

/** What lookups and the template module may ask of the controller, on behalf of one task. */
export interface ControllerFiles {
  /** The folders searched for a relative name, nearest first (`ansible_search_path`). */
  readonly searchPath: readonly string[];
  /** Searches as Ansible does: in each folder's `subfolder` (`files`, `templates`, `vars`), then in the folder. */
  find(subfolder: string, name: string): string | undefined;
  /** The file's bytes, decrypted if it is a vault file. */
  read(path: string): Buffer;
  /** The hosts that a pattern matches, for the `inventory_hostnames` lookup. */
  matchHosts?(pattern: string): readonly string[];
  /** A setting by its name in Ansible, such as `DEFAULT_FORKS`, for the `config` lookup. */
  setting?(name: string): Value | undefined;
}

export interface RenderFileOptions {
  readonly variables?: Dict;
  /** Whether macros and `set` blocks give data for text that looks like it, as they do in the template lookup. */
  readonly convertData?: boolean;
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
  /** That of the user's own files. */
  readonly typing: Typing;
  /** Evaluates every TemplateString in a value, at any depth. */
  resolve(value: Value): Value;
  /** `resolve` for a value that is kept as a variable, such as a fact or a loop's items. */
  resolveTraced(value: Value): TracedValue;
  /** `resolve` for a label: a string that uses an undefined variable stays as it was written. */
  resolveLeniently(value: Value): Value;
  /** `resolveLeniently` for `hostvars`: such a string goes to `fallback`, or is an Undefined under `native` typing. */
  resolvePartly(value: Value, fallback?: Templar): Value;
  /** A variable, fully resolved; undefined if it is not set. */
  variable(name: string): Value | undefined;
  variableNames(): Iterable<string>;
  /** Runs a lookup on terms that are already resolved, as `query()` and `with_NAME` do. */
  query(name: string, terms: readonly Value[], keywords?: Keywords): Value[];
  /** Evaluates a bare Jinja expression from the user's own files. */
  evaluate(expression: string, position?: SourcePosition): Value;
  /** Evaluates one `when`, `until`, `failed_when` or `that` entry as written. */
  condition(condition: Value, position?: SourcePosition): boolean;
  /** Renders a template file, with `ansible_managed` and the `template_*` variables. */
  renderFile(path: string, options?: RenderFileOptions): string;
  /** `renderFile` for a caller that takes any value, which a typing other than `text` may give. */
  evaluateFile(path: string, options?: RenderFileOptions): Value;
  /** The same scope with more variables on top. They count as coming from a host. */
  withVariables(variables: Dict): Templar;
}
