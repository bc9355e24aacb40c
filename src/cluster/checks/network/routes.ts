// The cluster's ranges and its pod network against the hosts' routing tables.
import { finding, type Finding, type Severity } from '../../../core/findings.js';
import { nonEmptyLines, readAnswer } from '../../../transport/probe.js';
import { IpNetwork, parseIpAddress, parseIpNetwork } from '../../../values/ip.js';
import { parseRoute, routesTo } from '../../hosts/addresses/lookup.js';
import type { Cluster, ClusterHost } from '../../hosts/cluster.js';
import { routeTable } from '../../hosts/survey.js';
import { apiServiceAddress, serviceRanges } from '../../spec/addresses/endpoints.js';
import { listNames, namesOf } from '../../spec/spec.js';
import type { LiveCheck } from '../live.js';
import { clusterRanges, overlapFinding, type NamedRange } from '../ranges.js';
import { canBeProbed } from './connection-check.js';
import { groupBy } from '../../../core/group-by.js';

const POD_DEVICE = /^(cni|cali|flannel|vxlan|tunl|kube-|nodelocaldns|cilium|lxc|veth|weave)/;
/** A route wider than this, such as a cloud's 10.0.0.0/8, leads to a whole private space and not to one network. */
const WIDEST_NETWORK = { 4: 16, 6: 48 };
/** A VPN takes over the default route with a few routes of at most this length. */
const DEFAULT_LIKE = 7;

export interface Overlap {
  readonly what: string;
  readonly severity: Severity;
}

/** What on a host collides with a range. `routes` is the output of `ip route`. */
export function overlapsOn(
  { survey }: Pick<ClusterHost, 'survey'>,
  routes: string,
  { range }: NamedRange,
  nodeAddresses: ReadonlySet<string>,
): Overlap[] {
  const addresses = survey.addresses
    .filter(({ device, address }) => !POD_DEVICE.test(device) && range.contains(parseIpAddress(address)!))
    .filter(({ isCandidate }) => isCandidate || !survey.installed.kubelet)
    .map(({ address, device }): Overlap => ({ what: `${address} on ${device}`, severity: 'error' }));
  if (addresses.length > 0) return addresses;
  return nonEmptyLines(routes).flatMap((line): Overlap[] => {
    const network = parseIpNetwork(line.split(' ', 1)[0]!);
    if (!network?.overlaps(range) || network.prefix <= DEFAULT_LIKE) return [];
    const { device = '', gateway = '' } = parseRoute(line);
    // Routes to parts of the range are the pod network's if they lead to a node, or are on one that runs.
    const isOwn =
      POD_DEVICE.test(device) || ((survey.installed.kubelet || nodeAddresses.has(gateway)) && range.contains(network));
    const isWide = network.prefix < Math.min(range.prefix, WIDEST_NETWORK[range.version]);
    return isOwn ? [] : [{ what: `the route ${line.trim()}`, severity: isWide ? 'warning' : 'error' }];
  });
}

export const rangeCheck: LiveCheck = {
  name: 'live-ranges',
  async run({ cluster }) {
    const tables = await Promise.all(cluster.nodes.map(({ remote }) => readAnswer(remote, routeTable())));
    const nodeAddresses = new Set(cluster.nodes.flatMap(({ addresses }) => addresses.binds.map(({ value }) => value)));
    return clusterRanges(cluster).flatMap((entry) => {
      const found = cluster.hosts.flatMap((host) => {
        const routes = host.isNode ? tables[cluster.nodes.indexOf(host)]! : '';
        return overlapsOn(host, routes, entry, nodeAddresses).map((overlap) => ({ ...overlap, host }));
      });
      return Array.from(groupBy(found, ({ severity }) => severity)).map(([severity, group]): Finding => {
        const names = [...new Set(group.map(({ host }) => host.name))];
        const evidence = group.slice(0, 12).map(({ host, what }) => `${host.name}: ${what}`);
        return { ...overlapFinding(cluster, entry, `a network of ${listNames(names)}`, names), severity, evidence };
      });
    });
  },
};

function subnetOf({ addresses, survey }: ClusterHost, index: number): string {
  const { value } = addresses.binds[index]!;
  const { prefix } = survey.addresses.find(({ address }) => address === value)!;
  return new IpNetwork(parseIpAddress(value)!, prefix).canonical().toString();
}

/** The nodes outside the subnet that most share are asked how they would reach it. */
async function strayNodes(cluster: Cluster, index: number): Promise<Finding[]> {
  const { kube_network_plugin: plugin, flannel_backend_type: backend } = cluster.settings;
  const needsOneLink = plugin === 'bridge' || (plugin === 'flannel' && backend === 'host-gw');
  const subnets = [...groupBy(cluster.nodes.filter(canBeProbed), (host) => subnetOf(host, index)).values()];
  const [most, ...others] = subnets.sort((one, other) => other.length - one.length);
  const strays = others.flat().map(async (host): Promise<Finding[]> => {
    const target = most![0]!.addresses.binds[index]!.value;
    const route = (await routesTo(host.remote, [target])).get(target);
    const common = { hosts: [host.name], source: host.addresses.binds[index]!.source };
    // A missing route in the first family shows in the connections.
    if (!route && index > 0) {
      const message = `${host.name} has no IPv6 route to ${listNames(namesOf(most!))}`;
      const fix = `Give ${host.name} a route to ${target}, or set ipv6_stack: false.`;
      return [finding({ ...common, code: 'ipv6-unsupported-path', message, fix })];
    }
    if (!needsOneLink || !route?.gateway) return [];
    return [
      finding({
        ...common,
        code: 'nodes-not-on-one-link',
        message: `${host.name} reaches ${listNames(namesOf(most!))} only through ${route.gateway}, but the ${plugin} network routes from node to node`,
        evidence: [
          `${host.name} is in ${subnetOf(host, index)}`,
          `${most![0]!.name} is in ${subnetOf(most![0]!, index)}`,
        ],
        fix: 'Put the nodes in one subnet, or set kube_network_plugin to calico, or to flannel with its vxlan backend.',
      }),
    ];
  });
  return (await Promise.all(strays)).flat();
}

export const linkCheck: LiveCheck = {
  name: 'node-links',
  run: async ({ cluster, withKubernetes }) =>
    withKubernetes ? (await Promise.all(cluster.families.map((_, index) => strayNodes(cluster, index)))).flat() : [],
};

/** A connection needs a route before kube-proxy's rules can redirect it. IPVS gives the host those addresses itself. */
export const serviceRouteCheck: LiveCheck = {
  name: 'service-route',
  async run({ cluster, withKubernetes }) {
    if (!withKubernetes || cluster.settings.kube_proxy_mode === 'ipvs') return [];
    const address = apiServiceAddress(cluster);
    const routed = await Promise.all(
      cluster.nodes.map(async ({ remote }) => (await routesTo(remote, [address])).get(address)),
    );
    const hosts = namesOf(cluster.nodes.filter((host, index) => canBeProbed(host) && !routed[index]));
    if (hosts.length === 0) return [];
    const message = `${listNames(hosts)} cannot reach any service: no route covers ${address}`;
    const fix = `Give each a default route, or a lasting route like: ip route add ${serviceRanges(cluster)[0]!.toString()} dev DEVICE`;
    return [finding({ code: 'service-range-unrouted', hosts, message, fix })];
  },
};
