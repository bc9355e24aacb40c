// Cilium's address pools and BGP settings, whose kinds its operator defines once it runs.
import { NO_CHANGE, type Change } from '../../hosts/change.js';
import type { Cluster } from '../../hosts/cluster.js';
import { inspectResources } from '../../kube-api/resources.js';
import type { Resources } from '../../spec/add-ons/add-on.js';
import type { Condition, Kind, KubeObject } from '../../spec/objects/types.js';
import type { ClusterSettings } from '../../spec/variables.js';
import { isOlder } from '../../spec/versions/compare.js';
import { installedNetwork } from './pod-network.js';

const POOL = 'CiliumLoadBalancerIPPool';
const BGP_KINDS = [
  ['CiliumBGPClusterConfig', 'cilium_bgp_cluster_configs'],
  ['CiliumBGPNodeConfigOverride', 'cilium_bgp_node_config_overrides'],
  ['CiliumBGPPeerConfig', 'cilium_bgp_peer_configs'],
  ['CiliumBGPAdvertisement', 'cilium_bgp_advertisements'],
] as const;

interface Pool extends KubeObject {
  status?: { conditions?: Condition[] };
}

function isInUse({ status }: Pool): boolean {
  return Number(status?.conditions?.find(({ type }) => type === 'cilium.io/IPsUsed')?.message) > 0;
}

export function ciliumResources(settings: ClusterSettings): Resources {
  const apiVersion = `cilium.io/${isOlder(settings.cilium_version, '1.18') ? 'v2alpha1' : 'v2'}`;
  const kindOf = (kind: string): Kind => ({ apiVersion, kind });
  const pools = settings.cilium_loadbalancer_ip_pools.map(({ name, cidrs = [], ranges = [] }) => ({
    ...kindOf(POOL),
    metadata: { name },
    spec: {
      blocks: [...cidrs.map((cidr) => ({ cidr })), ...ranges.map(({ start, stop = start }) => ({ start, stop }))],
    },
  }));
  const bgp = BGP_KINDS.flatMap(([kind, variable]) =>
    settings[variable].map(({ name, labels, spec }) => ({ ...kindOf(kind), metadata: { name, labels }, spec })),
  );
  return {
    label: "Cilium's pools and BGP settings",
    kinds: [...BGP_KINDS.map(([kind]) => kind), POOL].map(kindOf),
    objects: () => [...pools, ...bgp],
    async whyKept(leftovers, list) {
      const names = leftovers.filter(({ kind }) => kind === POOL).map(({ metadata }) => metadata.name);
      const live: Pool[] = names.length > 0 ? await list(`/apis/${apiVersion}/ciliumloadbalancerippools`) : [];
      return live
        .filter((pool) => names.includes(pool.metadata.name) && isInUse(pool))
        .map(
          ({ metadata }) =>
            `Cilium's pool ${metadata.name} has left cilium_loadbalancer_ip_pools, but stays while a Service would lose an address.`,
        );
    },
  };
}

export async function inspectCiliumResources(cluster: Cluster): Promise<Change> {
  if (installedNetwork(cluster) !== 'cilium') return NO_CHANGE;
  return inspectResources(cluster, { label: 'Cilium', namespace: 'kube-system' }, ciliumResources(cluster.settings));
}
