import type { AnsibleConfig, WarningEvent } from '../core/ansible-config.js';
import { InputError } from '../core/errors.js';
import type { ActivitySink } from '../core/events.js';
import type { SourcePosition } from '../core/source.js';
import { PluginHost } from '../python/plugin-host.js';
import { onDuplicateKey } from '../values/document.js';
import type { Dict } from '../values/value.js';
import type { VaultSecrets } from '../values/vault-secrets.js';
import { assignGroupVariables, assignVariables } from './assign.js';
import { byPrecedence, newGroup, newHost, reachable, safeGroupName } from './members.js';
import type { HostComment, InventoryGroup, InventoryHost } from './members.js';
import { matchHosts, readLimit, splitPattern } from './patterns.js';
import { VariableFolders } from './variable-folders.js';

/** An inventory that a program has made, in the shape of a YAML one. */
export interface InlineInventory {
  readonly json: string;
  /** Stands in for the folder of an inventory file. */
  readonly directory: string | undefined;
}

export interface InventoryOptions {
  readonly inline?: InlineInventory | undefined;
  readonly config: AnsibleConfig;
  readonly vault: VaultSecrets;
  /** For inventory plugins: `-e`, the fact cache, and the folders of the playbooks, which may hold plugins. */
  readonly extraVariables?: Dict | undefined;
  readonly cachedFacts?: ((host: string) => Dict | undefined) | undefined;
  readonly playbookFolders?: readonly string[] | undefined;
  /** Receives each warning once, as it arises. */
  readonly emit?: ActivitySink | undefined;
}

const LOCALHOST_NAMES = ['localhost', '127.0.0.1', '::1'];

/**
 * Hosts, groups and their variables. Lists and layers that it returns are shared: do not change them.
 */
export class Inventory {
  /** `ansible_inventory_sources`. */
  readonly sources: string[] = [];
  /** The folders that may hold group_vars and host_vars, one for each source on disk. */
  readonly directories: string[] = [];
  readonly warnings: WarningEvent[] = [];
  readonly variableFolders: VariableFolders;
  /** Reads the sources that name a plugin, and then serves the run's templates. */
  readonly python: PluginHost;

  private readonly hosts = new Map<string, InventoryHost>();
  private readonly groups = new Map<string, InventoryGroup>();
  private readonly cache = new Map<string, unknown>();
  private readonly warned = new Set<string>();
  private implicitLocalhost: InventoryHost | undefined;
  private changes = 0;
  private reconciledAt = 0;

  constructor(readonly options: InventoryOptions) {
    const warn = onDuplicateKey(options.config, this.warn.bind(this));
    this.variableFolders = new VariableFolders(options.vault, options.config.yamlExtensions, warn);
    this.python = new PluginHost(options.config, options.vault, this.warn.bind(this));
    for (const folder of options.playbookFolders ?? []) this.python.folders.add(folder);
    this.addChild('all', 'ungrouped');
  }

  /** Grows with every change, so that what is derived from the inventory can be cached. */
  get revision(): number {
    return this.changes;
  }

  get hostCount(): number {
    return this.hosts.size;
  }

  /** In the order in which they were first named, without the implicit localhost. */
  hostNames(): readonly string[] {
    return this.cached('hosts', () => [...this.hosts.keys()]);
  }

  groupNames(): readonly string[] {
    return this.cached('groups', () => [...this.groups.keys()]);
  }

  hasHost(name: string): boolean {
    return this.hosts.has(name);
  }

  hasGroup(name: string): boolean {
    return this.groups.has(name);
  }

  /** Whether the name stands for the localhost that no source lists. */
  isImplicit(name: string): boolean {
    const host = this.host(name);
    return host !== undefined && host === this.implicitLocalhost;
  }

  /** Each name of localhost gives the one in the inventory, or else an implicit one that is in no group. */
  host(name: string): Readonly<InventoryHost> | undefined {
    const host = this.hosts.get(name);
    if (host || !LOCALHOST_NAMES.includes(name)) return host;
    const listed = LOCALHOST_NAMES.find((alias) => this.hosts.has(alias));
    if (listed !== undefined) return this.hosts.get(listed);
    this.implicitLocalhost ??= { ...newHost(name, undefined), variables: new Map([['ansible_connection', 'local']]) };
    return this.implicitLocalhost;
  }

