// What Calico announces by BGP, and to whom.
import { NO_CHANGE, type Change } from '../../hosts/change.js';
import type { Cluster } from '../../hosts/cluster.js';
import { removalOf } from '../../kube-api/apply-objects.js';
import { withApi, type KubeClient } from '../../kube-api/client.js';
import { findLeftovers } from '../../kube-api/leftovers.js';
import { serviceRanges } from '../../spec/addresses/endpoints.js';
import { runsBgp } from '../../spec/bgp.js';
import { calicoBgpVariables } from '../../spec/features/calico-bgp.js';
import type { Kind, KubeObject } from '../../spec/objects/types.js';
import type { ClusterSpec, HostSpec } from '../../spec/spec.js';

const kindOf = (kind: string): Kind => ({ apiVersion: 'crd.projectcalico.org/v1', kind });
const [PEER, CONFIGURATION] = [kindOf('BGPPeer'), kindOf('BGPConfiguration')];

/** They have kubespray's names, so that none is there twice after a takeover. */
function peersOf({ nodeName, settings }: HostSpec): KubeObject[] {
  return settings.peers.map((peer) => {
    const node = peer.scope === 'global' ? undefined : nodeName;
    return {
      ...PEER,
      metadata: { name: `${node ?? 'global'}-${peer.name ?? peer.router_id.replaceAll(':', '-')}` },
      spec: {
        node,
        peerIP: peer.router_id,
        asNumber: peer.as,
        sourceAddress: peer.sourceaddress,
        filters: peer.filters,
        numAllowedLocalASNumbers: peer.numallowedlocalasnumbers || undefined,
      },
    };
  });
}

/** A node without a router would have no routes to the other nodes' pods. */
function needsMesh({ nodes }: ClusterSpec): boolean {
  const hasGlobalPeer = nodes.some(({ settings }) => settings.peers.some(({ scope }) => scope === 'global'));
  return !nodes.every(({ settings }) => settings.peer_with_router && (hasGlobalPeer || settings.peers.length > 0));
}

/** None while everything is Calico's default, so that one which a user made by hand stays theirs. */
function configurationOf(cluster: ClusterSpec): KubeObject[] {
  const { settings } = cluster;
  const blocks = (ranges: readonly string[]): object[] | undefined =>
    ranges.length > 0 ? ranges.map((cidr) => ({ cidr })) : undefined;
  const hasOwnNumber =
    !settings.calico_no_global_as_num && settings.global_as_num !== calicoBgpVariables.global_as_num.default;
  const spec = {
    asNumber: hasOwnNumber ? settings.global_as_num : undefined,
    nodeToNodeMeshEnabled: needsMesh(cluster) ? undefined : false,
    serviceClusterIPs: blocks(settings.calico_advertise_cluster_ips ? serviceRanges(cluster).map(String) : []),
    serviceExternalIPs: blocks(settings.calico_advertise_service_external_ips),
    serviceLoadBalancerIPs: blocks(settings.calico_advertise_service_loadbalancer_ips),
  };
  const isDefault = Object.values(spec).every((value) => value === undefined);
  return isDefault ? [] : [{ ...CONFIGURATION, metadata: { name: 'default' }, spec }];
}

/** The peers come first, so that they are there when the mesh ends. */
export function bgpObjects(cluster: ClusterSpec): KubeObject[] {
  if (!runsBgp(cluster)) return [];
  const peers = new Map(cluster.nodes.flatMap(peersOf).map((peer) => [peer.metadata.name, peer]));
  return [...peers.values(), ...configurationOf(cluster)];
}

/** The configuration comes first, so that the mesh is back when the peers go. */
export function bgpLeftovers(api: KubeClient, cluster: ClusterSpec): Promise<KubeObject[]> {
  return findLeftovers(api, bgpObjects(cluster), /./, { cluster: [CONFIGURATION, PEER], namespaced: [] });
}

export async function inspectBgpLeftovers(cluster: Cluster): Promise<Change> {
  if (!runsBgp(cluster)) return NO_CHANGE;
  return withApi(
    cluster,
    async (api) => removalOf(await bgpLeftovers(api, cluster)),
    () => NO_CHANGE,
  );
}
