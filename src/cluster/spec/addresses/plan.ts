import type { IpVersion } from '../../../values/ip.js';
import type { ClusterSpec, HostSpec } from '../spec.js';

/** An address and where it came from. Offline, one that only the host can tell has the value null. */
export interface Address<V = string> {
  readonly value: V;
  /** A variable's name, `inventory name` or `discovered`. */
  readonly origin: string;
  readonly source: string | null;
}

export interface HostAddresses<V = string> {
  /** How the controller logs in. It never becomes a cluster address by itself. */
  readonly ssh: Address;
  /** What services listen on, in the first family. */
  readonly bind: Address<V>;
  /** One for each family. */
  readonly binds: readonly Address<V>[];
  /** What other hosts dial. */
  readonly access: Address<V>;
  /** What etcd publishes to its peers and clients. */
  readonly etcd: Address<V>;
  /** What the API server publishes. */
  readonly apiServer: Address<V>;
}

export interface PlannedHost extends HostSpec {
  readonly addresses: HostAddresses;
  /** Its own addresses that it dials etcd peers from, where it has several. Known only once the host has been asked. */
  readonly peerSources?: readonly string[];
}

export type PlannedCluster = ClusterSpec<PlannedHost>;

type AddressVariable =
  'ip' | 'ip6' | 'access_ip' | 'access_ip6' | 'advertise_ip' | 'etcd_access_address' | 'kube_apiserver_address';

export const BIND_VARIABLE = { 4: 'ip', 6: 'ip6' } as const;
const ACCESS_VARIABLE = { 4: 'access_ip', 6: 'access_ip6' } as const;

/** The one place that picks addresses. `discovered` answers for a family whose bind address is not set. */
export function planAddresses<V>(
  host: HostSpec,
  families: ClusterSpec['families'],
  discovered: (family: IpVersion) => V,
): HostAddresses<string | V> {
  const given = (variable: AddressVariable): Address | undefined => {
    const value = host.settings[variable];
    return value === undefined ? undefined : { value, origin: variable, source: host.source(variable) };
  };
  const binds = families.map(
    (family): Address<string | V> =>
      given(BIND_VARIABLE[family]) ?? { value: discovered(family), origin: 'discovered', source: host.source() },
  );
  const bind = binds[0]!;
  const access = given(ACCESS_VARIABLE[families[0]]) ?? bind;
  const { address, variable } = host.ssh;
  const apiServer = given('kube_apiserver_address') ?? given('advertise_ip') ?? bind;
  return {
    ssh: { value: address, origin: variable ?? 'inventory name', source: host.source(variable) },
    bind,
    binds,
    access,
    // kubeadm gives a member its API server's address.
    etcd: host.kubeadmCertDir ? apiServer : (given('etcd_access_address') ?? given('advertise_ip') ?? access),
    apiServer,
  };
}
