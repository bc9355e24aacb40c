// Every connection that the cluster will make between hosts. Their number grows in step with the workers.
import { isIPv6 } from 'node:net';
import type { IpVersion } from '../../../values/ip.js';
import { TYPHA_PORT } from '../../components/network/typha.js';
import type { ClusterHost } from '../../hosts/cluster.js';
import type { Protocol } from '../../hosts/firewall/rules.js';
import { apiBalancer, usesLocalProxy } from '../../spec/addresses/endpoints.js';
import type { Address, PlannedHost } from '../../spec/addresses/plan.js';
import { ETCD_CLIENT_PORT, ETCD_PEER_PORT, KUBELET_PORT } from '../../spec/layout.js';
import type { ClusterSpec } from '../../spec/spec.js';

export type Service = 'etcd-peer' | 'etcd-client' | 'api' | 'kubelet' | 'pod-network';

export interface Connection<H extends PlannedHost = ClusterHost> {
  readonly service: Service;
  readonly protocol: Protocol;
  /** Undefined for IP in IP. */
  readonly port: number | undefined;
  readonly from: H;
  /** Undefined for the API's balancer. */
  readonly to: H | undefined;
  /** What is dialled: an address or a name. */
  readonly address: Address;
  readonly family: IpVersion;
}

type Port = Pick<Connection, 'protocol' | 'port'>;

/** Each node tries the pod network on so many others. Up to one more node than this, that is every pair. */
const RING_NEIGHBOURS = 3;
const PORTS = { calicoVxlan: 4789, flannelVxlan: 8472, bgp: 179, wireguard: { 4: 51820, 6: 51821 } };
const CILIUM_PORTS = { vxlan: [8472], geneve: [6081], disabled: [] };

export function podNetworkPorts({ settings }: ClusterSpec, family: IpVersion): Port[] {
  const udp = (port: number): Port => ({ protocol: 'udp', port });
  if (settings.kube_network_plugin === 'flannel') {
    const ports = {
      vxlan: [settings.flannel_vxlan_port ?? PORTS.flannelVxlan],
      wireguard: [PORTS.wireguard[family]],
      'host-gw': [],
    };
    return ports[settings.flannel_backend_type].map(udp);
  }
  if (settings.kube_network_plugin === 'cilium') return CILIUM_PORTS[settings.cilium_tunnel_mode].map(udp);
  if (settings.kube_network_plugin !== 'calico') return [];
  const ports: (Port | false)[] = [
    settings.calico_vxlan_mode !== 'Never' && udp(settings.calico_vxlan_port ?? PORTS.calicoVxlan),
    settings.calico_network_backend === 'bird' && { protocol: 'tcp', port: PORTS.bgp },
    settings.calico_wireguard_enabled === true && family === 4 && udp(PORTS.wireguard[4]),
    settings.typha_enabled && { protocol: 'tcp', port: TYPHA_PORT },
    settings.calico_ipip_mode !== 'Never' && family === 4 && { protocol: 'ipip', port: undefined },
  ];
  return ports.filter((port) => port !== false);
}

export function plannedConnections<H extends PlannedHost>(
  cluster: ClusterSpec<H>,
  withKubernetes: boolean,
): Connection<H>[] {
  const { etcdHosts, controlPlanes, nodes, settings } = cluster;
  const tcp = (
    service: Service,
    port: number,
    sources: readonly H[],
    to: H | undefined,
    address: Address,
  ): Connection<H>[] =>
    [...new Set(sources)].map((from): Connection<H> => {
      const family = isIPv6(address.value) ? 6 : /^[\d.]+$/.test(address.value) ? 4 : cluster.families[0];
      return { service, protocol: 'tcp', port, from, to, address, family };
    });
  const etcd = etcdHosts.flatMap((to) => [
    ...tcp('etcd-peer', ETCD_PEER_PORT, etcdHosts, to, to.addresses.etcd),
    ...tcp('etcd-client', ETCD_CLIENT_PORT, [to, ...controlPlanes], to, to.addresses.etcd),
  ]);
  if (!withKubernetes) return etcd;

  const balancer = apiBalancer(cluster);
  const api = controlPlanes.flatMap((to, index) => {
    const { access, apiServer } = to.addresses;
    // Pods reach every API server at the address that it publishes; kubelets and kube-proxy use the endpoint.
    const proxied = usesLocalProxy(cluster) ? nodes.filter(({ isControlPlane }) => !isControlPlane) : undefined;
    const viaAccess = access.value === apiServer.value ? [] : (proxied ?? (index === 0 && !balancer ? nodes : []));
    const port = settings.kube_apiserver_port;
    return [...tcp('api', port, nodes, to, apiServer), ...tcp('api', port, viaAccess, to, access)];
  });
  const origin = settings.apiserver_loadbalancer_domain_name
    ? 'apiserver_loadbalancer_domain_name'
    : 'loadbalancer_apiserver';
  const balanced = balancer
    ? tcp('api', balancer.port, nodes, undefined, { value: balancer.address, origin, source: cluster.source(origin) })
    : [];
  const kubelets = nodes.flatMap((to) => tcp('kubelet', KUBELET_PORT, controlPlanes, to, to.addresses.bind));
  return [...etcd, ...api, ...balanced, ...kubelets, ...podNetworkRing(cluster)];
}

function podNetworkRing<H extends PlannedHost>(cluster: ClusterSpec<H>): Connection<H>[] {
  const { nodes } = cluster;
  const steps = Array.from({ length: Math.min(RING_NEIGHBOURS, nodes.length - 1) }, (_, index) => index + 1);
  const pairs = nodes.flatMap((from, index) =>
    steps.map((step) => ({ from, to: nodes[(index + step) % nodes.length]! })),
  );
  return cluster.families.flatMap((family, index) =>
    podNetworkPorts(cluster, family).flatMap((port) =>
      pairs.map(({ from, to }): Connection<H> => {
        return { service: 'pod-network', ...port, from, to, address: to.addresses.binds[index]!, family };
      }),
    ),
  );
}

/** The address of a host that the connection has to arrive at. */
export function arrivalAddress({ addresses }: PlannedHost, { family }: Pick<Connection, 'family'>): string {
  return (addresses.binds.find(({ value }) => isIPv6(value) === (family === 6)) ?? addresses.bind).value;
}
