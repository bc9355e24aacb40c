import { NO_CHANGE, type Change } from '../../hosts/change.js';
import type { Cluster } from '../../hosts/cluster.js';
import { withApi } from '../../kube-api/client.js';
import type { NodeObject } from '../../spec/objects/types.js';
import { listNodes } from '../kubelet/nodes.js';

/**
 * Each node's pod ranges, with the address that leads to each. A node that the inventory does not list keeps its
 * route. Only a plan sees the stand-in for a range to come.
 */
export async function inspectPodRoutes(cluster: Cluster): Promise<Change> {
  // A run that took no answer for no nodes would delete every route.
  const nodes = await withApi(cluster, listNodes, cluster.forecast && (() => new Map<string, NodeObject>()));
  const hosts = new Map(cluster.nodes.map((host) => [host.nodeName, host]));
  const routes = [...new Set([...hosts.keys(), ...nodes.keys()])].sort().flatMap((name) => {
    const [host, node] = [hosts.get(name), nodes.get(name)];
    const internal = node?.status.addresses?.filter(({ type }) => type === 'InternalIP').map(({ address }) => address);
    const addresses = host?.addresses.binds.map(({ value }) => value) ?? internal ?? [];
    const ranges = node?.spec.podCIDRs ?? (host && cluster.forecast ? addresses.map(() => `<range of ${name}>`) : []);
    return ranges.slice(0, addresses.length).map((range, index) => ({ node: name, range, via: addresses[index] }));
  });
  return { ...NO_CHANGE, result: { routes } };
}
