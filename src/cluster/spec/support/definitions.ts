import { formatPosition } from '../../../core/source.js';
import type { Inventory } from '../../../inventory/inventory.js';
import { positionOf } from '../../../values/positions.js';
import { isDict, TemplateString, type Dict, type Value } from '../../../values/value.js';
import { BASTION, LOGIN_VARIABLES, SSH_ARGUMENTS } from '../bastion.js';

/** One place where the user has set a variable. */
export interface Definition {
  readonly name: string;
  /** `file:line`; null for `-e NAME=VALUE`. */
  readonly source: string | null;
  /** The words in its templates, among them every variable that it refers to. */
  readonly mentions: ReadonlySet<string>;
  /** The cluster's hosts, and its bastion, on which it is the one that counts. */
  readonly hosts: string[];
  /** One that takes its place on some host. */
  overriddenBy?: Definition;
}

const SET_BY_THE_LOADER: readonly Value[] = ['inventory_file', 'inventory_dir'];

function wordsInTemplates(value: Value): string[] {
  if (isDict(value)) return [...value].flat().flatMap(wordsInTemplates);
  if (Array.isArray(value)) return value.flatMap(wordsInTemplates);
  if (!(value instanceof TemplateString)) return [];
  const code = value.source.split(/\{[{%]/).slice(1);
  return code.flatMap((part) => part.split(/[}%]\}/)[0]!.match(/\w+/g) ?? []);
}

function definitionsIn(layer: Dict): Definition[] {
  return [...layer].flatMap(([name, value]) => {
    if (typeof name !== 'string' || SET_BY_THE_LOADER.includes(name)) return [];
    const position = positionOf(layer, name);
    const source = position ? formatPosition(position) : null;
    return { name, source, mentions: new Set(wordsInTemplates(value)), hosts: [] };
  });
}

/** Everything that the inventory and `-e` set, without evaluating any of it. */
export function listDefinitions(inventory: Inventory, extra: Dict, hostNames: readonly string[]): Definition[] {
  const layers = [
    ...inventory.groupNames().flatMap((group) => inventory.layersOfGroup(group)),
    ...inventory.hostNames().flatMap((host) => inventory.hostLayers(host)),
    extra,
  ];
  const byLayer = new Map(layers.map((layer) => [layer, definitionsIn(layer)]));
  const bastions = inventory.hasHost(BASTION) && !hostNames.includes(BASTION) ? [BASTION] : [];
  const isRead = (name: string, host: string): boolean =>
    !bastions.includes(host) || Object.values(LOGIN_VARIABLES).flat().includes(name);
  for (const host of [...hostNames, ...bastions]) {
    const winners = new Map<string, Definition>();
    for (const layer of [...inventory.variableLayers(host), extra].reverse()) {
      for (const definition of byLayer.get(layer) ?? []) {
        if (!isRead(definition.name, host)) continue;
        const winner = winners.get(definition.name);
        if (winner) definition.overriddenBy = winner;
        else winners.set(definition.name, definition);
      }
    }
    for (const winner of winners.values()) winner.hosts.push(host);
  }
  const isRouteOfOurs = ({ name, source }: Definition): boolean =>
    inventory.hasHost(BASTION) && name === SSH_ARGUMENTS && source === null;
  return [...byLayer].flatMap(([layer, own]) => own.filter((each) => layer === extra || !isRouteOfOurs(each)));
}
