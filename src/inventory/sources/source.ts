import { dirname } from 'node:path';
import type { SourcePosition } from '../../core/source.js';
import { recordPosition } from '../../values/positions.js';
import type { Dict } from '../../values/value.js';
import { unparsable } from '../errors.js';
import { expandRanges, MAX_HOSTS, parseHostAddress, type HostAddress } from '../host-names.js';
import type { Inventory } from '../inventory.js';

/** One file, script or list of hosts, and the inventory that it is read into. */
export class Source {
  /** What Ansible skips with a warning. It is the error if no source has a host. */
  firstSkipped: Error | undefined;

  constructor(
    readonly inventory: Inventory,
    readonly path: string,
    private readonly directory = dirname(path),
  ) {}

  /** Adds the hosts of a name that may have ranges and a port, and gives their names. */
  addHosts(pattern: string, group: string, variables: Dict | undefined, position: SourcePosition): string[] {
    const address = parseHostAddress(pattern) ?? { host: pattern };
    const names = expandRanges(address.host, position);
    if (names.length === 0) this.skip(`The host range ${pattern} is empty`, position, 'Put the lower number first.');
    for (const host of names) this.addHost({ ...address, host }, group, variables, position);
    return names;
  }

  addHost(
    { host, port }: HostAddress,
    group: string | undefined,
    variables: Dict | undefined,
    position: SourcePosition,
  ): void {
    const { inventory } = this;
    if (!inventory.hasHost(host)) {
      if (inventory.hostCount >= MAX_HOSTS) {
        throw unparsable(`The inventory is past the limit of ${MAX_HOSTS} hosts`, position, 'Split it.');
      }
      inventory.addHost(host, this.firstVariables(port, position), position);
    }
    if (group !== undefined) inventory.addToGroup(host, group);
    if (variables) inventory.addHost(host, variables);
  }

  /** Gives the name that the group has after `force_valid_group_names`. */
  addGroup(written: string, position: SourcePosition): string {
    const name = this.inventory.validGroupName(written);
    this.inventory.addGroup(name, undefined, position);
    return name;
  }

  skip(message: string, position: SourcePosition, fix: string): void {
    this.firstSkipped ??= unparsable(message, position, fix);
    this.inventory.warn(`${message}, and is skipped`, position);
  }

  private firstVariables(port: bigint | undefined, position: SourcePosition): Dict {
    const variables: Dict = new Map();
    if (port) {
      variables.set('ansible_port', port);
      recordPosition(variables, 'ansible_port', position);
    }
    return variables.set('inventory_file', this.path).set('inventory_dir', this.directory);
  }
}
