import type { AnsibleConfig } from '../core/ansible-config.js';
import type { SourcePosition } from '../core/source.js';
import type { Playbook, Play } from '../playbook/tree.js';
import type { LockingHost } from '../transport/host.js';
import type { Dict, Value } from '../values/value.js';
import type { EventSink, HostCounts } from './events.js';
import type { ModuleLoaders } from './module.js';

/** One host's variables outside any play: inventory, `group_vars`, `host_vars`, facts and `-e`. */
export interface HostVariables {
  /** Fully resolved; undefined if the variable is not set. Throws TemplateError. */
  get(name: string): Value | undefined;
  /** Where the winning definition was written. */
  origin(name: string): SourcePosition | undefined;
  names(): Iterable<string>;
}

export interface PlaybookOptions {
  readonly tags?: readonly string[] | undefined;
  readonly skipTags?: readonly string[] | undefined;
  readonly limit?: string | undefined;
  readonly checkMode?: boolean | undefined;
  readonly diffMode?: boolean | undefined;
  /** Told of each playbook as it starts. */
  readonly onPlaybook?: (playbook: Playbook) => void;
  /** Results carry their module's options, as `-vvv` shows them. */
  readonly showsArguments?: boolean;
  readonly forks?: number | undefined;
  readonly startAtTask?: string | undefined;
  readonly forceHandlers?: boolean | undefined;
  readonly flushCache?: boolean | undefined;
  /** Searched for roles before the configured folders. */
  readonly rolesPath?: readonly string[] | undefined;
  /** Modules for this playbook only, beside the run's. */
  readonly modules?: ModuleLoaders;
  /** Ends a task's command that stands still, which Ansible never does. */
  readonly limitsCommands?: boolean;
}

export interface PlaybookResult {
  /** As `ansible-playbook` would exit. */
  readonly exitCode: number;
  readonly counts: ReadonlyMap<string, HostCounts>;
}

/** An inventory with its variables, facts and connections, on which playbooks run. */
export interface Run {
  /** `defaults` lie below the inventory, as a role's would. */
  variables(hostName: string, defaults?: Dict): HostVariables;
  /** The host as root, over the connection that tasks share. Logs in at first use. */
  hostAsRoot(hostName: string): LockingHost;
  /** The host as tasks would reach it, if `-e` overrules some of these facts; `names` are the overruled ones. */
  hostOverruling(hostName: string, facts: Dict): { readonly names: string[]; readonly remote: LockingHost } | undefined;
  /** Sets variables on a host as `set_fact` would. */
  setVariables(hostName: string, variables: Dict): void;
  /** Gives a host facts as `setup` would. */
  addFacts(hostName: string, facts: Dict): void;
  /** Reads a playbook file, or plays that a program has made. Throws InputError for whatever cannot be run. */
  load(playbook: string | { readonly plays: Value; readonly directory: string }, options?: PlaybookOptions): Playbook;
  /** A play's name and hosts, and a resolver for its tags and task names, as far as they are known before it runs. */
  describe(
    play: Play,
    options?: PlaybookOptions,
  ): { name: string; hosts: readonly string[]; resolve(value: Value): Value };
  /** All are read before the first runs. An InputError that a later include or play brings is thrown. */
  runPlaybooks(playbooks: readonly (string | Playbook)[], options?: PlaybookOptions): Promise<PlaybookResult>;
  /** A run on the same inventory and connections, with facts of its own. Closing either closes both. */
  fork(own: { readonly config: AnsibleConfig; readonly emit: EventSink }): Run;
  /** Ends every connection. */
  close(): Promise<void>;
}
