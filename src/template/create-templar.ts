import type { SourcePosition } from '../core/source.js';
import { NO_KEYWORDS, type Keywords } from '../values/callable.js';
import { isTruthy } from '../values/compare.js';
import { PyError } from '../values/errors.js';
import { typeName } from '../values/text.js';
import { assertDefined, Undefined } from '../values/undefined.js';
import { TemplateString, VaultString, type Dict, type Value } from '../values/value.js';
import { mapContainer } from './containers.js';
import { TemplateError, toTemplateError, UndefinedVariableError } from './errors.js';
import { Evaluation } from './evaluation.js';
import { evaluateExpression, renderFile } from './rendering.js';
import { runLookup } from './runtime/lookup.js';
import { sharedStateOf, type SharedState } from './shared-state.js';
import type {
  ControllerFiles,
  RenderFileOptions,
  Scope,
  Templar,
  TemplateEnvironment,
  TracedValue,
  Typing,
} from './templar.js';
import { dialectFor, fileVariables, readTemplate } from './template-files.js';

/** Cheap enough to call for each task and host. Pass one `environment` object throughout: it owns the compiled templates. */
export function createTemplar(scope: Scope, files: ControllerFiles, environment: TemplateEnvironment): Templar {
  return new ScopeTemplar(scope, files, environment);
}

class ScopeTemplar implements Templar {
  private readonly shared: SharedState;
  /** The evaluation under way, while a lookup calls back. */
  private active: Evaluation | undefined;

  constructor(
    private readonly scope: Scope,
    readonly files: ControllerFiles,
    private readonly environment: TemplateEnvironment,
  ) {
    this.shared = sharedStateOf(environment);
  }

  get typing(): Typing {
    return this.environment.typingOf?.(undefined) ?? 'text';
  }

  resolve(value: Value): Value {
    if (typeof value !== 'object' || value === null) return value;
    return this.evaluating(undefined, (evaluation) => evaluation.resolve(value));
  }

  resolveTraced(written: Value): TracedValue {
    return this.evaluating(undefined, (evaluation) => {
      const value = evaluation.resolve(written);
      for (const text of Array.isArray(value) || value instanceof Map ? value.values() : [value]) {
        if (typeof text === 'string' && evaluation.isKeptText(text)) this.shared.storedTexts.add(text);
      }
      return { value, fromHost: evaluation.fromHost };
    });
  }

  resolveLeniently(value: Value): Value {
    if (Array.isArray(value) || value instanceof Map) return mapContainer(value, (item) => this.resolveLeniently(item));
    try {
      return this.resolve(value);
    } catch (error) {
      if (error instanceof UndefinedVariableError && value instanceof TemplateString) return value.source;
      throw error;
    }
  }

  resolvePartly(value: Value, fallback?: Templar): Value {
    if (typeof value !== 'object' || value === null) return value;
    return this.evaluating(undefined, (evaluation) =>
      evaluation.resolve(
        value,
        (template, error) =>
          evaluation.deferred(template, error) ?? fallback?.resolveLeniently(template) ?? template.source,
      ),
    );
  }

  variable(name: string): Value | undefined {
    const { active } = this;
    return this.evaluating(undefined, (evaluation) => {
      const value = (active ?? evaluation).variable(name);
      if (value !== undefined && !active && this.typing === 'native') assertDefined(value);
      return value instanceof Undefined ? value.fail() : value;
    });
  }

  variableNames(): Iterable<string> {
    return this.scope.names();
  }

  query(name: string, terms: readonly Value[], keywords: Keywords = NO_KEYWORDS): Value[] {
    return this.evaluating(undefined, (evaluation) => runLookup(name, terms, keywords, evaluation) ?? []);
  }

  evaluate(expression: string, position?: SourcePosition): Value {
    return this.evaluating(position, (evaluation) => {
      const program = this.shared.programs.expressions.get(expression, position);
      return evaluateExpression(evaluation, program, position, (value) => {
        assertDefined(value);
        return value;
      });
    });
  }

