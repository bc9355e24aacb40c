import { sh, type Command } from '../../../transport/command.js';
import type { ClusterHost } from '../../hosts/cluster.js';
import {
  allocatesNodeRanges,
  controlPlaneEndpoint,
  etcdClientUrl,
  hostPort,
  podRanges,
  serviceRanges,
} from '../../spec/addresses/endpoints.js';
import { apiServerCertificateNames } from '../../spec/addresses/endpoints.js';
import type { PlannedCluster, PlannedHost } from '../../spec/addresses/plan.js';
import { withField, withPassedFields } from '../../spec/declare.js';
import { controlPlaneVariables } from '../../spec/features/control-plane.js';
import { proxyFields } from '../../spec/features/network.js';
import type { JsonObject } from '../../spec/kinds.js';
import { CRI_SOCKET, etcdAuthorityPaths, etcdLeafPaths } from '../../spec/layout.js';
import { imposes, isOlderThan } from '../../spec/spec.js';
import { etcdImage } from '../etcd/configuration.js';
import { featureGateFields } from '../kubelet/options.js';
import { withoutRemovedGateFields } from '../kubelet/removed-gates.js';
import { COMPONENTS, type Component, INPUTS_VARIABLE } from '../kubelet/static-pod.js';
import { keptFlags, withKeptVolumes, type Flags } from './adopted-pods.js';
import { controlPlaneBasis } from './basis.js';
import { componentOptions, PATCH_DIR } from './options.js';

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
    return {
      extraArgs: given.flatMap(([name, values]) => [values].flat().map((value) => ({ name, value }))),
      extraEnvs,
    };
  }
  // This format cannot set a variable. The log level of a source file that does not exist changes nothing either.
  const levels = [flags.vmodule, digest && `${INPUTS_VARIABLE}_${digest}=0`].filter(Boolean).join(',');
  const takesLevels = levels !== '' && flags['logging-format'] !== 'json';
  const single = given.map(([name, values]) => [name, [values].flat()[0]]);
  return { extraArgs: { ...(Object.fromEntries(single) as object), ...(takesLevels && { vmodule: levels }) } };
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
    patches:
      controlPlaneBasis(host).keepsEdits || files.some(({ path }) => path.startsWith(PATCH_DIR))
        ? { directory: PATCH_DIR }
        : undefined,
  };
}

function nodeMaskFlags({ settings, families }: PlannedCluster): Record<string, string> {
  const prefixes = { 4: settings.kube_network_node_prefix, 6: settings.kube_network_node_prefix_ipv6 };
  return Object.fromEntries(
    // kubeadm checks the pod range against this form of the flag alone.
    families.map((family) => [`node-cidr-mask-size-ipv${family}`, String(prefixes[family])]),
  );
}

/** What the inventory, or a rotation, asks of a component. */
export function askedFlags(cluster: PlannedCluster, host: PlannedHost, name: Component, signerFile?: string): Flags {
  const { settings } = cluster;
  const isDefaultRange = !imposes(host, 'kube_apiserver_node_port_range');
  const [own, extra] = (
    {
      'kube-apiserver': [
        isDefaultRange ? {} : { 'service-node-port-range': settings.kube_apiserver_node_port_range },
        'kube_kubeadm_apiserver_extra_args',
      ],
      'kube-controller-manager': [
        signerFile === undefined ? {} : { 'cluster-signing-cert-file': signerFile },
        'kube_kubeadm_controller_extra_args',
      ],
      'kube-scheduler': [{}, 'kube_kubeadm_scheduler_extra_args'],
    } as const
  )[name];
  const gates = settings.kube_feature_gates.join(',');
  return {
    ...(gates && { 'feature-gates': gates }),
    ...own,
    ...componentOptions(settings, host, name).flags,
    ...settings[extra],
    ...host.settings[extra],
  };
}

/** The flags that give way to those that are asked for. */
function baseFlags(cluster: PlannedCluster, host: PlannedHost, name: Component): Flags {
  // Open watches would hold each restart up for half a minute.
  const quickStop = name === 'kube-apiserver' && { 'shutdown-watch-termination-grace-period': '2s' };
  if (controlPlaneBasis(host).manifests[name]) return { ...quickStop, ...keptFlags(cluster.settings, host, name) };
  return {
    ...(name === 'kube-controller-manager' && nodeMaskFlags(cluster)),
    ...(name === 'kube-controller-manager' && !allocatesNodeRanges(cluster) && { 'allocate-node-cidrs': 'false' }),
    ...(quickStop && cluster.families.includes(6) && { 'bind-address': '::' }),
    ...quickStop,
    profiling: 'false',
  };
}

export function etcdSection(cluster: PlannedCluster, host: PlannedHost): JsonObject {
  if (host.kubeadmCertDir) {
    const { repository, tag } = etcdImage(host);
    return {
      local: {
        imageRepository: repository.replace(/\/etcd$/, ''),
        imageTag: tag,
        dataDir: host.settings.etcd_data_dir,
      },
    };
  }
  const { certificate: certFile, key: keyFile } = etcdLeafPaths('node', host);
  const endpoints = cluster.etcdHosts.map(etcdClientUrl);
  return { external: { endpoints, caFile: etcdAuthorityPaths(host).certificate, certFile, keyFile } };
}

