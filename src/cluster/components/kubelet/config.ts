import { sh } from '../../../transport/command.js';
import { parseIpAddress } from '../../../values/ip.js';
import type { ClusterHost } from '../../hosts/cluster.js';
import { RESOLVED_UPLINK_FILE } from '../../hosts/survey.js';
import type { Service } from '../../hosts/units.js';
import { environmentFile } from '../../hosts/write.js';
import { KUBELET_FIRST_CLIENT_FILE } from '../../kube-api/kubeconfig.js';
import { podRanges, podResolvers } from '../../spec/addresses/endpoints.js';
import type { PlannedCluster } from '../../spec/addresses/plan.js';
import type { JsonObject } from '../../spec/kinds.js';
import { CRI_SOCKET, KUBELET_ENV_FILE, KUBELET_KUBECONFIG, KUBELET_UNIT, MANIFEST_DIR } from '../../spec/layout.js';
import { KUBELET_CONFIG_FILE, STATE_DIR } from '../../spec/layout.js';
import { isOlderThan, type ClusterSpec, type HostSpec } from '../../spec/spec.js';
import { KUBERNETES_CHANGES } from '../../spec/versions/table.js';
import { kubeletForm } from './form.js';
import { featureGateFields, kubeletOptions } from './options.js';
import { withGracefulShutdown } from './shutdown.js';

export const KUBELET_HEALTH_PORT = 10248;

/** Is written anew with each renewal of the serving certificate. It starts with the sum of a self-signed one that is to go. */
export const SERVING_RENEWAL_FILE = `${STATE_DIR}/kubelet-serving-renewal`;

/** A kubelet that starts without the pair makes a new one. */
const REMOVE_RETIRED_PAIR = sh`if sha256sum --check --status ${SERVING_RENEWAL_FILE} 2>/dev/null; then
    read -r _ retired < ${SERVING_RENEWAL_FILE}; rm -f "$retired" "\${retired%.crt}.key"
  fi`;

export function kubeletService(cluster: ClusterSpec, host: HostSpec): Service {
  return {
    unit: KUBELET_UNIT,
    beforeStart: REMOVE_RETIRED_PAIR,
    ...kubeletForm(host).service,
    programs: [`${host.settings.bin_dir}/kubelet`],
    configuration: [
      '/etc/systemd/system/kubelet.service',
      KUBELET_ENV_FILE,
      KUBELET_CONFIG_FILE,
      KUBELET_KUBECONFIG,
      KUBELET_FIRST_CLIENT_FILE,
      `${cluster.settings.kube_cert_dir}/ca.crt`,
      SERVING_RENEWAL_FILE,
    ],
  };
}

export function isLoopback(address: string): boolean {
  return address.startsWith('127.') || address === '::1';
}

/** Inside a pod, the host's stub resolver on loopback would be CoreDNS itself. */
export function resolverFile({ settings, survey }: Pick<ClusterHost, 'settings' | 'survey'>): string {
  const usesStub = survey.hasResolvedUplink && survey.nameservers.some(isLoopback);
  return settings.kube_resolv_conf ?? (usesStub ? RESOLVED_UPLINK_FILE : '/etc/resolv.conf');
}

function clusterWideFields({ settings }: ClusterSpec, running: JsonObject = {}): JsonObject {
  const isSigned = settings.kubelet_rotate_server_certificates;
  return {
    ...(isSigned !== undefined && (isSigned || 'serverTLSBootstrap' in running) && { serverTLSBootstrap: isSigned }),
    ...(settings.kube_feature_gates.length > 0 && { featureGates: featureGateFields(settings.kube_feature_gates) }),
    ...(settings.tls_min_version && { tlsMinVersion: settings.tls_min_version }),
    ...(settings.tls_cipher_suites?.length && { tlsCipherSuites: [...settings.tls_cipher_suites] }),
  };
}

/** What all nodes share. */
export function commonKubeletConfiguration(cluster: PlannedCluster): JsonObject {
  const { settings } = cluster;
  return {
    apiVersion: 'kubelet.config.k8s.io/v1beta1',
    kind: 'KubeletConfiguration',
    authentication: {
      anonymous: { enabled: false },
      webhook: { enabled: true },
      x509: { clientCAFile: `${settings.kube_cert_dir}/ca.crt` },
    },
    authorization: { mode: 'Webhook' },
    cgroupDriver: 'systemd',
    clusterDNS: podResolvers(cluster),
    clusterDomain: settings.dns_domain,
    containerRuntimeEndpoint: CRI_SOCKET,
    ...(!settings.kube_profiling && { enableProfilingHandler: false }),
    featureGates: {},
    healthzBindAddress: '127.0.0.1',
    healthzPort: KUBELET_HEALTH_PORT,
    rotateCertificates: true,
    staticPodPath: MANIFEST_DIR,
    ...clusterWideFields(cluster),
  };
}

