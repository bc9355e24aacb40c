// What the rollout needs to know of each thing that it restarts on a node.
import type { Diff } from '../../engine/module.js';
import type { Cluster, ClusterHost, WritableCluster, WritableHost } from '../hosts/cluster.js';
import type { Supplies } from '../supply/supplies.js';

/** In the order in which they are changed. */
export const PART_NAMES = ['containerd', 'control-plane', 'kube-vip', 'api-proxy', 'kubelet'] as const;
export type PartName = (typeof PART_NAMES)[number];

export interface Restart {
  /** A unit or a static pod. */
  readonly what: string;
  readonly reason: string;
}

/** How a part on one host differs from what is wanted. */
export interface PartState {
  /** Only one that is `running` has anything to lose. */
  readonly phase: 'running' | 'down' | 'absent';
  readonly restarts: readonly Restart[];
  readonly isUpgrade?: boolean;
  /** The sentence of a change that restarts nothing by itself. */
  readonly update?: string | undefined;
}

export interface PartWork extends PartState {
  readonly diffs?: readonly Diff[];
  /** Writes what is wanted and has it started, without waiting for that. */
  restart(cluster: WritableCluster, host: WritableHost): Promise<void>;
  /** Does the `update` alone. Without it, `restart` does. */
  applyUpdate?(host: WritableHost): Promise<void>;
}

export interface Part {
  /** Completes "start ...". */
  readonly label: string;
  /** Names its mark and its copy of earlier files on a host. */
  readonly key: string;
  /** A role writes its files on all hosts at once, ahead of their turns. */
  readonly isWrittenByRole: boolean;
  /** Its limit for coming up, which for a pod includes pulling the image. */
  readonly limitSeconds: number;
  runsOn(cluster: Cluster, host: ClusterHost): boolean;
  /** Those that the inventory's settings go into. Certificates only ever move on, and are not among them. */
  settingsFiles(cluster: Cluster, host: ClusterHost): readonly string[];
  inspect(cluster: Cluster, host: ClusterHost, supplies: Supplies): Promise<PartWork>;
  /** Why it does not serve as its files say. */
  problem(cluster: Cluster, host: ClusterHost): Promise<string | undefined>;
  /** Gives a test that throws once it has failed for good. */
  watch(cluster: Cluster, host: ClusterHost): () => Promise<unknown>;
  /** Has it run with its earlier files again. Gives what has to stay as it is, as a sentence. */
  putBack(cluster: WritableCluster, host: WritableHost): Promise<string | void>;
}

export function upgradeReason(from: string | undefined, to: string): string {
  return from ? `upgrade ${from} to ${to}` : `upgrade to ${to}`;
}
