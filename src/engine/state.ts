import type PQueue from 'p-queue';
import type { AnsibleConfig } from '../core/ansible-config.js';
import type { Inventory } from '../inventory/inventory.js';
import type { LoaderServices } from '../playbook/loader.js';
import type { TagSelection } from '../playbook/tags.js';
import type { TemplatePlugins } from '../template/plugins.js';
import type { TemplateEnvironment } from '../template/templar.js';
import type { ConnectionPool } from '../transport/pool.js';
import type { Dict, Value } from '../values/value.js';
import type { VaultSecrets } from '../values/vault-secrets.js';
import type { EventSink, HostCounts } from './events.js';
import type { Ask, ModuleAdapters, ModuleLoaders } from './module.js';
import type { PlaybookOptions } from './run.js';

/** What a run is made from. */
export interface RunSetup {
  readonly config: AnsibleConfig;
  readonly inventory: Inventory;
  readonly vault: VaultSecrets;
  readonly extraVariables: Dict;
  readonly modules: ModuleLoaders;
  readonly adapters: ModuleAdapters;
  readonly plugins: TemplatePlugins;
  readonly password: string | undefined;
  readonly becomePassword: string | undefined;
  readonly ask: Ask | undefined;
  readonly onVariable?: TemplateEnvironment['onVariable'];
  readonly emit: EventSink;
  readonly signal: AbortSignal;
}

/** What all the playbooks of a run share. */
export interface RunState extends RunSetup {
  readonly pool: ConnectionPool;
  /** Jobs that run on the controller after their task has ended. */
  readonly background: Set<Promise<unknown>>;
  /** What tasks have added to the inventory, to be done again when it is read anew. */
  readonly inventoryChanges: (() => unknown)[];
  /** The variables that `add_host` has made of text from a host. */
  readonly addedFromHosts: Set<Value>;
  readonly templates: TemplateEnvironment;
  readonly taskIds: { next: number };
  /** The value of `omit`. It is random, so no host can send it. */
  readonly omit: string;
  /** Each file is read once for as long as it stays the same. */
  readData(path: string): Value;
  /** The `groups` variable. */
  groups(): Dict;
}

/** What the plays of one call share. */
export interface Execution {
  readonly run: RunState;
  readonly options: PlaybookOptions;
  readonly services: LoaderServices;
  readonly modules: ModuleLoaders;
  readonly tags: TagSelection;
  readonly forks: PQueue;
  readonly counts: Map<string, HostCounts>;
  /** These hosts take no part in later plays. */
  readonly failed: Set<string>;
  readonly unreachable: Set<string>;
  /** `--start-at-task`, until that task has been reached. */
  startAt: string | undefined;
  /** No further task starts. */
  isHalted: boolean;
}
