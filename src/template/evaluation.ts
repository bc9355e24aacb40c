import type { SourcePosition } from '../core/source.js';
import { PyError } from '../values/errors.js';
import { UndefinedError } from '../values/undefined.js';
import { LazyDict, TemplateString, VaultString, type Value } from '../values/value.js';
import { ContainerMemo, mapContainer } from './containers.js';
import { undefinedFrom, UndefinedVariableError } from './errors.js';
import type { TemplatePlugins } from './plugins.js';
import { renderNative, renderValue } from './rendering.js';
import type { LoadedProgram } from './runtime/program.js';
import type { RenderContext } from './runtime/render.js';
import type { SharedState } from './shared-state.js';
import type { Dialect } from './syntax/dialect.js';
import type { Scope, Templar, TemplateEnvironment } from './templar.js';
import { findIncluded, readTemplate } from './template-files.js';
import { looksLikeData } from './text-to-data.js';

type Fallback = (template: TemplateString) => Value;

const templateFree = new ContainerMemo();

/** One call of a Templar. Variables may change between calls, so what is learnt of them lives only this long. */
export class Evaluation implements RenderContext {
  /** Whether anything read so far may hold text from a host. */
  fromHost = false;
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
  ) {}

  get plugins(): TemplatePlugins {
    return this.environment.plugins;
  }

  resolve(value: Value, whenUndefined?: Fallback): Value {
    if (typeof value !== 'object' || value === null) return value;
    if (value instanceof TemplateString || value instanceof VaultString) {
      this.stringsResolved++;
      if (value instanceof VaultString) return value.toText();
      return whenUndefined ? this.renderOr(value, whenUndefined) : this.render(value.source, value.position);
    }
    if (!(Array.isArray(value) || value instanceof Map) || templateFree.has(value)) return value;
    const before = this.stringsResolved;
    const resolved = mapContainer(value, (item) => this.resolve(item, whenUndefined));
    if (this.stringsResolved === before) templateFree.add(value);
    return resolved;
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
    if (looksLikeData(text) || this.environment.typingOf) (this.keptTexts ??= new Set()).add(text);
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
    const typing = this.environment.typingOf?.(position?.file) ?? 'text';
    if (typing === 'text') return renderValue(this, program, source, position);
    return renderNative(this, program, source, position, typing === 'literal');
  }

  private renderOr(template: TemplateString, whenUndefined: Fallback): Value {
    try {
      return this.render(template.source, template.position);
    } catch (error) {
      if (error instanceof UndefinedError || error instanceof UndefinedVariableError) return whenUndefined(template);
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
      return this.resolve(raw);
    } catch (error) {
      return undefinedFrom(error);
    } finally {
      inProgress.pop();
    }
  }
}
