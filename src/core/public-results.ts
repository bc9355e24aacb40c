// What both `--json` and the API give. Types and fields may be added, but never renamed or removed.

/** One line of a plan's summary. */
export interface Effect {
  /** An `interruption` stops or replaces something that serves, and is of none of the other kinds. */
  readonly kind: 'removal' | 'version' | 'drain' | 'restart' | 'interruption' | 'certificate';
  /** For people, such as `etcd` or `kube_version 1.35.4 to 1.36.4`. */
  readonly what: string;
  /** Empty for what belongs to the whole cluster. */
  readonly hosts: readonly string[];
}

export type Role = 'etcd' | 'control-plane' | 'worker';

export interface MemberStatus {
  /** Null for a member that is no host of the inventory. */
  readonly host: string | null;
  readonly name: string;
  readonly id: string | null;
  readonly state: 'healthy' | 'unhealthy' | 'learner' | 'down' | 'not-installed' | 'unknown';
  readonly isLeader: boolean;
  readonly peerUrl: string | null;
  readonly version: string | null;
  readonly databaseBytes: number | null;
  readonly quotaBytes: number | null;
}

export interface NodeStatus {
  /** Null for a node that is no host of the inventory. */
  readonly host: string | null;
  readonly name: string;
  readonly roles: readonly Role[];
  /** `unknown` where no API server could be asked. */
  readonly state: 'ready' | 'not-ready' | 'not-registered' | 'not-installed' | 'unknown';
  readonly version: string | null;
}

export interface CertificateStatus {
  readonly host: string;
  readonly path: string;
  /** The CA that it is, or that should have signed it. `kubelet serving` stands for whatever signed those that kubelets serve with. */
  readonly authority: string;
  readonly isAuthority: boolean;
  readonly notAfter: string;
  readonly daysLeft: number;
  readonly fingerprint: string;
}

export interface VersionStatus {
  /** The one that chooses it, such as `calico_version`. */
  readonly variable: string;
  readonly version: string;
}

export interface KeptSnapshot {
  readonly host: string;
  readonly path: string;
  /** In ISO 8601, by the host's clock. */
  readonly savedAt: string;
}

export interface WantedReboot {
  readonly host: string;
  readonly reason: string;
}

export interface ClusterSummary {
  readonly members: readonly MemberStatus[];
  readonly nodes: readonly NodeStatus[];
  readonly certificates: readonly CertificateStatus[];
  /** A component that differs between hosts is listed with each of its versions. */
  readonly versions: readonly VersionStatus[];
  /** The newest on each member that has one. */
  readonly snapshots: readonly KeptSnapshot[];
  /** The hosts that `roll --reboot=if-needed` would reboot. */
  readonly reboots: readonly WantedReboot[];
}

/** What a run that stopped has left. Each entry is a sentence. */
export interface Aftermath {
  readonly done: readonly string[];
  /** The steps of the tasks that it stopped in. They may have been taken in part. */
  readonly unfinished: readonly string[];
  /** The members of etcd, API servers, kubelets and runtimes that were not seen to serve afterwards. */
  readonly down: readonly string[];
}

export interface SavedSnapshot {
  readonly file: string;
  /** The member that it came from. */
  readonly host: string;
  readonly bytes: number;
  readonly sha256: string;
}

export type AccessRole = 'view' | 'edit' | 'admin' | 'cluster-admin';

/** One kubeconfig that was made for someone. */
export interface AccessGrant {
  readonly name: string;
  readonly role: AccessRole;
  /** Null where the role holds in the whole cluster. */
  readonly namespace: string | null;
  /** In ISO 8601. */
  readonly expires: string;
  /** What the API server and its audit log call the holder. */
  readonly user: string;
}
