import type { SourcePosition } from '../core/source.js';
import type { Host } from '../transport/host.js';
import type { Dict, Value } from '../values/value.js';
import type { HostCounts } from './events.js';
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
  readonly tags?: readonly string[];
  readonly skipTags?: readonly string[];
  readonly limit?: string;
  readonly checkMode?: boolean;
  readonly diffMode?: boolean;
  readonly forks?: number;
  /** Searched for roles before the configured folders. */
  readonly rolesPath?: readonly string[];
  /** Modules for this playbook only, beside the run's. */
  readonly modules?: ModuleLoaders;
}

export interface PlaybookResult {
  /** As `ansible-playbook` would exit. */
  readonly exitCode: number;
  readonly counts: ReadonlyMap<string, HostCounts>;
}

/** An inventory with its variables, facts and connections, on which playbooks run. */
export interface Run {
  variables(hostName: string): HostVariables;
  /** The host as root, over the connection that tasks share. Logs in at first use. */
  hostAsRoot(hostName: string): Host;
  /** Sets variables on a host as `set_fact` would. */
  setVariables(hostName: string, variables: Dict): void;
  runPlaybooks(paths: readonly string[], options?: PlaybookOptions): Promise<PlaybookResult>;
  /** Ends every connection. */
  close(): Promise<void>;
}
