// Every URL and certificate name of the cluster, derived from the address plan so that no two can disagree.
import { formatEndpoint } from '../../../transport/errors.js';
import { parseIpAddress, parseIpNetwork, type IpNetwork } from '../../../values/ip.js';
import { ETCD_CLIENT_PORT, ETCD_PEER_PORT } from '../layout.js';
import { keepsLocalProxy, type ClusterSpec } from '../spec.js';
import type { PlannedCluster, PlannedHost } from './plan.js';

export interface Endpoint {
  readonly address: string;
  readonly port: number;
}

const LOOPBACK_NAMES = ['localhost', '127.0.0.1', '::1'];

export function hostPort({ address, port }: Endpoint): string {
  return formatEndpoint(address, port);
}

export function httpsUrl(endpoint: Endpoint): string {
  return `https://${hostPort(endpoint)}`;
}

/** The address or name in a URL, without the brackets of IPv6. */
export function addressIn(url: string): string {
  return URL.canParse(url) ? new URL(url).hostname.replace(/^\[|\]$/g, '') : '';
}

export function etcdPeerUrl({ addresses }: PlannedHost): string {
  return httpsUrl({ address: addresses.etcd.value, port: ETCD_PEER_PORT });
}

export function etcdClientUrl({ addresses }: PlannedHost): string {
  return httpsUrl({ address: addresses.etcd.value, port: ETCD_CLIENT_PORT });
}

/** kubeadm has a pod's API server dial the loopback address of its own family. */
export function localEtcd({ kubeadmCertDir, addresses }: PlannedHost): Endpoint {
  return {
    address: kubeadmCertDir && addresses.etcd.value.includes(':') ? '::1' : '127.0.0.1',
    port: ETCD_CLIENT_PORT,
  };
}

function ownNames({ name, addresses }: PlannedHost): string[] {
  return [name.toLowerCase(), ...addresses.binds.map(({ value }) => value), addresses.access.value];
}

/** A member's own names only, so that adding a member reissues nothing. */
export function etcdCertificateNames(host: PlannedHost): string[] {
  const { etcd_cert_alt_names: names, etcd_cert_alt_ips: addresses } = host.settings;
  // etcd refuses a peer whose source address is not in its certificate.
  const own = [...ownNames(host), host.addresses.etcd.value, ...(host.peerSources ?? [])];
  return [...new Set([...LOOPBACK_NAMES, ...own, ...names, ...addresses])];
}

export function apiBalancer({ settings }: ClusterSpec): Endpoint | undefined {
  const balancer = settings.loadbalancer_apiserver;
  const address = balancer && (settings.apiserver_loadbalancer_domain_name ?? balancer.address);
  return address === undefined ? undefined : { address, port: balancer?.port ?? settings.kube_apiserver_port };
}

/** With one API server there is nothing to balance, so workers dial it directly. */
export function usesLocalProxy(cluster: ClusterSpec): boolean {
  if (keepsLocalProxy(cluster)) return true;
  return (
    cluster.controlPlanes.length > 1 &&
    !apiBalancer(cluster) &&
    cluster.settings.loadbalancer_apiserver_localhost !== false
  );
}

export function localApiServer({ settings }: ClusterSpec): Endpoint {
  return { address: '127.0.0.1', port: settings.kube_apiserver_port };
}

export function apiServerAccess({ settings }: ClusterSpec, { addresses }: PlannedHost): Endpoint {
  return { address: addresses.access.value, port: settings.kube_apiserver_port };
}

/** The one endpoint that reaches an API server from every node. */
export function controlPlaneEndpoint(cluster: PlannedCluster): Endpoint {
  return usesLocalProxy(cluster) ? localApiServer(cluster) : joinEndpoint(cluster);
}

/** What a host that is no node yet can dial: it has neither an API server nor the proxy. */
export function joinEndpoint(cluster: PlannedCluster): Endpoint {
  return apiBalancer(cluster) ?? apiServerAccess(cluster, cluster.controlPlanes[0]!);
}

