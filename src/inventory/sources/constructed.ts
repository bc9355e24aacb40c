// The `constructed` inventory plugin: variables and groups made from what earlier sources say of each host.
import { readFileBytes } from '../../core/text-file.js';
import type { SourcePosition } from '../../core/source.js';
import { withPythonPlugins } from '../../python/template-plugins.js';
import { builtinPlugins } from '../../template/builtin-plugins.js';
import { createTemplar } from '../../template/create-templar.js';
import { TemplateError } from '../../template/errors.js';
import type { ControllerFiles, Templar, TemplateEnvironment } from '../../template/templar.js';
import { parseBoolean } from '../../values/boolean.js';
import { isTruthy } from '../../values/compare.js';
import { positionOf } from '../../values/positions.js';
import { pyRepr, pyStr, typeName } from '../../values/text.js';
import { isDict, TemplateString, type Dict, type Value } from '../../values/value.js';
import { flattenLayers } from '../assign.js';
import { unparsable } from '../errors.js';
import { safeGroupName } from '../members.js';
import type { Source } from './source.js';

const NO_FILES: ControllerFiles = { searchPath: [], find: () => undefined, read: readFileBytes };

export function construct(settings: Dict, source: Source): void {
  const construction = new Construction(settings, source);
  const { inventory } = source;
  // Read ahead of the changes, each of which makes the inventory derive its lists anew.
  const hosts = inventory.hostNames().map((host) => [host, construction.layersOf(host)] as const);
  for (const [host, layers] of hosts) construction.apply(host, layers);
}

class Construction {
  private readonly environment: TemplateEnvironment;
  private readonly isStrict: boolean;

  constructor(
    private readonly settings: Dict,
    private readonly source: Source,
  ) {
    const { filters, tests } = withPythonPlugins(builtinPlugins(), source.inventory.python);
    this.environment = { plugins: { filters, tests, lookups: new Map() } };
    this.isStrict = this.flag(settings, 'strict', false);
  }

  layersOf(host: string): readonly Dict[] {
    const { inventory } = this.source;
    const { cachedFacts, extraVariables } = inventory.options;
    const names = new Map<Value, Value>([
      ['inventory_hostname', host],
      ['inventory_hostname_short', /^[\d.]+$|:/.test(host) ? host : host.split('.')[0]!],
      ['group_names', [...inventory.groupsOf(host)]],
    ]);
    const written = this.flag(this.settings, 'use_vars_plugins', false)
      ? inventory.variableLayers(host)
      : inventory.sourceLayers(host);
    const extra = this.flag(this.settings, 'use_extra_vars', false) ? extraVariables : undefined;
    return [...written, names, cachedFacts?.(host), extra].filter((layer) => layer !== undefined);
  }

  apply(host: string, layers: readonly Dict[]): void {
    const { inventory } = this.source;
    const variables = flattenLayers(layers, inventory.options.config);
    const templarOf = (all: Dict): Templar =>
      createTemplar(
        { lookup: (name) => all.get(name), names: () => Array.from(all.keys(), pyStr) },
        NO_FILES,
        this.environment,
      );

    const composed: Dict = new Map();
    for (const [name, expression, position] of this.entries('compose')) {
      const value = this.evaluate(
        templarOf(variables),
        `{{ ${pyStr(expression)} }}`,
        position,
        `set ${name} for host ${host}`,
      );
      if (value !== undefined) composed.set(name, value);
    }
    inventory.addHost(host, composed);

    const templar = templarOf(flattenLayers([variables, composed], inventory.options.config));
    for (const [name, condition, position] of this.entries('groups')) {
      const test = `{% if ${pyStr(condition)} %}yes{% else %}no{% endif %}`;
      if (this.evaluate(templar, test, position, `add host ${host} to group ${name}`) === 'yes')
        this.join(host, name, position);
    }
    const keyed = this.settings.get('keyed_groups') ?? [];
    if (!Array.isArray(keyed) || !keyed.every(isDict)) {
      throw this.invalid(this.settings, 'keyed_groups', 'a list of mappings', 'Start each entry with "- key: ".');
    }
    for (const entry of keyed) this.applyKeyed(host, entry, templar);
  }

