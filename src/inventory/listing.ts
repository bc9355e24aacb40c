import { InputError } from '../core/errors.js';
import { nearestName } from '../core/nearest.js';
import { toDict } from '../values/plain.js';
import { pyStr } from '../values/text.js';
import type { Dict, Value } from '../values/value.js';
import { flattenLayers } from './assign.js';
import type { Inventory } from './inventory.js';
import { compareNames, type InventoryGroup } from './members.js';

export interface ListingOptions {
  /** Keeps variables on the groups where they were written, instead of showing each host's result. */
  readonly export?: boolean | undefined;
  readonly limit?: string | undefined;
  readonly playbookDir?: string | undefined;
  readonly extraVariables?: Dict | undefined;
}

const HIDDEN_VARIABLES = ['inventory_file', 'inventory_dir'];

/** An inventory in the shapes that `ansible-inventory` prints. No template is evaluated. */
export class InventoryListing {
  constructor(
    private readonly inventory: Inventory,
    private readonly options: ListingOptions = {},
  ) {}

  /** `--host` */
  hostVariables(name: string): Dict {
    const { playbookDir, extraVariables = new Map() } = this.options;
    return this.flatten(
      this.options.export
        ? this.inventory.hostLayers(name, playbookDir)
        : [...this.inventory.variableLayers(name, playbookDir), extraVariables],
    );
  }

  /** `--list`: as an inventory script would answer. */
  scriptFormat(): Dict {
    const listing: Dict = new Map();
    for (const name of this.inventory.groupNames()) {
      const group = this.group(name);
      const entry = sections({
        hosts: this.listedHosts(group),
        children: Array.from(group.children, (child) => child.name),
        vars: this.exportedVariables(group),
      });
      if (entry.size > 0) listing.set(name, entry);
    }
    const hosts = this.inventory.hostsOf('all').filter((name) => this.isSelected(name));
    const hostvars = hosts.map((name) => [name, this.hostVariables(name)] as const).filter(([, { size }]) => size > 0);
    return listing.set('_meta', toDict({ hostvars: new Map(hostvars) }));
  }

  /** `--list --yaml`: as a YAML inventory. A host or group is spelt out only where it first appears. */
  yamlFormat(): Dict {
    const seenHosts = new Set<string>();
    const seenGroups = new Set<InventoryGroup>();
    const describe = (group: InventoryGroup): Dict => {
      const children: Dict = new Map();
      for (const child of group.children) {
        const isRepeated = seenGroups.has(child);
        seenGroups.add(child);
        const entry = isRepeated ? new Map() : describe(child);
        if (isRepeated || entry.size > 0) children.set(child.name, entry);
      }
      const hosts: Dict = new Map();
      for (const name of this.listedHosts(group)) {
        hosts.set(name, seenHosts.has(name) ? new Map() : this.hostVariables(name));
        seenHosts.add(name);
      }
      return sections({ children, hosts, vars: this.exportedVariables(group) });
    };
    return sections({ all: describe(this.group('all')) });
  }

  /** `--graph` */
  graph(groupName: string, withVariables: boolean): string[] {
    const variableLines = (variables: () => Dict): string[] =>
      Array.from(withVariables ? variables() : [], ([name, value]) => [pyStr(name), pyStr(value)] as const)
        .sort(([left], [right]) => compareNames(left, right))
        .map(([name, value]) => `{${name} = ${value}}`);
    const draw = (group: InventoryGroup, depth: number): string[] => [
      branch(`@${group.name}:`, depth),
      ...[...group.children].flatMap((child) => draw(child, depth + 1)),
      ...ownHosts(group).flatMap((name) => [
        branch(name, depth + 1),
        ...variableLines(() => this.hostVariables(name)).map((line) => branch(line, depth + 2)),
      ]),
      ...variableLines(() => this.groupVariables(group)).map((line) => branch(line, depth + 1)),
    ];
    return draw(this.group(groupName), 0);
  }

  private group(name: string): InventoryGroup {
    const group = this.inventory.group(name);
    if (group) return group;
    const nearest = nearestName(name, this.inventory.groupNames());
    throw new InputError(`There is no group ${name}`, { fix: nearest ? `Did you mean ${nearest}?` : 'Name a group.' });
  }

  private listedHosts(group: InventoryGroup): string[] {
    return ownHosts(group).filter((name) => this.isSelected(name));
  }

  private isSelected(hostName: string): boolean {
    return !this.options.limit || this.inventory.matchLimit(this.options.limit).has(hostName);
  }

  private exportedVariables(group: InventoryGroup): Dict {
    return this.options.export ? this.groupVariables(group) : new Map();
  }

  private groupVariables({ name, priority }: InventoryGroup): Dict {
    const variables = this.flatten(this.inventory.layersOfGroup(name, this.options.playbookDir));
    return priority === 1 ? variables : variables.set('ansible_group_priority', BigInt(priority));
  }

  private flatten(layers: readonly Dict[]): Dict {
    const variables = flattenLayers(layers, this.inventory.options.config);
    for (const name of HIDDEN_VARIABLES) variables.delete(name);
    return variables;
  }
}

/** Those written directly under `all` are shown in their other groups, or in `ungrouped`. */
function ownHosts(group: InventoryGroup): string[] {
  return group.name === 'all' ? [] : Array.from(group.hosts, ({ name }) => name);
}

/** The given sections, without the empty ones. */
function sections(contents: Readonly<Record<string, Dict | Value[]>>): Dict {
  return new Map(Object.entries(contents).filter(([, each]) => (Array.isArray(each) ? each.length : each.size) > 0));
}

function branch(text: string, depth: number): string {
  return depth === 0 ? text : `${'  |'.repeat(depth)}--${text}`;
}
