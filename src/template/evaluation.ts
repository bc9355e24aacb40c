import type { SourcePosition } from '../core/source.js';
import { PyError } from '../values/errors.js';
import { assertDefined, UndefinedError, UndefinedItem } from '../values/undefined.js';
import { isDict, LazyDict, TemplateString, VaultString, type Value } from '../values/value.js';
import { ContainerMemo, mapContainer } from './containers.js';
import { undefinedFrom, UndefinedVariableError } from './errors.js';
import type { TemplatePlugins } from './plugins.js';
import { renderValue } from './rendering.js';
import type { LoadedProgram } from './runtime/program.js';
import type { RenderContext } from './runtime/render.js';
import type { SharedState } from './shared-state.js';
import type { Dialect } from './syntax/dialect.js';
import type { Scope, Templar, TemplateEnvironment, Typing } from './templar.js';
import { findIncluded, readTemplate } from './template-files.js';
import { looksLikeData } from './text-to-data.js';

type Fallback = (template: TemplateString, error: unknown) => Value;

const templateFree = new ContainerMemo();

/** One call of a Templar. Variables may change between calls, so what is learnt of them lives only this long. */
export class Evaluation implements RenderContext {
  /** Whether anything read so far may hold text from a host. */
  fromHost = false;
  typing: Typing;
  private keptTexts: Set<string> | undefined;
  private resolved: Map<string, Value> | undefined;
  private readonly inProgress: string[] = [];
  private usedLazyDict = false;
  private volatileCalls = 0;
  private stringsResolved = 0;

  constructor(
    readonly templar: Templar,
    private readonly scope: Scope,
    private readonly environment: TemplateEnvironment,
    private readonly shared: SharedState,
    position: SourcePosition | undefined,
  ) {
    this.typing = this.typingAt(position);
  }

  get omit(): string | undefined {
    return this.environment.omit;
  }

  get plugins(): TemplatePlugins {
    return this.environment.plugins;
  }

  resolve(value: Value, whenUndefined?: Fallback): Value {
    if (typeof value !== 'object' || value === null) return value;
    if (value instanceof TemplateString || value instanceof VaultString) {
      this.stringsResolved++;
      if (value instanceof VaultString) return value.toText();
      return whenUndefined ? this.renderOr(value, whenUndefined) : this.renderWhole(value);
    }
    if (!(Array.isArray(value) || value instanceof Map) || templateFree.has(value)) return value;
    const before = this.stringsResolved;
    const resolved = mapContainer(value, (item) => this.resolve(item, whenUndefined));
    if (this.stringsResolved === before) templateFree.add(value);
    return resolved;
  }

  /** Under native typing, a template that needs an undefined variable fails only what uses its value. */
  deferred({ position }: TemplateString, error: unknown): Value | undefined {
    if (this.typingAt(position) !== 'native') return undefined;
    const cause = undefinedFrom(error);
    return new UndefinedItem(cause.reason, cause.suggest, cause.position);
  }

  member(path: readonly string[]): Value | undefined {
    const written = path
      .slice(1)
      .reduce((owner, key) => (isDict(owner) ? owner.get(key) : undefined), this.rawVariable(path[0]!));
    if (written === undefined) return undefined;
    const value = this.resolveVariable(path.join('.'), written);
    const whole = path.slice(1).reduceRight<Value>((inner, key) => new Map([[key, inner]]), value);
    this.environment.onVariable?.(path[0]!, whole);
    return value;
  }

  rawVariable(name: string): Value | undefined {
    const value = this.scope.lookup(name);
    if (value === undefined) return undefined;
    this.fromHost ||= this.scope.isFromHost?.(name) ?? true;
    if (typeof value === 'string' && this.shared.storedTexts.has(value)) this.keepAsText(value);
    this.usedLazyDict ||= value instanceof LazyDict;
    return value;
  }

  variable(name: string): Value | undefined {
    const known = this.resolved?.get(name);
    if (known !== undefined) return known;
    const raw = this.rawVariable(name);
    if (raw === undefined) return raw;
    const volatileBefore = this.volatileCalls;
    const value = typeof raw === 'object' && raw !== null ? this.resolveVariable(name, raw) : raw;
    this.environment.onVariable?.(name, value);
    if (value !== raw && this.volatileCalls === volatileBefore) (this.resolved ??= new Map()).set(name, value);
    return value;
  }

  renderLiteral(source: string, position: SourcePosition | undefined): Value {
    try {
      return this.render(source, position);
    } catch (error) {
      return undefinedFrom(error);
    }
  }

  loadTemplate(name: string, near: string | undefined, dialect: Dialect): LoadedProgram | undefined {
    const { files } = this.templar;
    const file = findIncluded(name, near, files);
    if (file === undefined) return undefined;
    return { file, program: this.shared.programs.files(dialect).get(readTemplate(file, files), { file }) };
  }

  keepAsText(text: string): string {
    if (this.typing === 'literal' || looksLikeData(text)) (this.keptTexts ??= new Set()).add(text);
    return text;
  }

  isKeptText(text: string): boolean {
    // A stored variable may also have been reached through `hostvars`.
    return this.keptTexts?.has(text) === true || (this.usedLazyDict && this.shared.storedTexts.has(text));
  }

  markVolatile(): void {
    this.volatileCalls++;
  }

  markLookup(): void {
    this.fromHost = true;
    this.markVolatile();
  }

  warn(message: string): void {
    this.environment.warn?.(message);
  }

  private render(source: string, position: SourcePosition | undefined): Value {
    const program = this.shared.programs.strings.get(source, position);
    const outer = this.typing;
    this.typing = this.typingAt(position);
    try {
      return renderValue(this, program, source, position);
    } finally {
      this.typing = outer;
    }
  }

  private renderWhole({ source, position }: TemplateString): Value {
    const value = this.render(source, position);
    if (this.environment.typingOf) assertDefined(value);
    return value;
  }

  private typingAt(position: SourcePosition | undefined): Typing {
    return this.environment.typingOf?.(position?.file) ?? 'text';
  }

  private renderOr(template: TemplateString, whenUndefined: Fallback): Value {
    try {
      return this.render(template.source, template.position);
    } catch (error) {
      if (error instanceof UndefinedError || error instanceof UndefinedVariableError)
        return whenUndefined(template, error);
      throw error;
    }
  }

  private resolveVariable(name: string, raw: Value): Value {
    const { inProgress } = this;
    if (inProgress.includes(name)) {
      const chain = [...inProgress.slice(inProgress.indexOf(name)), name].join(' -> ');
      const fix = 'A variable cannot be made of itself: give one of them another name.';
      throw new PyError('RecursionError', `recursive loop detected in template: ${chain}`, fix);
    }
    inProgress.push(name);
    try {
      return this.resolve(raw, (template, error) => this.deferred(template, error) ?? undefinedFrom(error).fail());
    } catch (error) {
      return undefinedFrom(error);
    } finally {
      inProgress.pop();
    }
  }
}
