// The public types. They stand on nothing internal, and may gain optional fields but never lose or rename one.
import type { Finding } from '../core/public-events.js';
import type { FileDiff, TsprovEvent } from '../core/public-events.js';
import type {
  AccessGrant,
  AccessRole,
  Aftermath,
  ClusterSummary,
  Effect,
  Role,
  SavedSnapshot,
} from '../core/public-results.js';
import type { Check, Filter, Json, Module } from './extension-types.js';

/** An optional setting. Null and the empty string mean unset, as undefined does. */
export type Optional<T> = T | null | undefined | '';

export type Variables = { readonly [name: string]: Json | undefined };

export interface InventoryGroup {
  readonly hosts?: { readonly [name: string]: Variables | null } | null | undefined;
  readonly vars?: Variables | null | undefined;
  readonly children?: InventoryObject | null | undefined;
}

/** Groups by name, as in a YAML inventory. */
export type InventoryObject = { readonly [group: string]: InventoryGroup | null };

export interface Observation {
  readonly signal?: Optional<AbortSignal>;
  /** If it throws, the run stops and the call rejects with that error. */
  readonly onEvent?: Optional<(event: TsprovEvent) => void>;
}

export interface CommonOptions extends Observation {
  /** Files or folders, as for `-i`, or the inventory itself. */
  readonly inventory: string | readonly string[] | InventoryObject;
  /** For an inventory object: the folder of its `group_vars`, `host_vars` and `artifacts`. */
  readonly inventoryDirectory?: Optional<string>;
  /** They win over the inventory's, as those of `-e` do. */
  readonly variables?: Optional<Variables>;
  readonly user?: Optional<string>;
  readonly privateKeyFile?: Optional<string>;
  readonly password?: Optional<string>;
  readonly becomePassword?: Optional<string>;
  readonly vaultPassword?: Optional<string>;
  /** Jinja filters by name. */
  readonly filters?: Optional<Readonly<Record<string, Filter>>>;
}

export interface ClusterOptions extends CommonOptions {
  /** Stops at a healthy etcd. */
  readonly etcdOnly?: Optional<boolean>;
  /** They run beside tsprov's own, before anything is changed. */
  readonly checks?: Optional<readonly Check[]>;
}

export interface PlanOptions extends ClusterOptions {
  /** A host pattern. The hosts outside it are only read. */
  readonly limit?: Optional<string>;
  /** A file from `tsprov bundle`. With it, nothing is downloaded or pulled. */
  readonly bundle?: Optional<string>;
}

export interface Consent {
  /**
   * Agrees to what the call destroys or interrupts: `true` to all of it, or a function that gets a sentence for each loss.
   * Without it such a call changes nothing, and lists the losses in the finding `confirmation-required`.
   */
  readonly confirm?: Optional<boolean | ((losses: readonly string[]) => boolean | Promise<boolean>)>;
}

export interface ResetOptions extends CommonOptions, Consent {}

export interface RenewOptions extends ResetOptions {
  /** A file from `tsprov bundle`. */
  readonly bundle?: Optional<string>;
}

export interface SnapshotOptions extends CommonOptions, Consent {
  /** On this machine. */
  readonly file: string;
}

export interface RestoreOptions extends RenewOptions, SnapshotOptions {}

export interface RemoveNodeOptions extends RenewOptions {
  /** Hosts of the inventory, or the names of nodes or members that it no longer lists. */
  readonly names: string | readonly string[];
}

export interface RollOptions extends CommonOptions, Consent {
  /** Runs on each host in its turn. */
  readonly playbook?: Optional<string>;
  readonly updatePackages?: Optional<boolean>;
  readonly reboot?: Optional<boolean | 'if-needed'>;
  /** A host pattern. The hosts outside it are only read. */
  readonly limit?: Optional<string>;
}

export interface KubeconfigOptions extends CommonOptions, Consent {
  /** Where to save it. */
  readonly file?: Optional<string>;
}

