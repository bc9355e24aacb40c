import { controlPlaneEndpoint, etcdClientUrl, hostPort, podRanges, serviceRanges } from '../addresses/endpoints.js';
import { apiServerCertificateNames } from '../addresses/endpoints.js';
import type { PlannedCluster, PlannedHost } from '../addresses/plan.js';
import { CRI_SOCKET, ETCD_CA, etcdLeafPaths } from '../layout.js';
import { withPassedFields } from '../spec/declare.js';
import { proxyFields } from '../spec/features/network.js';
import { isOlderThan } from '../spec/spec.js';
import { componentOptions, PATCH_DIR } from './component-options.js';
import { featureGateFields } from './kubelet-options.js';

export const COMPONENTS = ['kube-apiserver', 'kube-controller-manager', 'kube-scheduler'] as const;
export type Component = (typeof COMPONENTS)[number];

/** Holds a digest of what a component reads only when it starts, so that a change there restarts its pod. */
export const INPUTS_VARIABLE = 'TSPROV_INPUTS';

type Flags = Readonly<Record<string, string | undefined>>;

function readsOnlyV1beta3({ settings }: PlannedCluster): boolean {
  return isOlderThan(settings, '1.31');
}

function apiVersion(cluster: PlannedCluster): string {
  return `kubeadm.k8s.io/${readsOnlyV1beta3(cluster) ? 'v1beta3' : 'v1beta4'}`;
}

function flagsAndInputs(cluster: PlannedCluster, flags: Flags, digest: string | undefined): object {
  const given = Object.entries(flags).filter(([, value]) => value !== undefined);
  if (!readsOnlyV1beta3(cluster)) {
    const extraEnvs = digest && [{ name: INPUTS_VARIABLE, value: digest }];
    return { extraArgs: given.map(([name, value]) => ({ name, value })), extraEnvs };
  }
  // This format cannot set a variable. The log level of a source file that does not exist changes nothing either.
  const levels = [flags.vmodule, digest && `${INPUTS_VARIABLE}_${digest}=0`].filter(Boolean).join(',');
  const takesLevels = levels !== '' && flags['logging-format'] !== 'json';
  return { extraArgs: { ...Object.fromEntries(given), ...(takesLevels && { vmodule: levels }) } };
}

export function initConfiguration(cluster: PlannedCluster, host: PlannedHost): object {
  const files = COMPONENTS.flatMap((component) => componentOptions(cluster.settings, host, component).files);
  // kubeadm's preflight would pull its own choice of CoreDNS and pause, which no pod runs.
  const pulling = cluster.settings.tsprov_bundle === undefined ? {} : { imagePullPolicy: 'Never' };
  return {
    apiVersion: apiVersion(cluster),
    kind: 'InitConfiguration',
    // kubeadm makes a token along with the roles that let kubelets renew their certificates. Nothing uses it.
    bootstrapTokens: [{ ttl: '1m' }],
    localAPIEndpoint: {
      advertiseAddress: host.addresses.apiServer.value,
      bindPort: cluster.settings.kube_apiserver_port,
    },
    nodeRegistration: { name: host.nodeName, criSocket: CRI_SOCKET, ...pulling },
    patches: files.some(({ path }) => path.startsWith(PATCH_DIR)) ? { directory: PATCH_DIR } : undefined,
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
  const component = (name: Component, own: Flags, extra: Flags): object => {
    const { flags, volumes } = componentOptions(settings, host, name);
    const gates = settings.kube_feature_gates.join(',') || undefined;
    return {
      ...flagsAndInputs(cluster, { 'feature-gates': gates, ...own, ...flags, ...extra }, inputs?.[name]),
      extraVolumes: volumes.length > 0 ? volumes : undefined,
    };
  };
  const apiServerFlags = {
    'service-node-port-range': settings.kube_apiserver_node_port_range,
    'bind-address': cluster.families.includes(6) ? '::' : undefined,
    // Open watches would hold each restart up for half a minute.
    'shutdown-watch-termination-grace-period': '2s',
  };
  return {
    apiVersion: apiVersion(cluster),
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
    dns: readsOnlyV1beta3(cluster) ? undefined : { disabled: true },
    apiServer: {
      ...component('kube-apiserver', apiServerFlags, settings.kube_kubeadm_apiserver_extra_args),
      certSANs: apiServerCertificateNames(cluster),
    },
    controllerManager: component(
      'kube-controller-manager',
      { ...nodeMaskFlags(cluster), 'cluster-signing-cert-file': signerFile },
      settings.kube_kubeadm_controller_extra_args,
    ),
    scheduler: component('kube-scheduler', {}, settings.kube_kubeadm_scheduler_extra_args),
  };
}

export function kubeProxyConfiguration(cluster: PlannedCluster, mode: string): object {
  const { settings } = cluster;
  const gates =
    settings.kube_proxy_feature_gates.length > 0 ? settings.kube_proxy_feature_gates : settings.kube_feature_gates;
  const configuration = {
    apiVersion: 'kubeproxy.config.k8s.io/v1alpha1',
    kind: 'KubeProxyConfiguration',
    mode,
    bindAddress: cluster.families[0] === 6 ? '::' : '0.0.0.0',
    clusterCIDR: podRanges(cluster).join(','),
    conntrack: { maxPerCore: settings.kube_proxy_conntrack_max_per_core },
    ipvs: { strictARP: settings.kube_proxy_strict_arp },
    ...(gates.length > 0 && { featureGates: featureGateFields(gates) }),
  };
  return withPassedFields(configuration, proxyFields, settings);
}
