// The public types of test clusters.
import type { Etcd3 } from 'etcd3';
import type { CommandResult } from './extension-types.js';
import type { Observation, Optional, Variables } from './types.js';

export interface LabOptions extends Observation {
  /** The hosts are `node1` to `nodeN`; 3 by default. */
  readonly nodes?: Optional<number>;
  /** How many of them, from `node1` on, run the control plane; 1 by default. */
  readonly controlPlanes?: Optional<number>;
  /** etcd on every host, and no Kubernetes. */
  readonly etcdOnly?: Optional<boolean>;
  /** Inventory variables, such as `etcd_election_timeout`. */
  readonly variables?: Optional<Variables>;
  readonly kubeVersion?: Optional<string>;
  readonly etcdVersion?: Optional<string>;
}

export interface LabHost {
  readonly name: string;
  /** As the other hosts see it. */
  readonly address: string;
}

export interface EtcdAccess {
  /** URLs that this machine reaches, in the order of the hosts. */
  readonly endpoints: readonly string[];
  readonly caFile: string;
  readonly certFile: string;
  readonly keyFile: string;
}

/** A running test cluster. Its files last until `down`. */
export interface Lab {
  readonly hosts: readonly LabHost[];
  /** The inventory's path, for `apply`, `plan`, `doctor` and `runPlaybook`. */
  readonly inventory: string;
  /** These three are null with `etcdOnly`: the admin's kubeconfig, its path, and the path of a kubectl. */
  readonly kubeconfig: string | null;
  readonly kubeconfigFile: string | null;
  readonly kubectl: string | null;
  readonly etcd: EtcdAccess;
  /** A new client of one member, or of all. `down` closes it. */
  etcdClient(host?: Optional<string>): Etcd3;
  /** Runs a program as root, also while the host's network is cut. */
  exec(host: string, argv: readonly string[]): Promise<CommandResult>;
  /** Shuts a host down in order, or with `force` as a power cut would. */
  stop(host: string, options?: { readonly force?: boolean | undefined }): Promise<void>;
  /** Returns once the host takes logins; its services may need longer. */
  start(host: string): Promise<void>;
  /** Puts a blank host in its place, with the same name, address and host key. `apply` sets it up again. */
  replace(host: string): Promise<void>;
  /** Drops all traffic between these hosts and the others, in the place of any earlier partition. This machine still reaches both sides. */
  partition(hosts: readonly string[]): Promise<void>;
  heal(): Promise<void>;
  /** Copies an image of this machine's container engine, such as `app:test`, into every running node. */
  loadImage(image: string): Promise<void>;
  /** Writes the journal and the pods' logs of each running host into a folder of its own. */
  saveLogs(folder: string): Promise<void>;
  /** Removes the hosts and the files. If it is never called, that happens when this process has ended. */
  down(): Promise<void>;
}
