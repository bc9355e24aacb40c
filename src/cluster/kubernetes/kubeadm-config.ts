import { controlPlaneEndpoint, etcdClientUrl, hostPort, podRanges, serviceRanges } from '../addresses/endpoints.js';
import { apiServerCertificateNames } from '../addresses/endpoints.js';
import type { PlannedCluster, PlannedHost } from '../addresses/plan.js';
import { CRI_SOCKET, ETCD_CA, etcdLeafPaths } from '../layout.js';

export const COMPONENTS = ['kube-apiserver', 'kube-controller-manager', 'kube-scheduler'] as const;
export type Component = (typeof COMPONENTS)[number];

/** Holds a digest of what a component reads only when it starts, so that a change there restarts its pod. */
export const INPUTS_VARIABLE = 'TSPROV_INPUTS';

const API_VERSION = 'kubeadm.k8s.io/v1beta4';

function flagList(flags: Readonly<Record<string, string | undefined>>): { name: string; value: string }[] {
  return Object.entries(flags).flatMap(([name, value]) => (value === undefined ? [] : [{ name, value }]));
}

export function initConfiguration(cluster: PlannedCluster, host: PlannedHost): object {
  return {
    apiVersion: API_VERSION,
    kind: 'InitConfiguration',
    // kubeadm makes a token along with the roles that let kubelets renew their certificates. Nothing uses it.
    bootstrapTokens: [{ ttl: '1m' }],
    localAPIEndpoint: {
      advertiseAddress: host.addresses.apiServer.value,
      bindPort: cluster.settings.kube_apiserver_port,
    },
    nodeRegistration: { name: host.nodeName, criSocket: CRI_SOCKET },
  };
}

function nodeMaskFlags({ settings, families }: PlannedCluster): Record<string, string> {
  const prefixes = { 4: settings.kube_network_node_prefix, 6: settings.kube_network_node_prefix_ipv6 };
  return Object.fromEntries(
    // kubeadm checks the pod range against this form of the flag alone.
    families.map((family) => [`node-cidr-mask-size-ipv${family}`, String(prefixes[family])]),
  );
}

/** What a host's configuration has beyond the one that the cluster shares. */
export interface HostParticulars {
  readonly inputs?: Readonly<Record<Component, string>>;
  /** Set where `ca.crt` may hold several certificates, which the controller manager cannot sign with. */
  readonly signerFile?: string | undefined;
}

export function clusterConfiguration(
  cluster: PlannedCluster,
  host: PlannedHost,
  { inputs, signerFile }: HostParticulars = {},
): object {
  const { settings } = cluster;
  const etcdClient = etcdLeafPaths('node', host.name);
  const component = (name: Component, flags: Record<string, string | undefined>): object => ({
    extraArgs: flagList({ 'feature-gates': settings.kube_feature_gates.join(',') || undefined, ...flags }),
    extraEnvs: inputs && [{ name: INPUTS_VARIABLE, value: inputs[name] }],
  });
  const apiServerFlags = {
    'service-node-port-range': settings.kube_apiserver_node_port_range,
    'bind-address': cluster.families.includes(6) ? '::' : undefined,
    // Open watches would hold each restart up for half a minute.
    'shutdown-watch-termination-grace-period': '2s',
    ...settings.kube_kubeadm_apiserver_extra_args,
  };
  return {
    apiVersion: API_VERSION,
    kind: 'ClusterConfiguration',
    clusterName: settings.cluster_name,
    kubernetesVersion: `v${settings.kube_version}`,
    imageRepository: settings.kube_image_repo,
    certificatesDir: settings.kube_cert_dir,
    controlPlaneEndpoint: hostPort(controlPlaneEndpoint(cluster)),
    networking: {
      dnsDomain: settings.dns_domain,
      serviceSubnet: serviceRanges(cluster).join(','),
      podSubnet: podRanges(cluster).join(','),
    },
    etcd: {
      external: {
        endpoints: cluster.etcdHosts.map(etcdClientUrl),
        caFile: ETCD_CA.certificate,
        certFile: etcdClient.certificate,
        keyFile: etcdClient.key,
      },
    },
    // The network role installs CoreDNS, at kubespray's address.
    dns: { disabled: true },
    apiServer: { ...component('kube-apiserver', apiServerFlags), certSANs: apiServerCertificateNames(cluster) },
    controllerManager: component('kube-controller-manager', {
      ...nodeMaskFlags(cluster),
      'cluster-signing-cert-file': signerFile,
      ...settings.kube_kubeadm_controller_extra_args,
    }),
    scheduler: component('kube-scheduler', settings.kube_kubeadm_scheduler_extra_args),
  };
}

export function kubeProxyConfiguration(cluster: PlannedCluster, mode: string): object {
  const { settings } = cluster;
  return {
    apiVersion: 'kubeproxy.config.k8s.io/v1alpha1',
    kind: 'KubeProxyConfiguration',
    mode,
    bindAddress: cluster.families[0] === 6 ? '::' : '0.0.0.0',
    clusterCIDR: podRanges(cluster).join(','),
    conntrack: { maxPerCore: settings.kube_proxy_conntrack_max_per_core },
    ipvs: { strictARP: settings.kube_proxy_strict_arp },
  };
}