/** The field exists since 1.31, and its default is true since 1.35. */
function cgroupFields(cluster: ClusterSpec, { settings }: HostSpec, running: JsonObject = {}): JsonObject {
  const isNeeded = !settings.kubelet_fail_cgroup_v1 || 'failCgroupV1' in running;
  return isNeeded && !isOlderThan(cluster.settings, '1.31') ? { failCgroupV1: settings.kubelet_fail_cgroup_v1 } : {};
}

/** Whether the host's kubelet would run on cgroup v1, which those of 1.35 and later do only if told to. */
export function acceptsCgroupV1(cluster: ClusterSpec, host: HostSpec): boolean {
  const { kubelet_custom_flags: flags, kubelet_node_custom_flags: ofWorkers } = host.settings;
  const flag = [...flags, ...(host.isWorker ? ofWorkers : [])].findLast((word) => word.startsWith('--fail-cgroupv1'));
  if (flag !== undefined) return flag.endsWith('=false');
  const { failCgroupV1 = !isOlderThan(cluster.settings, KUBERNETES_CHANGES.refusesCgroupV1) } = {
    ...cgroupFields(cluster, host),
    ...kubeletOptions(host),
  } as JsonObject;
  return failCgroupV1 === false;
}

/** What the inventory says of a kubelet that runs with these fields. */
export function statedKubeletFields(cluster: ClusterSpec, host: HostSpec, running: JsonObject): JsonObject {
  const { kubelet_fail_swap_on: failSwapOn, kubelet_max_pods: maxPods, kube_resolv_conf: resolvConf } = host.settings;
  return {
    ...clusterWideFields(cluster, running),
    failSwapOn,
    maxPods,
    ...(resolvConf && { resolvConf }),
    ...cgroupFields(cluster, host, running),
    ...kubeletOptions(host, running),
  };
}

export function kubeletConfiguration(
  cluster: PlannedCluster,
  host: ClusterHost,
  resolvers: readonly string[] = podResolvers(cluster),
): JsonObject {
  return withGracefulShutdown({
    ...commonKubeletConfiguration(cluster),
    clusterDNS: [...resolvers],
    failSwapOn: host.settings.kubelet_fail_swap_on,
    maxPods: host.settings.kubelet_max_pods,
    resolvConf: resolverFile(host),
    ...cgroupFields(cluster, host),
    ...kubeletOptions(host),
  });
}

/** Whom a hardened kubelet may talk to. A pod on another node arrives with that node's address. */
export function kubeletPeers(cluster: PlannedCluster): string {
  const { loadbalancer_apiserver: balancer, kube_vip_address: virtual } = cluster.settings;
  const ofNodes = cluster.nodes.flatMap(({ addresses }) => [...addresses.binds, addresses.access]);
  const addresses = [...ofNodes.map(({ value }) => value), balancer?.address, virtual];
  return ['link-local', ...podRanges(cluster), ...new Set(addresses.filter((each) => parseIpAddress(each ?? '')))].join(
    ' ',
  );
}

const EXTERNAL_CLOUD = '--cloud-provider=external';

export function kubeletFlags(host: ClusterHost): string[] {
  const custom = [
    ...host.settings.kubelet_custom_flags,
    ...(host.isWorker ? host.settings.kubelet_node_custom_flags : []),
  ];
  return [
    `--config=${KUBELET_CONFIG_FILE}`,
    `--kubeconfig=${KUBELET_KUBECONFIG}`,
    `--hostname-override=${host.nodeName}`,
    `--node-ip=${host.addresses.binds.map(({ value }) => value).join(',')}`,
    ...(host.settings.cloud_provider && !custom.includes(EXTERNAL_CLOUD) ? [EXTERNAL_CLOUD] : []),
    ...(host.settings.kube_log_level === undefined ? [] : [`--v=${host.settings.kube_log_level}`]),
    ...custom,
  ];
}

/** One variable, which the unit splits into words by systemd's quoting rules. */
export function kubeletEnvironmentFile(flags: readonly string[]): string {
  const words = flags.map((flag) => (/[\s"'\\]/.test(flag) ? `"${flag.replace(/["\\]/g, '\\$&')}"` : flag));
  return environmentFile([['KUBELET_ARGS', words.join(' ')]]);
}