  group(name: string): Readonly<InventoryGroup> | undefined {
    return this.groups.get(name);
  }

  /** `groups[name]`: with the hosts of its children. Empty for an unknown group. */
  hostsOf(groupName: string): readonly string[] {
    return this.cached(`hostsOf ${groupName}`, () => {
      const group = this.groups.get(groupName);
      const names = new Set<string>();
      for (const { hosts } of reachable(group ? [group] : [], 'children'))
        for (const { name } of hosts) names.add(name);
      return [...names];
    });
  }

  /** `group_names`: with their parents, sorted, without `all`. */
  groupsOf(hostName: string): readonly string[] {
    return this.cached(`groupsOf ${hostName}`, () =>
      this.groupsByPrecedence(hostName)
        .map(({ name }) => name)
        .sort(),
    );
  }

  /** The hosts that a pattern such as `web:&prod:!web3` selects. */
  match(pattern: string | readonly string[]): readonly string[] {
    const patterns = typeof pattern === 'string' ? [pattern] : pattern;
    return this.cached(`match ${patterns.join('\n')}`, () => matchHosts(this, patterns.flatMap(splitPattern)));
  }

  /** The hosts that `--limit` allows: a pattern in which `@FILE` stands for the file's lines. */
  matchLimit(limit: string): ReadonlySet<string> {
    return this.cached(`limit ${limit}`, () => new Set(matchHosts(this, readLimit(limit))));
  }

  hostPosition(name: string): SourcePosition | undefined {
    return this.hosts.get(name)?.position;
  }

  groupPosition(name: string): SourcePosition | undefined {
    return this.groups.get(name)?.position;
  }

  hostComments(name: string): readonly HostComment[] {
    return this.hosts.get(name)?.comments ?? [];
  }

  /**
   * A host's variables from the inventory, group_vars and host_vars, weakest first; `positionOf(layer, name)` tells
   * where one was written. They hold `inventory_file` and `inventory_dir`, and no other magic variable.
   */
  variableLayers(hostName: string, playbookDir?: string): readonly Dict[] {
    return this.cached(`layers ${hostName}\n${playbookDir}`, () =>
      [...this.groupLayers(hostName, playbookDir), ...this.hostLayers(hostName, playbookDir)].filter(
        (layer) => layer.size > 0,
      ),
    );
  }

  /** The part of `variableLayers` that the sources themselves state. */
  sourceLayers(hostName: string): Dict[] {
    const members = [this.ensureGroup('all'), ...this.groupsByPrecedence(hostName), this.host(hostName)];
    return members.flatMap((member) => member?.variables ?? []);
  }

  /** The part of `variableLayers` that is the host's own. */
  hostLayers(hostName: string, playbookDir?: string): Dict[] {
    const host = this.host(hostName);
    if (!host) return [];
    return [host.variables, ...this.variableFolders.layers(this.searched(playbookDir), 'host_vars', [host.name])];
  }

  /** The variables written for one group, weakest first. */
  layersOfGroup(groupName: string, playbookDir?: string): Dict[] {
    const group = this.groups.get(groupName);
    if (!group) return [];
    return [group.variables, ...this.variableFolders.layers(this.searched(playbookDir), 'group_vars', [groupName])];
  }

  /** Adds the host unless it exists, and sets variables on it. Returns whether anything changed. */
  addHost(name: string, variables?: Dict, position?: SourcePosition): boolean {
    const isNew = !this.hosts.has(name);
    const host = this.hosts.get(name) ?? newHost(name, position);
    this.hosts.set(name, host);
    const assigned = variables !== undefined && assignVariables(host.variables, variables, this.options.config);
    return this.noteChange(isNew || assigned);
  }

  /** Adds the group unless it exists, and sets variables on it. Returns whether anything changed. */
  addGroup(name: string, variables?: Dict, position?: SourcePosition): boolean {
    const isNew = !this.groups.has(name);
    const group = this.ensureGroup(name, position);
    const assigned = variables !== undefined && assignGroupVariables(group, variables, this.options.config);
    return this.noteChange(isNew || assigned);
  }

  /** Adds the host and the group too, if need be. Returns whether the host is new in the group. */
  addToGroup(hostName: string, groupName: string): boolean {
    if (!this.hosts.has(hostName)) this.addHost(hostName);
    const [host, group] = [this.hosts.get(hostName)!, this.ensureGroup(groupName)];
    if (group.hosts.has(host)) return false;
    group.hosts.add(host);
    host.groups.add(group);
    return this.noteChange(true);
  }

