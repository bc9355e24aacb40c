import type { AnsibleConfig } from '../core/ansible-config.js';
import { pyEquals } from '../values/compare.js';
import { mergeDicts } from '../values/merge.js';
import { positionOf, recordPosition } from '../values/positions.js';
import { pyStr } from '../values/text.js';
import { isDict, type Dict, type Value } from '../values/value.js';
import { unparsable } from './errors.js';
import type { InventoryGroup } from './members.js';

type Merging = Pick<AnsibleConfig, 'hashBehaviour'>;

const PRIORITY = 'ansible_group_priority';

/** Sets the variables of `source` on `target`, with their positions. Returns whether a value changed. */
export function assignVariables(target: Dict, source: Dict, { hashBehaviour }: Merging): boolean {
  let changed = false;
  for (const [name, written] of source) {
    const old = target.get(name);
    const value: Value =
      hashBehaviour === 'merge' && isDict(old) && isDict(written) ? mergeDicts(old, written) : written;
    changed ||= old === undefined || !pyEquals(old, value);
    target.set(name, value);
    const position = positionOf(source, name);
    if (position) recordPosition(target, name, position);
  }
  return changed;
}

/** One dict in which each layer overrides those before it. */
export function flattenLayers(layers: readonly Dict[], merging: Merging): Dict {
  const flat: Dict = new Map();
  for (const layer of layers) assignVariables(flat, layer, merging);
  return flat;
}

/** `ansible_group_priority` is no variable: it orders groups of equal depth. */
export function assignGroupVariables(group: InventoryGroup, source: Dict, merging: Merging): boolean {
  const changed = assignVariables(group.variables, source, merging);
  const priority = group.variables.get(PRIORITY);
  if (priority === undefined) return changed;
  group.variables.delete(PRIORITY);
  group.priority = Math.trunc(Number(pyStr(priority)));
  if (!Number.isNaN(group.priority)) return true;
  throw unparsable(`${PRIORITY} of ${group.name} is no number`, positionOf(source, PRIORITY), 'Write a whole number.');
}
