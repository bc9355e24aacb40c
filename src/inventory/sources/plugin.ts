import { positionOf } from '../../values/positions.js';
import { isTruthy } from '../../values/compare.js';
import { PyError } from '../../values/errors.js';
import { dumpJson } from '../../values/json.js';
import { pyStr } from '../../values/text.js';
import { isDict, type Dict } from '../../values/value.js';
import { unparsable } from '../errors.js';
import type { Source } from './source.js';

type Group = [name: string, variables: Dict, hosts: string[], children: string[]];

/** A group may be called `plugin` too. */
export function namesPlugin(data: Dict): boolean {
  const plugin = data.get('plugin') ?? null;
  return isTruthy(plugin) && !isDict(plugin);
}

/** Reads a file that names an inventory plugin. */
export async function readPluginInventory(settings: Dict, source: Source): Promise<void> {
  const { inventory, path } = source;
  const name = pyStr(settings.get('plugin')!);
  if (/^(ansible\.(builtin|legacy)\.)?constructed$/.test(name)) {
    return (await import('./constructed.js')).construct(settings, source);
  }
  const position = positionOf(settings, 'plugin') ?? { file: path };
  let listing: [hosts: Map<string, Dict>, groups: Group[]];
  try {
    const extraVariables = dumpJson(inventory.options.extraVariables ?? new Map());
    listing = inventory.python.call('read_inventory', [path, extraVariables]) as typeof listing;
  } catch (error) {
    if (!(error instanceof PyError)) throw error;
    const collection = /unknown plugin/.test(error.message) && /^(\w+\.\w+)\./.exec(name)?.[1];
    const fix = collection
      ? `Install its collection: tsprov galaxy collection install ${collection}`
      : "Check the plugin's name, its settings and its Python packages.";
    throw unparsable(`The inventory plugin ${name} failed: ${error.message}`, position, error.fix ?? fix);
  }

  const [hosts, groups] = listing;
  for (const [host, variables] of hosts) {
    for (const key of ['inventory_file', 'inventory_dir']) variables.delete(key);
    source.addHost({ host }, undefined, variables, position);
  }
  for (const [group, variables, members, children] of groups) {
    inventory.addGroup(group, variables, position);
    for (const host of members) inventory.addToGroup(host, group);
    for (const child of children) inventory.addChild(group, child, position);
  }
}
