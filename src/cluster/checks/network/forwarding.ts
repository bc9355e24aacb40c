// Pods do not exist yet, so what a node's firewall does to their packets is read from its rules.
import { finding, type Finding, type PlainCode } from '../../../core/findings.js';
import type { IpNetwork } from '../../../values/ip.js';
import type { Cluster, ClusterHost } from '../../hosts/cluster.js';
import { blameFirewall, type Obstacle } from '../../hosts/firewall/advice.js';
import type { Firewall } from '../../hosts/firewall/read.js';
import { findBlocks, type Packet } from '../../hosts/firewall/rules.js';
import { podRanges } from '../../spec/addresses/endpoints.js';
import type { ClusterSpec } from '../../spec/spec.js';
import { arrivalAddress } from './connections.js';
import { deviceWith } from './packets.js';

/** The device that pods' packets come from, and the tunnel to the other nodes. Undefined for a network of the user's. */
function podDevices({ settings }: ClusterSpec): { pods: string; tunnel: string | undefined } | undefined {
  const flannel = {
    vxlan: `flannel.${settings.flannel_vxlan_vni ?? 1}`,
    wireguard: 'flannel-wg',
    'host-gw': undefined,
  };
  const ipip = settings.calico_ipip_mode === 'Always' ? 'tunl0' : undefined;
  const calico = settings.calico_vxlan_mode === 'Always' ? 'vxlan.calico' : ipip;
  return {
    bridge: { pods: 'cni0', tunnel: undefined },
    flannel: { pods: 'cni0', tunnel: flannel[settings.flannel_backend_type] },
    calico: { pods: 'cali0', tunnel: settings.calico_wireguard_enabled ? 'wireguard.cali' : calico },
    // Cilium forwards in eBPF, mostly past the host's firewall.
    cilium: undefined,
    cni: undefined,
    none: undefined,
  }[settings.kube_network_plugin];
}

function podPackets(cluster: Cluster, host: ClusterHost, range: IpNetwork): Packet[] {
  const devices = podDevices(cluster);
  if (!devices) return [];
  const family = range.version;
  const [pod, otherPod] = [range.at(2n) ?? range.first, range.at(-2n) ?? range.last].map(String) as [string, string];
  const own = arrivalAddress(host, { family });
  const outer = devices.tunnel ?? deviceWith(host, own);
  const common = { family, protocol: 'tcp', port: 53, direction: 'forward', destination: pod } as const;
  const inward = { ...common, inDevice: outer, outDevice: devices.pods };
  const neighbour = cluster.nodes.find((node) => node !== host);
  const toApi = { direction: 'input', port: cluster.settings.kube_apiserver_port, destination: own } as const;
  const packets: (Packet | false | undefined)[] = [
    { ...common, source: otherPod, inDevice: devices.pods, outDevice: neighbour ? outer : devices.pods },
    neighbour && { ...inward, source: otherPod },
    neighbour && !devices.tunnel && { ...inward, source: arrivalAddress(neighbour, { family }) },
    host.isControlPlane &&
      family === cluster.families[0] && { ...common, ...toApi, source: pod, inDevice: devices.pods },
  ];
  return packets.filter((packet) => typeof packet === 'object');
}

/** `opensApi` says that another finding opens the API server's port to everyone. */
export function forwardingFindings(
  cluster: Cluster,
  host: ClusterHost,
  firewall: Firewall,
  opensApi: boolean,
): Finding[] {
  const obstacles = podRanges(cluster).flatMap((range) =>
    podPackets(cluster, host, range).flatMap((packet): Obstacle[] => {
      const { direction, family, protocol, port } = packet;
      const opening = {
        direction,
        family,
        peers: [range.toString()],
        ...(direction === 'input' && { protocol, port }),
      };
      // Every pod network appends rules of its own to FORWARD, which come before that chain's policy.
      return findBlocks(firewall.tables, packet)
        .filter(({ certainty, diversion }) => certainty === 'certain' && !diversion)
        .filter(({ byPolicy, table }) => !(direction === 'forward' && byPolicy && table.tool === 'iptables'))
        .map((block) => ({ block, opening }));
    }),
  );
  const report = (direction: Packet['direction'], code: PlainCode, message: string): Finding[] => {
    const own = obstacles.filter(({ opening }) => opening.direction === direction);
    const found = finding({ code, hosts: [host.name], message, fix: '', source: host.source() });
    return own.length > 0 ? [blameFirewall(found, firewall, own)] : [];
  };
  return [
    ...firewall.unread.map((unread): Finding => ({ ...unread.toFinding(), severity: 'warning' })),
    ...report('forward', 'forwarding-blocked', `${host.name} would not forward the traffic of pods`),
    ...(opensApi ? [] : report('input', 'pod-network-blocked', `pods on ${host.name} could not reach its API server`)),
  ];
}