/** What a node's kubelet dials. A control-plane host never depends on a balancer to come up. */
export function kubeletApiEndpoint(cluster: PlannedCluster, host: PlannedHost): Endpoint {
  return host.isControlPlane ? localApiServer(cluster) : controlPlaneEndpoint(cluster);
}

/** Whether a URL that another tool chose still leads to an API server, from one node or else from all. */
export function isUsableApiUrl(cluster: PlannedCluster, url: string, from?: PlannedHost): boolean {
  const address = addressIn(url);
  if (LOOPBACK_NAMES.includes(address))
    return usesLocalProxy(cluster) || (from ? [from] : cluster.nodes).every(({ isControlPlane }) => isControlPlane);
  const {
    loadbalancer_apiserver: stated,
    apiserver_loadbalancer_domain_name: name,
    kube_apiserver_port: apiPort,
  } = cluster.settings;
  const port = URL.canParse(url) && Number(new URL(url).port || 443);
  // An older kubespray has a name of its own for the balancer.
  const isBalancer = address === stated?.address || (name === undefined ? !parseIpAddress(address) : address === name);
  if (isBalancer && port === apiBalancer(cluster)?.port) return true;
  return port === apiPort && apiServerCertificateNames(cluster).includes(address);
}

export function isUsableJoinUrl(cluster: PlannedCluster, url: string): boolean {
  return !LOOPBACK_NAMES.includes(addressIn(url)) && isUsableApiUrl(cluster, url);
}

export function serviceRanges({ settings, families }: ClusterSpec): IpNetwork[] {
  const ranges = { 4: settings.kube_service_addresses, 6: settings.kube_service_addresses_ipv6 };
  return families.map((family) => parseIpNetwork(ranges[family])!);
}

export function podRanges({ settings, families }: ClusterSpec): IpNetwork[] {
  const ranges = { 4: settings.kube_pods_subnet, 6: settings.kube_pods_subnet_ipv6 };
  return families.map((family) => parseIpNetwork(ranges[family])!);
}

/** Calico hands out addresses by itself, so there the controller manager gives nodes ranges only while each can have one. */
export function allocatesNodeRanges(cluster: ClusterSpec): boolean {
  const { settings, nodes } = cluster;
  const prefixes = { 4: settings.kube_network_node_prefix, 6: settings.kube_network_node_prefix_ipv6 };
  const fits = podRanges(cluster).every(({ version, prefix }) => 2 ** (prefixes[version] - prefix) >= nodes.length);
  return fits || settings.kube_network_plugin !== 'calico' || settings.calico_ipam_host_local;
}

export function apiServiceAddress(cluster: ClusterSpec): string {
  return serviceRanges(cluster)[0]!.at(1n)!.toString();
}

export function clusterDnsAddress(cluster: ClusterSpec): string {
  return cluster.settings.skydns_server ?? serviceRanges(cluster)[0]!.at(3n)!.toString();
}

/** What the kubelets give pods as their name servers. */
export function podResolvers(cluster: ClusterSpec): string[] {
  const { settings } = cluster;
  if (settings.dns_mode === 'none') return [];
  if (settings.dns_mode === 'manual') return settings.manual_dns_server?.match(/[^, ]+/g) ?? [];
  return [settings.enable_nodelocaldns ? settings.nodelocaldns_ip : clusterDnsAddress(cluster)];
}

export function apiServerCertificateNames(cluster: PlannedCluster): string[] {
  const { settings } = cluster;
  const names = [
    ...['kubernetes', 'kubernetes.default', 'kubernetes.default.svc', `kubernetes.default.svc.${settings.dns_domain}`],
    apiServiceAddress(cluster),
    ...LOOPBACK_NAMES,
    settings.apiserver_loadbalancer_domain_name,
    settings.loadbalancer_apiserver?.address,
    settings.kube_vip_address,
    ...settings.supplementary_addresses_in_ssl_keys,
    ...cluster.controlPlanes.flatMap((host) => [...ownNames(host), host.nodeName, host.addresses.apiServer.value]),
  ];
  return [...new Set(names.filter((name) => name !== undefined))];
}
