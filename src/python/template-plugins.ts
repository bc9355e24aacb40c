import { sideEffect } from '../template/effects.js';
import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { folderEntries, isFile } from '../core/local-paths.js';
import { undefinedFrom } from '../template/errors.js';
import type { Keywords, Lookup, Plugin, PluginContext, PluginTable, TemplatePlugins } from '../template/plugins.js';
import type { Templar } from '../template/templar.js';
import { isTruthy } from '../values/compare.js';
import { PyError } from '../values/errors.js';
import { pyStr, typeName } from '../values/text.js';
import { LazyDict, type Dict, type Value } from '../values/value.js';
import { INSTALL_CORE, type PluginHost } from './plugin-host.js';

type Kind = 'filter' | 'test' | 'lookup';

export function pluginFilesIn(folder: string): string[] {
  return folderEntries(folder).filter((path) => /(?<!__)\.py$/.test(path) && isFile(path));
}

/** The native plugins, with the user's Python ones beside them. */
export function withPythonPlugins(native: TemplatePlugins, host: PluginHost): TemplatePlugins {
  const jinjaPlugin = <Result>(kind: Kind, name: string, convert: (result: Value) => Result): Plugin<Result> => ({
    acceptsUndefined: true,
    apply(input, args, keywords, context) {
      context.markLookup?.();
      return convert(
        sideEffect(() => host.call('apply', [kind, name, [input, ...args], ...callContext(keywords, context)])),
      );
    },
  });
  const lookup = (name: string): Lookup => ({
    hasSideEffects: true,
    run(terms, keywords, context) {
      const searchPath = [...context.templar.files.searchPath];
      const results = host.call('look_up', [name, [...terms], ...callContext(keywords, context), searchPath]);
      if (results === null || Array.isArray(results)) return [...(results ?? [])];
      throw new PyError('TypeError', `a lookup must return a list, not a ${typeName(results)}`);
    },
  });
  return {
    filters: new MixedTable('filter', native.filters, host, (name) => jinjaPlugin('filter', name, (result) => result)),
    tests: new MixedTable('test', native.tests, host, (name) => jinjaPlugin('test', name, isTruthy)),
    lookups: new MixedTable('lookup', native.lookups, host, lookup),
  };
}

function callContext(keywords: Keywords, { templar }: PluginContext): [Dict, LazyDict] {
  return [new Map(keywords), new Variables(templar)];
}

/** Each is evaluated here, when the plugin reads it. */
class Variables extends LazyDict {
  readonly typeName = 'dict';

  constructor(private readonly templar: Templar) {
    super();
  }

  get(name: Value): Value | undefined {
    try {
      return this.templar.variable(pyStr(name));
    } catch (error) {
      return undefinedFrom(error);
    }
  }

  keys(): Iterable<Value> {
    return this.templar.variableNames();
  }

  toText(): string {
    return 'variables';
  }
}

/** Python is asked only for a name that is not native, or that a file of the project's own may define anew. */
class MixedTable<P> extends Map<string, P> implements PluginTable<P> {
  private readonly known = new Map<string, P | undefined>();
  private readonly wordsByFile = new Map<string, ReadonlySet<string>>();
  private foldersSeen = -1;

  constructor(
    private readonly kind: Kind,
    native: ReadonlyMap<string, P>,
    private readonly host: PluginHost,
    private readonly inPython: (name: string) => P,
  ) {
    super(native);
  }

  override get(name: string): P | undefined {
    if (this.foldersSeen !== this.host.folders.size) this.readFolders();
    if (!this.known.has(name)) this.known.set(name, this.find(name));
    return this.known.get(name);
  }

  adviceFor(name: string): string | undefined {
    const collection = /^(?!ansible\.(?:builtin|legacy)\.)(\w+\.\w+)\./.exec(name)?.[1];
    const core = this.host.core();
    const install = collection && `If its collection is missing, run: tsprov galaxy collection install ${collection}`;
    if ('folder' in core) return install;
    return `A ${this.kind} that is written in Python needs ansible-core, but ${core.problem}. ${INSTALL_CORE} ${install ?? ''}`.trim();
  }

  private find(name: string): P | undefined {
    const short = name.replace(/^ansible\.(builtin|legacy)\./, '');
    const native = super.get(name) ?? super.get(short);
    const mayBeOwn =
      !name.startsWith('ansible.builtin.') && [...this.wordsByFile.values()].some((all) => all.has(short));
    if ((native && !mayBeOwn) || 'problem' in this.host.core()) return native;
    const owner = this.host.call('find', [this.kind, name]);
    return owner === 'other' || (owner === 'core' && !native) ? this.inPython(name) : native;
  }

  private readFolders(): void {
    const { kind, host } = this;
    const added = [...host.folders]
      .slice(Math.max(this.foldersSeen, 0))
      .map((folder) => join(folder, `${kind}_plugins`));
    const configured = this.foldersSeen < 0 ? host.config[`${kind}Plugins`] : [];
    this.foldersSeen = host.folders.size;
    this.known.clear();
    for (const file of [...configured, ...added].flatMap(pluginFilesIn)) {
      const words = kind === 'lookup' ? [basename(file, '.py')] : readFileSync(file, 'utf8').match(/\w+/g);
      this.wordsByFile.set(file, new Set(words));
    }
  }
}
