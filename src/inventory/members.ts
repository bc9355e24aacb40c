import type { SourcePosition } from '../core/source.js';
import type { Dict } from '../values/value.js';

/** The text after `#` on a host's line of an INI inventory. */
export interface HostComment {
  readonly text: string;
  readonly position: SourcePosition;
}

export interface InventoryHost {
  readonly name: string;
  /** Where it was first named. */
  readonly position: SourcePosition | undefined;
  /** Those of the inventory source, without host_vars. */
  readonly variables: Dict;
  /** The groups that list it directly. */
  readonly groups: Set<InventoryGroup>;
  readonly comments: HostComment[];
}

export interface InventoryGroup {
  readonly name: string;
  /** Where it was first named. */
  readonly position: SourcePosition | undefined;
  /** Those of the inventory source, without group_vars. */
  readonly variables: Dict;
  readonly hosts: Set<InventoryHost>;
  readonly children: Set<InventoryGroup>;
  readonly parents: Set<InventoryGroup>;
  /** `ansible_group_priority`. */
  priority: number;
}

export function newHost(name: string, position: SourcePosition | undefined): InventoryHost {
  return { name, position, variables: new Map(), groups: new Set(), comments: [] };
}

export function newGroup(name: string, position: SourcePosition | undefined): InventoryGroup {
  const relations = { hosts: new Set<InventoryHost>(), children: new Set<InventoryGroup>() };
  return { name, position, variables: new Map(), ...relations, parents: new Set(), priority: 1 };
}

/** The given groups and all below or above them, nearest first. */
export function reachable(start: Iterable<InventoryGroup>, direction: 'children' | 'parents'): Set<InventoryGroup> {
  const found = new Set(start);
  for (const group of found) for (const next of group[direction]) found.add(next);
  return found;
}

/** The given groups and all above them except `all`, weakest first: by depth, then priority, then name. */
export function byPrecedence(groups: Iterable<InventoryGroup>): InventoryGroup[] {
  const depths = new Map<InventoryGroup, number>();
  const depth = (group: InventoryGroup): number => {
    const longestPath = depths.get(group) ?? Math.max(-1, ...Array.from(group.parents, depth)) + 1;
    depths.set(group, longestPath);
    return longestPath;
  };
  return [...reachable(groups, 'parents')]
    .filter(({ name }) => name !== 'all')
    .sort((a, b) => depth(a) - depth(b) || a.priority - b.priority || compareNames(a.name, b.name));
}

export function compareNames(left: string, right: string): number {
  return left < right ? -1 : Number(left > right);
}

export function safeGroupName(name: string): string {
  return name.replace(/^\d|[^\p{L}\p{N}_]/gu, '_');
}