  condition(condition: Value, given?: SourcePosition): boolean {
    if (condition === null) return true;
    const position = (condition instanceof TemplateString ? condition.position : undefined) ?? given;
    return this.evaluating(position, (evaluation) => {
      const { conditions } = this.shared.programs;
      const isNative = evaluation.typing === 'native';
      const verdict = isNative && !this.environment.allowsBrokenConditions ? strictVerdict : isTruthy;
      if (condition === '' && verdict === isTruthy) return true;
      // There, `{{ }}` may stand around the whole condition or inside its strings, and nowhere else.
      if (isNative && condition instanceof TemplateString && !/^\{[{%][^]*[%}]\}$/.test(condition.source.trim()))
        conditions.get(condition.source, position);
      const isIndirect = condition instanceof TemplateString || condition instanceof VaultString;
      const expression = isIndirect ? evaluation.resolve(condition) : condition;
      if (typeof expression !== 'string' || expression === '') return verdict(expression);
      if (evaluation.fromHost) throw unsafeCondition(position);
      return evaluateExpression(evaluation, conditions.get(expression, position), position, verdict);
    });
  }

  renderFile(file: string, options: RenderFileOptions = {}): string {
    return this.fileValue(file, options, false) as string;
  }

  evaluateFile(file: string, options: RenderFileOptions = {}): Value {
    return this.fileValue(file, options, true);
  }

  withVariables(variables: Dict): ScopeTemplar {
    const { scope } = this;
    const layered: Scope = {
      lookup: (name) => (variables.has(name) ? variables.get(name) : scope.lookup(name)),
      names: () =>
        new Set([...Array.from(variables.keys()).filter((key) => typeof key === 'string'), ...scope.names()]),
      isFromHost: (name) => variables.has(name) || (scope.isFromHost?.(name) ?? true),
    };
    return new ScopeTemplar(layered, this.files, this.environment);
  }

  private fileValue(file: string, options: RenderFileOptions, keepsType: boolean): Value {
    const { programs } = this.shared;
    const variables = new Map([...fileVariables(file, this.environment.ansibleManaged), ...(options.variables ?? [])]);
    if (this.environment.typingOf?.(file) === 'native' && this.scope.lookup('ansible_managed') !== undefined)
      variables.delete('ansible_managed');
    return this.withVariables(variables).evaluating({ file }, (evaluation) => {
      const source = readTemplate(file, this.files);
      const program = programs.files(dialectFor(options, programs.dialect)).get(source, { file });
      return renderFile(evaluation, { program, file }, source, {
        convertsData: options.convertData ?? false,
        keepsType,
      });
    });
  }

  private evaluating<Result>(position: SourcePosition | undefined, work: (evaluation: Evaluation) => Result): Result {
    const outer = this.active;
    try {
      this.active = new Evaluation(this, this.scope, this.environment, this.shared, position);
      return work(this.active);
    } catch (error) {
      throw toTemplateError(error, position);
    } finally {
      this.active = outer;
    }
  }
}

function strictVerdict(value: Value): boolean {
  if (typeof value === 'boolean') return value;
  if (value instanceof Undefined) value.fail();
  throw new PyError(
    'TypeError',
    `Conditionals must have a boolean result, and this one gives a value of type '${typeName(value)}'`,
    'Compare the value, or add `| bool`, `| length > 0` or `is truthy`. `allow_broken_conditionals = true` lets it pass.',
  );
}

function unsafeCondition(position: SourcePosition | undefined): TemplateError {
  return new TemplateError(
    'Conditional is marked as unsafe, and cannot be evaluated: it is made of text from a host or a lookup',
    {
      position,
      code: 'condition-unsafe',
      fix: 'Write the condition without {{ }}, as in `result.stdout == "1"`.',
    },
  );
}