export interface RevokeAccessOptions extends CommonOptions {
  /** Whose access it is. */
  readonly name: string;
}

export interface GrantAccessOptions extends KubeconfigOptions, RevokeAccessOptions {
  /** `view` by default. */
  readonly role?: Optional<AccessRole>;
  /** Without it, the role holds in every namespace. The empty string is refused. */
  readonly namespace?: string | null | undefined;
  /** From `10m` to `365d`; `8h` by default. */
  readonly ttl?: Optional<string>;
}

export interface ApplyOptions extends PlanOptions, Consent {
  /** Puts diffs into the events. */
  readonly diff?: Optional<boolean>;
}

export interface PlaybookOptions extends CommonOptions {
  /** One file, or several in order. */
  readonly playbook: string | readonly string[];
  readonly tags?: Optional<readonly string[]>;
  readonly skipTags?: Optional<readonly string[]>;
  readonly limit?: Optional<string>;
  readonly become?: Optional<boolean>;
  /** Changes nothing, as `--check`. */
  readonly checkMode?: Optional<boolean>;
  /** Puts diffs into the events. */
  readonly diff?: Optional<boolean>;
  /** Modules by the name that tasks use. */
  readonly modules?: Optional<Readonly<Record<string, Module>>>;
}

export interface Result {
  /** False if a finding is an error. Always look at it: such a call does not reject. */
  readonly ok: boolean;
  readonly findings: readonly Finding[];
}

export interface ChangeResult extends Result {
  /** How many tasks changed something, summed over the hosts. */
  readonly changed: number;
  /** Null unless the run has stopped after it began to change the hosts. */
  readonly aftermath: Aftermath | null;
}

export interface RollResult extends ChangeResult {
  /** The hosts that have had their turn and serve again, in that order. */
  readonly rolled: readonly string[];
}

export interface ValidateResult extends Result {
  readonly hosts: readonly { readonly name: string; readonly roles: readonly Role[] }[];
}

export interface StatusResult extends Result, ClusterSummary {}

export interface SnapshotResult extends Result {
  /** Null if none was written. */
  readonly snapshot: SavedSnapshot | null;
}

export interface KubeconfigResult extends Result {
  /** Its text; null after a failure. */
  readonly kubeconfig: string | null;
  /** Where it was saved, if anywhere. */
  readonly kubeconfigFile: string | null;
  /** In ISO 8601. */
  readonly expires: string | null;
}

export interface AccessResult extends Result {
  readonly grants: readonly AccessGrant[];
}

export interface ApplyResult extends ChangeResult {
  /** The text of the admin's kubeconfig; null if the run did not get that far. */
  readonly kubeconfig: string | null;
  /** Where it was saved. Null also for an inventory object without a folder. */
  readonly kubeconfigFile: string | null;
}

export interface Change {
  readonly task: string;
  /** Null for a task that is about the whole cluster. */
  readonly host: string | null;
  /** One sentence each. */
  readonly steps: readonly string[];
  /** Those of the steps that stop or replace something that serves. */
  readonly interruptions: readonly {
    readonly sentence: string;
    readonly interrupts: 'etcd' | 'control-plane' | 'node' | 'pods';
  }[];
  readonly diffs: readonly FileDiff[];
}

export interface PlanResult extends Result {
  readonly changed: number;
  /** What a reviewer has to know, the gravest first. */
  readonly summary: readonly Effect[];
  readonly changes: readonly Change[];
}

export interface HostRecap {
  readonly ok: number;
  readonly changed: number;
  readonly unreachable: number;
  readonly failed: number;
  readonly skipped: number;
  readonly rescued: number;
  readonly ignored: number;
}

export interface PlaybookResult extends Result {
  readonly changed: number;
  /** Ansible's recap, by host. */
  readonly hosts: Readonly<Record<string, HostRecap>>;
}
