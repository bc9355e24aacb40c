import type { IpVersion } from '../../values/ip.js';
import type { Dict } from '../../values/value.js';
import type { Adoption } from './adoption.js';
import type { Kept } from './kept.js';
import type { EtcdPlace } from './layout.js';
import type { ClusterSettings, HostSettings } from './variables.js';
import { isOlder } from './versions/compare.js';

export type Tool = 'crictl' | 'helm';

export interface HostSpec extends EtcdPlace {
  /** The name of its Kubernetes Node. */
  readonly nodeName: string;
  readonly isEtcd: boolean;
  readonly isControlPlane: boolean;
  /** Runs ordinary pods: listed in `kube_node`. */
  readonly isWorker: boolean;
  /** A control-plane host or a worker. */
  readonly isNode: boolean;
  /** Outside `--limit`: it is only read. */
  readonly isHeld?: boolean;
  /** What the controller logs in to, and the variable that says so. */
  readonly ssh: { readonly address: string; readonly variable: string | undefined };
  readonly settings: HostSettings;
  /** What stands for a variable that the inventory leaves unset: the versions, and an adopted cluster's values. */
  readonly defaults?: Dict;
  /** Programs that only some clusters need. */
  readonly tools?: readonly Tool[];
  readonly kept: Kept;
  /** Set on every host of a cluster that kubespray built, once the hosts have been looked at. Few files may ask for it. */
  readonly adoption?: Adoption | undefined;
  /** `file:line` of a variable of this host; without a name, or if it is unset, that of the host. */
  source(variable?: string): string | null;
}

/** What the inventory asks for, validated. Hosts are sorted by name, so that their order in the file means nothing. */
export interface ClusterSpec<H extends HostSpec = HostSpec> {
  readonly settings: ClusterSettings;
  /** The address families in use; etcd and the API server use the first. */
  readonly families: readonly [IpVersion, ...IpVersion[]];
  readonly hosts: readonly H[];
  readonly etcdHosts: readonly H[];
  readonly controlPlanes: readonly H[];
  readonly nodes: readonly H[];
  /** `file:line` of a cluster-wide variable that the inventory sets. */
  source(variable: string): string | null;
  /** Whether the inventory or `-e` gives a cluster-wide variable a value. */
  isStated(variable: string): boolean;
}

/** The same cluster with other descriptions of its hosts. */
export function withHosts<H extends HostSpec>(
  spec: Pick<ClusterSpec, 'settings' | 'families' | 'source' | 'isStated'>,
  hosts: readonly H[],
): ClusterSpec<H> {
  return {
    settings: spec.settings,
    families: spec.families,
    source: (variable) => spec.source(variable),
    isStated: (variable) => spec.isStated(variable),
    hosts,
    etcdHosts: hosts.filter(({ isEtcd }) => isEtcd),
    controlPlanes: hosts.filter(({ isControlPlane }) => isControlPlane),
    nodes: hosts.filter(({ isNode }) => isNode),
  };
}

/** Those that this run may change. */
export function chosen<H extends HostSpec>(hosts: readonly H[]): H[] {
  return hosts.filter(({ isHeld }) => !isHeld);
}

export function runsEtcdInPods({ hosts }: ClusterSpec): boolean {
  return hosts[0]?.kubeadmCertDir !== undefined;
}

export function isAdopted({ hosts }: ClusterSpec): boolean {
  return hosts[0]?.adoption !== undefined;
}

/** Whether tsprov may write over a pod network, a part of DNS or an add-on that is there. */
export function manages(spec: ClusterSpec, name: string): boolean {
  return !isAdopted(spec) || (spec.settings.tsprov_manage as readonly string[]).includes(name);
}

/** Whether the variable's value is imposed on what runs. In an adopted cluster, a mere default is not. */
export function imposes({ adoption }: HostSpec, variable: string): boolean {
  return adoption?.stated.has(variable) ?? true;
}

/** Kubespray runs the workers' API proxy even for one API server, or beside a balancer. */
export function keepsLocalProxy(spec: ClusterSpec): boolean {
  return isAdopted(spec) && Boolean(spec.settings.loadbalancer_apiserver_localhost);
}

/** `release` is such as `1.31`. */
export function isOlderThan({ kube_version: version }: ClusterSettings, release: string): boolean {
  return isOlder(version, release);
}

export function usesKubeProxy(settings: ClusterSettings): boolean {
  return !settings.kube_proxy_remove && !settings.cilium_kube_proxy_replacement;
}

export function usesDnsCache(settings: ClusterSettings): boolean {
  return settings.enable_nodelocaldns && settings.dns_mode === 'coredns';
}

export function namesOf(hosts: readonly { readonly name: string }[]): string[] {
  return hosts.map(({ name }) => name);
}

const LISTED_NAMES = 6;

/** "node1, node2 and node3", shortened for a large cluster. */
export function listNames(names: readonly string[]): string {
  const shown =
    names.length > LISTED_NAMES
      ? [...names.slice(0, LISTED_NAMES - 1), `${names.length - LISTED_NAMES + 1} more`]
      : names;
  return shown.length > 1 ? `${shown.slice(0, -1).join(', ')} and ${shown.at(-1)}` : shown.join('');
}