/** For `kubeadm certs renew`. Its defaults are left out, and its older format has no such fields. */
function lifetimes(cluster: PlannedCluster): object {
  const fields = [
    ['certificateValidityPeriod', 'kube_cert_validity_period'],
    ['caCertificateValidityPeriod', 'kube_ca_cert_validity_period'],
  ] as const;
  const stated = fields.filter(([, name]) => cluster.settings[name] !== controlPlaneVariables[name].default);
  return readsOnlyV1beta3(cluster)
    ? {}
    : Object.fromEntries(stated.map(([field, name]) => [field, cluster.settings[name]]));
}

/** For `kubeadm certs renew` too. Its older format can name no size. */
function keyAlgorithm(cluster: PlannedCluster): object {
  const algorithm = cluster.settings.kube_asymmetric_encryption_algorithm;
  if (algorithm === 'RSA-2048') return {};
  if (!readsOnlyV1beta3(cluster)) return { encryptionAlgorithm: algorithm };
  return algorithm === 'ECDSA-P256' ? { featureGates: { PublicKeysECDSA: true } } : {};
}

/** What a host's configuration has beyond the one that the cluster shares. */
export interface HostParticulars {
  readonly inputs?: Readonly<Record<Component, string>>;
  /** Set where `ca.crt` may hold several certificates, which the controller manager cannot sign with. */
  readonly signerFile?: string | undefined;
  readonly volumePluginDir?: string | undefined;
}

export function clusterConfiguration(
  cluster: PlannedCluster,
  host: PlannedHost,
  { inputs, signerFile, volumePluginDir }: HostParticulars = {},
): object {
  const { settings } = cluster;
  const component = (name: Component): object => {
    const plugins = name === 'kube-controller-manager' &&
      volumePluginDir && { 'flex-volume-plugin-dir': volumePluginDir };
    const flags = { ...plugins, ...baseFlags(cluster, host, name), ...askedFlags(cluster, host, name, signerFile) };
    const volumes = withKeptVolumes(host, name, componentOptions(settings, host, name).volumes);
    return {
      ...flagsAndInputs(cluster, flags, inputs?.[name]),
      extraVolumes: volumes.length > 0 ? volumes : undefined,
    };
  };
  return {
    apiVersion: apiVersion(cluster),
    kind: 'ClusterConfiguration',
    clusterName: settings.cluster_name,
    kubernetesVersion: `v${settings.kube_version}`,
    imageRepository: settings.kube_image_repo,
    certificatesDir: settings.kube_cert_dir,
    ...lifetimes(cluster),
    ...keyAlgorithm(cluster),
    controlPlaneEndpoint: hostPort(controlPlaneEndpoint(cluster)),
    networking: {
      dnsDomain: settings.dns_domain,
      serviceSubnet: serviceRanges(cluster).join(','),
      podSubnet: podRanges(cluster).join(','),
    },
    etcd: etcdSection(cluster, host),
    // The network role installs CoreDNS, at kubespray's address.
    dns: readsOnlyV1beta3(cluster) ? undefined : { disabled: true },
    apiServer: { ...component('kube-apiserver'), certSANs: apiServerCertificateNames(cluster) },
    controllerManager: component('kube-controller-manager'),
    scheduler: component('kube-scheduler'),
  };
}

/** kube-proxy's `running` fields, with what the inventory says. */
export function statedProxyFields({ settings, controlPlanes }: PlannedCluster, running: JsonObject): JsonObject {
  const gates =
    settings.kube_proxy_feature_gates.length > 0 ? settings.kube_proxy_feature_gates : settings.kube_feature_gates;
  const table = {
    kube_proxy_mode: 'mode',
    kube_proxy_conntrack_max_per_core: 'conntrack.maxPerCore',
    kube_proxy_strict_arp: 'ipvs.strictARP',
  } as const;
  const [first] = controlPlanes;
  const base = Object.entries(table).reduce(
    (fields, [variable, target]) => {
      const value = settings[variable as keyof typeof table];
      return value === undefined || (first && !imposes(first, variable))
        ? fields
        : withField(fields, target.split('.'), value);
    },
    withoutRemovedGateFields(settings, running),
  );
  return withPassedFields(
    { ...base, ...(gates.length > 0 && { featureGates: featureGateFields(gates) }) },
    proxyFields,
    settings,
  );
}

export function kubeProxyConfiguration(cluster: PlannedCluster, mode: string): object {
  return statedProxyFields(cluster, {
    apiVersion: 'kubeproxy.config.k8s.io/v1alpha1',
    kind: 'KubeProxyConfiguration',
    mode,
    bindAddress: cluster.families[0] === 6 ? '::' : '0.0.0.0',
    clusterCIDR: podRanges(cluster).join(','),
  });
}

export function kubeadm({ settings }: ClusterHost): Command {
  // kubeadm would use the login's proxy itself, and copy it into the pods that it writes.
  const direct = sh`env -u http_proxy -u HTTP_PROXY -u https_proxy -u HTTPS_PROXY -u no_proxy -u NO_PROXY`;
  return sh`PATH=${settings.bin_dir}:$PATH:/usr/sbin:/sbin ${direct} ${settings.bin_dir}/kubeadm`;
}