  private applyKeyed(host: string, entry: Dict, templar: Templar): void {
    const position = this.positionOf(entry, 'key');
    const what = `generate group for host ${host} from ${pyStr(entry.get('key') ?? null)} entry`;
    const found = this.evaluate(templar, `{{ ${pyStr(entry.get('key') ?? null)} }}`, position, what);
    if (found === undefined) return;
    const key = found === '' || found === null ? (entry.get('default_value') ?? found) : found;
    if (!isTruthy(key)) {
      if (!this.isStrict || Array.isArray(key) || isDict(key)) return;
      throw unparsable(`Could not ${what}: the key is empty`, position, 'Give it a value, or turn strict off.');
    }
    const written = entry.get('parent_group') ?? null;
    const parent = written instanceof TemplateString ? this.evaluate(templar, written.source, position, what) : written;
    if (parent === undefined) return;
    const [prefix, separator] = [pyStr(entry.get('prefix') ?? ''), pyStr(entry.get('separator') ?? '_')];
    const lead = prefix === '' && !this.flag(this.settings, 'leading_separator', true) ? '' : prefix + separator;
    for (const name of this.namesFrom(key, entry, separator)) {
      const group = this.join(host, lead + name, position);
      if (isTruthy(parent)) this.source.inventory.addChild(safeGroupName(pyStr(parent)), group, position);
    }
  }

  private namesFrom(key: Value, entry: Dict, separator: string): string[] {
    const fallback = entry.get('default_value') ?? undefined;
    if (fallback !== undefined && entry.has('trailing_separator')) {
      throw this.invalid(entry, 'trailing_separator', 'left out beside default_value', 'Remove one of the two.');
    }
    const filled = (value: Value): string => pyStr(value === '' ? (fallback ?? '') : value);
    if (typeof key === 'string') return [key];
    if (Array.isArray(key)) return key.map(filled);
    if (!isDict(key)) {
      const found = `text, a list or a mapping, not the ${typeName(key)} ${pyRepr(key)}`;
      throw this.invalid(entry, 'key', found, 'Add "| string" to it.');
    }
    const trails = this.flag(entry, 'trailing_separator', true);
    return Array.from(key, ([name, value]) => pyStr(name) + (value === '' && !trails ? '' : separator + filled(value)));
  }

  private join(host: string, written: string, position: SourcePosition): string {
    const group = this.source.addGroup(safeGroupName(written), position);
    this.source.inventory.addToGroup(host, group);
    return group;
  }

  /** Undefined if it fails, unless the file is strict. */
  private evaluate(templar: Templar, template: string, position: SourcePosition, what: string): Value | undefined {
    try {
      return templar.resolve(new TemplateString(template, position));
    } catch (error) {
      if (!(error instanceof TemplateError)) throw error;
      if (this.isStrict) throw unparsable(`Could not ${what}: ${error.message}`, position, error.fix);
      // Leaving a host out of a group for want of a program is not what the file's author meant.
      if (/^template-plugin/.test(error.code))
        this.source.inventory.warn(`This entry is passed over: ${error.message}`, position);
      return undefined;
    }
  }

  private entries(section: string): [name: string, value: Value, position: SourcePosition][] {
    const dict = this.settings.get(section) ?? new Map<Value, Value>();
    if (!isDict(dict)) throw this.invalid(this.settings, section, 'a mapping', 'Write "name: expression" lines.');
    return Array.from(dict, ([name, value]) => [pyStr(name), value, this.positionOf(dict, name)]);
  }

  private flag(dict: Dict, key: string, fallback: boolean): boolean {
    const flag = parseBoolean(dict.get(key) ?? fallback);
    if (flag === undefined) throw this.invalid(dict, key, 'a boolean', 'Write true or false.');
    return flag;
  }

  private invalid(dict: Dict, key: string, expected: string, fix: string): Error {
    return unparsable(`${key} must be ${expected}`, this.positionOf(dict, key), fix);
  }

  private positionOf(dict: Dict, key: Value): SourcePosition {
    return positionOf(dict, key) ?? { file: this.source.path };
  }
}
