import type { SourcePosition } from '../../core/source.js';
import { createTemplar } from '../../template/create-templar.js';
import type { Scope, Templar } from '../../template/templar.js';
import { mergeDicts } from '../../values/merge.js';
import { positionOf } from '../../values/positions.js';
import { pyRepr } from '../../values/text.js';
import { isDict, LazyDict, type Value } from '../../values/value.js';
import { TaskFiles } from './files.js';
import type { HostStore } from './host-store.js';
import { ladder } from './ladder.js';
import { CONTROLLER_PYTHON, MAGIC_VARIABLES } from './magic.js';
import type { Layer, Viewpoint } from './viewpoint.js';

const VIEWS = new Set(['hostvars', 'vars', 'ansible_facts', 'ansible_delegated_vars']);

/** Looks a name up through the layers. Nothing is merged or copied, so a scope costs the same for any inventory. */
export class VariableScope implements Scope {
  readonly templar: Templar;
  private readonly layers: readonly Layer[];

  constructor(
    readonly viewpoint: Viewpoint,
    layers?: readonly Layer[],
  ) {
    this.layers = layers ?? ladder(viewpoint, (some) => new VariableScope(viewpoint, some).templar);
    this.templar = createTemplar(this, new TaskFiles(viewpoint), viewpoint.run.templates);
  }

  /** The same scope with one more layer on top. */
  with(layer: Layer): VariableScope {
    const locals = [...(this.viewpoint.locals ?? []), layer];
    return new VariableScope({ ...this.viewpoint, locals }, [...this.layers, layer]);
  }

  delegatedTo(delegate: string): VariableScope {
    return new VariableScope({ ...this.viewpoint, delegate }, this.layers);
  }

  storing(): VariableScope {
    return new VariableScope({ ...this.viewpoint, isStoring: true }, this.layers);
  }

  /** The variables by which a delegate is reached. */
  ofDelegate(host: string): VariableScope {
    return new VariableScope({ ...this.viewpoint, host, delegate: undefined, delegatedFrom: this.viewpoint.host });
  }

  lookup(name: string): Value | undefined {
    const magic = this.magic(name);
    if (magic !== undefined) return magic;
    const written = this.written(name);
    return written === undefined ? this.implied(name) : written;
  }

  /** What the user or a task has set, without the engine's own variables. */
  written(name: string): Value | undefined {
    const value = this.winner(name)?.values.get(name);
    if (!isDict(value) || this.viewpoint.run.config.hashBehaviour !== 'merge') return value;
    const all = this.layers.flatMap(({ values }): Value[] => (values.has(name) ? [values.get(name)!] : []));
    return all.reduce((low, high) => (isDict(low) && isDict(high) ? mergeDicts(low, high, { recursive: true }) : high));
  }

  names(): Iterable<string> {
    const names = new Set<string>();
    for (const { values } of this.layers)
      for (const name of values.keys()) if (typeof name === 'string') names.add(name);
    const magic = [...MAGIC_VARIABLES.keys(), ...Object.keys(this.viewpoint.play?.magic ?? {}), 'hostvars'];
    for (const name of magic) if (this.magic(name) !== undefined) names.add(name);
    return names;
  }

  isFromHost(name: string): boolean {
    return VIEWS.has(name) || (this.winner(name)?.isFromHost?.(name) ?? false);
  }

  origin(name: string): SourcePosition | undefined {
    const layer = this.winner(name);
    return layer && positionOf(layer.values, name);
  }

  private winner(name: string): Layer | undefined {
    // The hottest loop of the engine, in which `findLast` and its closure show.
    const { layers } = this;
    for (let index = layers.length - 1; index >= 0; index--) if (layers[index]!.values.has(name)) return layers[index];
    return undefined;
  }

  private magic(name: string): Value | undefined {
    const { viewpoint } = this;
    const ofPlay = viewpoint.play?.magic;
    if (ofPlay && Object.hasOwn(ofPlay, name)) return ofPlay[name]!();
    if (name === 'hostvars') return new AllHostVariables(viewpoint, viewpoint.isStoring ? this.templar : undefined);
    if (name === 'vars') return new ScopeView(this);
    return MAGIC_VARIABLES.get(name)?.(viewpoint);
  }

