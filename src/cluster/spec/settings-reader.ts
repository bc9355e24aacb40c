import { InputError } from '../../core/errors.js';
import { finding, type Finding, type PlainCode } from '../../core/findings.js';
import { formatPosition } from '../../core/source.js';
import type { HostVariables } from '../../engine/run.js';
import { UNDEF_REASON } from '../../template/runtime/globals.js';
import { pyRepr } from '../../values/text.js';
import type { Value } from '../../values/value.js';
import { unknownKeys, wrongPart } from './parts.js';
import { unusedBecause } from './support/switches.js';
import type { Settings, Variable } from './variables.js';

/** Reads typed settings from one host's variables. A wrong value becomes a finding, so that all are reported at once. */
export class SettingsReader {
  constructor(
    readonly hostName: string,
    private readonly variables: HostVariables,
    private readonly report: (problem: Finding) => void,
  ) {}

  /** `file:line` of a variable that the inventory sets. */
  source(name: string): string | null {
    const position = this.variables.origin(name);
    return position ? formatPosition(position) : null;
  }

  /** The resolved value; an empty string or null counts as unset. */
  raw(name: string, takesUndef: boolean = false): Value | undefined {
    try {
      const value = this.variables.get(name);
      return value === null || value === '' ? undefined : value;
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      // Not any undefined value: a mistyped name must not give a guard its default.
      if (takesUndef && error.message.includes(UNDEF_REASON)) return undefined;
      this.problem(name, {
        variable: name,
        message: `${name} cannot be evaluated: ${error.message}`,
        fix: error.fix ?? `Mend the template of ${name}, or define what it refers to.`,
      });
      return undefined;
    }
  }

  /** The same for a variable that tsprov does not need: one that cannot be evaluated is undefined, and no finding. */
  attempt(name: string): Value | undefined {
    try {
      return this.variables.get(name);
    } catch (error) {
      if (error instanceof InputError) return undefined;
      throw error;
    }
  }

  names(): Iterable<string> {
    return this.variables.names();
  }

  /** A variable that `isUnused` is not even evaluated. By default that is one whose feature is off. */
  read<Table extends Record<string, Variable>>(
    table: Table,
    isUnused: (name: string, earlier: object) => unknown = unusedBecause,
  ): Settings<Table> {
    const settings: Record<string, unknown> = {};
    for (const [name, variable] of Object.entries(table)) {
      const value = isUnused(name, settings) ? undefined : this.parse(name, variable);
      settings[name] = value ?? fillDefault(variable.default, settings);
    }
    return settings as Settings<Table>;
  }

  problem(name: string, fields: Pick<Finding, 'message' | 'fix'> & Partial<Finding<PlainCode>>): void {
    this.report(finding({ code: 'variable-invalid', hosts: [this.hostName], source: this.source(name), ...fields }));
  }

  private parse(name: string, { kind, takesUndef }: Variable): unknown {
    const value = this.raw(name, takesUndef);
    if (value === undefined) {
      if (kind.code === 'address-invalid' && this.variables.origin(name)) this.warnIfBlank(name);
      return undefined;
    }
    for (const path of unknownKeys(name, kind, value)) {
      const fields = { message: `${path} is a key that tsprov does not read`, fix: 'Correct its name, or remove it.' };
      this.problem(name, { code: 'variable-unknown', severity: 'warning', hosts: [], ...fields });
    }
    const extra = kind.leftOut?.(value);
    if (extra !== undefined) {
      const message = `${name} asks for ${extra}, and the cluster is built without it`;
      const fix = `Set ${name} to ${kind.expected}.`;
      this.problem(name, {
        code: 'variable-unsupported',
        variable: name,
        severity: 'warning',
        hosts: [],
        message,
        fix,
      });
    }
    const parsed = kind.parse(value);
    if (parsed !== undefined) return parsed;
    const wrong = wrongPart(name, kind, value);
    // A proxy's URL may hold a password.
    const shown = kind.isSecret || name.endsWith('_proxy') ? 'set to a value' : `${pyRepr(wrong.value).slice(0, 200)},`;
    const subject = wrong.path === name ? `${name} is` : `${name} is wrong: ${wrong.path} is`;
    this.problem(name, {
      code: kind.code ?? 'variable-invalid',
      variable: name,
      message: `${subject} ${shown} which is not ${wrong.kind.expected}`,
      fix: `Set ${wrong.path} to ${wrong.kind.expected}, or remove it.`,
    });
    return undefined;
  }

  private warnIfBlank(name: string): void {
    if (this.attempt(name) === undefined) return; // Reported already, as a template that cannot be evaluated.
    this.problem(name, {
      code: 'address-invalid',
      severity: 'warning',
      message: `${name} is present but empty, and counts as unset`,
      fix: `Give ${name} a value, or remove the line.`,
    });
  }
}

function fillDefault(fallback: unknown, earlier: Readonly<Record<string, unknown>>): unknown {
  if (typeof fallback !== 'string') return fallback;
  return fallback.replace(/\{\{ (\w+) \}\}/g, (_, name: string) => earlier[name] as string);
}