  /** Adds both groups too, if need be. Returns whether the child is new in the parent. */
  addChild(parentName: string, childName: string, position?: SourcePosition): boolean {
    const [parent, child] = [this.ensureGroup(parentName, position), this.ensureGroup(childName, position)];
    if (parent.children.has(child)) return false;
    if (childName === 'all' || reachable([parent], 'parents').has(child)) {
      throw new InputError(`The group ${childName} would contain itself as a child of ${parentName}`, {
        position,
        code: 'inventory-unparsable',
        fix: `Remove ${childName} from the children of ${parentName}.`,
      });
    }
    parent.children.add(child);
    child.parents.add(parent);
    return this.noteChange(true);
  }

  /** Forgets every source, host and group. */
  clear(): void {
    this.sources.length = this.directories.length = 0;
    this.hosts.clear();
    this.groups.clear();
    this.addChild('all', 'ungrouped');
  }

  /** Puts groups without a parent under `all`, and exactly the hosts without a group in `ungrouped`. Look-ups do this themselves. */
  reconcile(): void {
    const [all, ungrouped] = [this.ensureGroup('all'), this.ensureGroup('ungrouped')];
    for (const group of this.groups.values()) {
      if (group !== all && group.parents.size === 0) this.addChild('all', group.name);
    }
    for (const host of this.hosts.values()) {
      const isGrouped = host.groups.size > Number(host.groups.has(all)) + Number(host.groups.has(ungrouped));
      if (isGrouped) this.noteChange(ungrouped.hosts.delete(host) && host.groups.delete(ungrouped));
      else if (!host.groups.has(ungrouped)) this.addToGroup(host.name, 'ungrouped');
    }
    this.reconciledAt = this.changes;
  }

  /** The name that a new group gets under `force_valid_group_names`. */
  validGroupName(name: string): string {
    const replaces = ['always', 'silently'].includes(this.options.config.transformInvalidGroupChars);
    return replaces ? safeGroupName(name) : name;
  }

  warn(message: string, position?: SourcePosition): void {
    const key = `${message}\n${position?.file}:${position?.line}`;
    if (this.warned.has(key)) return;
    this.warned.add(key);
    const warning: WarningEvent = { type: 'warning', message, position };
    this.warnings.push(warning);
    this.options.emit?.(warning);
  }

  private groupLayers(hostName: string, playbookDir: string | undefined): Dict[] {
    return this.cached(`groupLayers ${this.membership(hostName)}\n${playbookDir}`, () => {
      const groups = this.groupsByPrecedence(hostName);
      const names = groups.map(({ name }) => name);
      return [
        this.ensureGroup('all').variables,
        ...groups.map(({ variables }) => variables),
        ...this.variableFolders.layers(this.searched(playbookDir), 'group_vars', ['all']),
        ...this.variableFolders.layers(this.searched(playbookDir), 'group_vars', names),
      ];
    });
  }

  /** Equal for hosts in the same groups, which share what is cached about those. */
  private membership(hostName: string): string {
    return Array.from(this.host(hostName)?.groups ?? [], ({ name }) => name).join('\n');
  }

  private groupsByPrecedence(hostName: string): readonly InventoryGroup[] {
    return this.cached(`precedence ${this.membership(hostName)}`, () =>
      byPrecedence(this.host(hostName)?.groups ?? []),
    );
  }

  private searched(playbookDir: string | undefined): readonly string[] {
    return playbookDir === undefined ? this.directories : [...this.directories, playbookDir];
  }

  private ensureGroup(name: string, position?: SourcePosition): InventoryGroup {
    const group = this.groups.get(name) ?? newGroup(name, position);
    this.groups.set(name, group);
    return group;
  }

  private noteChange(changed: boolean): boolean {
    if (changed) this.changes++;
    if (changed && this.cache.size > 0) this.cache.clear();
    return changed;
  }

  private cached<T>(key: string, compute: () => T): T {
    if (this.reconciledAt !== this.changes) this.reconcile();
    if (!this.cache.has(key)) this.cache.set(key, compute());
    return this.cache.get(key) as T;
  }
}