  /** A task sees how it connects, to its delegate if it has one, even where no variable says so. */
  private implied(name: string): Value | undefined {
    const { context, host, delegate, run } = this.viewpoint;
    if (host === undefined) return undefined;
    if (name === 'ansible_python_interpreter') return run.inventory.isImplicit(host) ? CONTROLLER_PYTHON : undefined;
    if (!context) return undefined;
    if (name === 'environment') return [...context.environment];
    if (name === 'ansible_delegated_vars')
      return delegate && new Map([[delegate, new ScopeView(this.ofDelegate(delegate))]]);
    const [, setting] = /^ansible_(?:ssh_)?(host|connection|user|port)$/.exec(name) ?? [];
    if (setting === undefined) return undefined;
    const target = delegate === undefined ? this : this.ofDelegate(delegate);
    const written = target.written(`ansible_${setting}`) ?? target.written(`ansible_ssh_${setting}`);
    if (written !== undefined) return target === this ? written : target.templar.resolve(written);
    const { keywords } = context;
    if (setting === 'host') return delegate ?? host;
    if (setting === 'connection') return keywords.get('connection') ?? run.config.transport;
    if (setting === 'user') return keywords.get('remote_user') ?? run.config.remoteUser;
    return keywords.get('port') ?? (run.config.remotePort && BigInt(run.config.remotePort));
  }
}

/** One scope's variables as a mapping. */
class ScopeView extends LazyDict {
  readonly typeName = 'dict';

  constructor(
    private readonly scope: VariableScope,
    private readonly fallback?: Templar,
  ) {
    super();
  }

  fallingBackOn(templar: Templar | undefined): ScopeView {
    return templar ? new ScopeView(this.scope, templar) : this;
  }

  get(name: Value): Value | undefined {
    const value = this.written(name);
    if (value === undefined) return undefined;
    const resolved = this.scope.templar.resolvePartly(value, this.fallback);
    this.scope.viewpoint.run.onVariable?.(name as string, resolved);
    return resolved;
  }

  override has(name: Value): boolean {
    return this.written(name) !== undefined;
  }

  keys(): Iterable<Value> {
    return [...this.scope.names()].filter((name) => name !== 'hostvars');
  }

  toText(): string {
    return pyRepr(new Map(Array.from(this.keys(), (name) => [name, this.get(name) ?? null])));
  }

  private written(name: Value): Value | undefined {
    return typeof name === 'string' && name !== 'vars' ? this.scope.lookup(name) : undefined;
  }
}

interface HostViews extends Pick<Viewpoint, 'options' | 'playbookDir'> {
  readonly revision: number;
  readonly byHost: Map<Value, ScopeView>;
}

// A view reads the store's live records, so only a change of the inventory outdates it.
const hostViews = new WeakMap<HostStore, HostViews>();

function viewsFrom({ run: { inventory }, store, options, playbookDir }: Viewpoint): Map<Value, ScopeView> {
  let views = hostViews.get(store);
  if (views?.revision !== inventory.revision || views.options !== options || views.playbookDir !== playbookDir) {
    views = { revision: inventory.revision, options, playbookDir, byHost: new Map() };
    hostViews.set(store, views);
  }
  return views.byHost;
}

/** `hostvars`: each host outside any play, so without role defaults and play variables. */
class AllHostVariables extends LazyDict {
  readonly typeName = 'HostVars';

  constructor(
    private readonly viewpoint: Viewpoint,
    private readonly fallback: Templar | undefined,
  ) {
    super();
  }

  get(host: Value): Value | undefined {
    const views = viewsFrom(this.viewpoint);
    const known = views.get(host);
    if (known || !this.has(host)) return known?.fallingBackOn(this.fallback);
    const { run, store, options, playbookDir } = this.viewpoint;
    const view = new ScopeView(new VariableScope({ run, store, options, playbookDir, host: host as string }));
    views.set(host, view);
    return view.fallingBackOn(this.fallback);
  }

  override has(host: Value): boolean {
    return typeof host === 'string' && this.viewpoint.run.inventory.host(host) !== undefined;
  }

  keys(): Iterable<Value> {
    return this.viewpoint.run.inventory.hostNames();
  }

  toText(): string {
    return pyRepr(new Map(Array.from(this.keys(), (host) => [host, this.get(host)!])));
  }
}
