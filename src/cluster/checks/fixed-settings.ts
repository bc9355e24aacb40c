// Settings that a running cluster is built on: new values would cut its pods off or orphan its certificates.
import { posix } from 'node:path';
import { finding, type Finding } from '../../core/findings.js';
import { readSections } from '../../transport/probe.js';
import { namesIn, NOTHING, textOf } from '../../transport/question.js';
import { parseIpAddress, parseIpNetwork } from '../../values/ip.js';
import { movedDnsCache } from '../components/dns/cache-changes.js';
import { kubeletOptions } from '../components/kubelet/options.js';
import { calicoPool, IPV6_BLOCK_SIZE } from '../components/network/calico.js';
import { networkPluginsIn } from '../components/network/plugin-files.js';
import { containerdValues } from '../components/runtime/adopted.js';
import type { Cluster, ClusterHost } from '../hosts/cluster.js';
import { isLookedAfter } from '../hosts/survey.js';
import { withApi } from '../kube-api/client.js';
import { clusterDnsAddress, podRanges, serviceRanges } from '../spec/addresses/endpoints.js';
import { etcdCertificateDir, KUBE_DIR, KUBEADM_CONFIG_FILE } from '../spec/layout.js';
import type { Workload } from '../spec/objects/types.js';
import { yamlObject } from '../spec/objects/yaml.js';
import { manages, type ClusterSpec, type HostSpec } from '../spec/spec.js';
import { wantsEtcdInPods } from '../spec/variables.js';
import type { LiveCheck } from './live.js';

/** What a node holds. Only a control-plane host has kubeadm's configuration. */
export type NodeFiles = Readonly<Record<'kubeadm' | 'kubelet' | 'containerd' | 'cniFiles', string>>;

interface KubeadmDocument {
  certificatesDir: string;
  networking: { dnsDomain?: string; serviceSubnet?: string; podSubnet?: string };
  localAPIEndpoint: { bindPort?: number };
}

type Comparison = readonly [variable: string, running: string | undefined, wanted: string];

function refusals(comparisons: readonly Comparison[], sourceOf: (variable: string) => string | null): Finding[] {
  return comparisons
    .filter(([, running, wanted]) => running !== undefined && running !== wanted)
    .map(([variable, running, wanted]) =>
      finding({
        code: 'setting-fixed',
        message: `${variable} would change from ${running} to ${wanted}, which breaks a running cluster`,
        fix: `Set it back to ${running}, or build a new cluster.`,
        source: sourceOf(variable),
      }),
    );
}

function cpuPolicy({ cpuManagerPolicy }: { readonly cpuManagerPolicy?: unknown }): string {
  return typeof cpuManagerPolicy === 'string' ? cpuManagerPolicy : 'none';
}

export function changedFixedSettings(spec: ClusterSpec, host: HostSpec, files: NodeFiles): Finding[] {
  const { settings, families } = spec;
  const documents = files.kubeadm.split(/^---$/m).map((text) => yamlObject<KubeadmDocument>(text));
  const {
    certificatesDir,
    networking = {},
    localAPIEndpoint,
  } = Object.assign({}, ...documents) as Partial<KubeadmDocument>;
  const suffix = families[0] === 6 ? '_ipv6' : '';
  const plugins = networkPluginsIn(files.cniFiles);
  const wantedPlugin = settings.kube_network_plugin;
  const leavesNetworkAlone = wantedPlugin === 'cni' || wantedPlugin === 'none' || plugins.includes(wantedPlugin);
  const [services, pods] = [networking.serviceSubnet, networking.podSubnet].map((ranges) =>
    ranges
      ?.split(',')
      .map((range) => parseIpNetwork(range) ?? range)
      .join(','),
  );
  // A new service range moves cluster DNS too, which is not worth a second finding.
  const keepsServices = (services ?? serviceRanges(spec).join(',')) === serviceRanges(spec).join(',');
  const comparesDns =
    host.isControlPlane &&
    keepsServices &&
    settings.dns_mode === 'coredns' &&
    !('clusterDNS' in host.settings.kubelet_config_extra_args);
  const dns = comparesDns ? yamlObject<{ clusterDNS: string[] }>(files.kubelet).clusterDNS?.[0] : undefined;
  const isService = (address: string): boolean =>
    serviceRanges(spec).some((range) => {
      const parsed = parseIpAddress(address);
      return parsed && range.contains(parsed);
    });
  const comparisons: Comparison[] = [
    [`kube_service_addresses${suffix}`, services, serviceRanges(spec).join(',')],
    [`kube_pods_subnet${suffix}`, pods, podRanges(spec).join(',')],
    ['dns_domain', networking.dnsDomain, settings.dns_domain],
    // Pods may be moved to a cache or to other servers and back; cluster DNS itself cannot move.
    ['skydns_server', dns && isService(dns) ? dns : undefined, clusterDnsAddress(spec)],
    // The kubelet dies on the state that it saved under another policy.
    [
      'kubelet_cpu_manager_policy',
      files.kubelet ? cpuPolicy(yamlObject(files.kubelet)) : undefined,
      cpuPolicy(kubeletOptions(host)),
    ],
    ['kube_cert_dir', certificatesDir, settings.kube_cert_dir],
    ['kube_apiserver_port', localAPIEndpoint?.bindPort?.toString(), String(settings.kube_apiserver_port)],
    ['kube_network_plugin', leavesNetworkAlone ? undefined : plugins[0], wantedPlugin],
    ['containerd_storage_dir', /^root = "(.*)"$/m.exec(files.containerd)?.[1], host.settings.containerd_storage_dir],
    // The running containers' files are in the old one.
    [
      'containerd_snapshotter',
      files.containerd ? (containerdValues(files.containerd).containerd_snapshotter ?? 'overlayfs') : undefined,
      host.settings.containerd_snapshotter,
    ],
  ];
  return refusals(comparisons, (variable) => spec.source(variable));
}

async function changedOnNode(cluster: Cluster, host: ClusterHost): Promise<Finding[]> {
  const files = await readSections(host.remote, {
    kubeadm: host.survey.installed.apiServer ? textOf(KUBEADM_CONFIG_FILE) : NOTHING,
    kubelet: textOf(`${KUBE_DIR}/kubelet-config.yaml`),
    containerd: textOf('/etc/containerd/config.toml'),
    cniFiles: namesIn('/etc/cni/net.d'),
  });
  return changedFixedSettings(cluster, host, files);
}

/** Calico reads these only when it creates its pool. */
export async function changedInCalico(cluster: Cluster): Promise<Finding[]> {
  const { settings } = cluster;
  if (settings.kube_network_plugin !== 'calico' || !manages(cluster, 'calico')) return [];
  const path = '/apis/apps/v1/namespaces/kube-system/daemonsets/calico-node';
  const daemonSet = await withApi(
    cluster,
    (api) => api.get<Workload>(path),
    () => undefined,
  );
  const running = (variable: string): string | undefined =>
    daemonSet?.spec.template.spec.containers[0]?.env?.find(({ name }) => name === variable)?.value;
  const pool = (variable: string, family: number): Comparison[] => {
    const name = `CALICO_IPV${family}POOL_CIDR`;
    const range = parseIpNetwork(running(name) ?? '');
    // A new pod range has a finding of its own.
    const isCompared = range && podRanges(cluster).some((pods) => pods.contains(range));
    const wanted = settings.calico_node_extra_envs[name] ?? calicoPool(cluster, family)!;
    return isCompared ? [[variable, running(name), wanted]] : [];
  };
  const ofIpv4: Comparison[] = [
    ...pool('calico_pool_cidr', 4),
    ['calico_vxlan_mode', running('CALICO_IPV4POOL_VXLAN'), settings.calico_vxlan_mode],
    ['calico_ipip_mode', running('CALICO_IPV4POOL_IPIP'), settings.calico_ipip_mode],
    [
      'calico_pool_blocksize',
      daemonSet && (running('CALICO_IPV4POOL_BLOCK_SIZE') ?? '26'),
      String(settings.calico_pool_blocksize ?? 26),
    ],
    [
      'nat_outgoing',
      daemonSet && (running('CALICO_IPV4POOL_NAT_OUTGOING') ?? 'true'),
      String(settings.nat_outgoing ?? true),
    ],
  ];
  const ofIpv6: Comparison[] = [
    ...pool('calico_pool_cidr_ipv6', 6),
    [
      'calico_pool_blocksize_ipv6',
      daemonSet && (running('CALICO_IPV6POOL_BLOCK_SIZE') ?? String(IPV6_BLOCK_SIZE)),
      String(settings.calico_pool_blocksize_ipv6 ?? IPV6_BLOCK_SIZE),
    ],
    ['nat_outgoing_ipv6', running('CALICO_IPV6POOL_NAT_OUTGOING'), String(settings.nat_outgoing_ipv6 ?? true)],
  ];
  const comparisons: Comparison[] = [
    ...cluster.families.flatMap((family) => (family === 4 ? ofIpv4 : ofIpv6)),
    [
      'calico_ipam_host_local',
      daemonSet && (running('USE_POD_CIDR') ?? 'false'),
      settings.calico_node_extra_envs.USE_POD_CIDR ?? String(settings.calico_ipam_host_local),
    ],
  ];
  return refusals(comparisons, (variable) => cluster.source(variable));
}

function changedEtcdKind(cluster: Cluster): Finding[] {
  const member = cluster.etcdHosts.find(({ survey }) => survey.installed.etcd);
  const running = member && (member.survey.installed.etcdPod ? 'kubeadm' : 'host');
  const inPods = wantsEtcdInPods(cluster.settings);
  const authority = inPods ? undefined : member?.survey.affiliation.trustedEtcdAuthority;
  const comparisons: Comparison[] = [
    ['etcd_deployment_type', running, inPods ? 'kubeadm' : 'host'],
    ['etcd_cert_dir', authority && posix.dirname(authority), etcdCertificateDir(member)],
  ];
  return refusals(comparisons, (name) => cluster.source(name));
}

export const etcdKindCheck: LiveCheck = { name: 'etcd-kind', run: ({ cluster }) => changedEtcdKind(cluster) };

export const fixedSettings: LiveCheck = {
  name: 'fixed-settings',
  async run({ cluster, withKubernetes }) {
    const hasRun = cluster.controlPlanes.some((host) => host.survey.installed.apiServer && isLookedAfter(host));
    if (!hasRun || !withKubernetes) return [];
    const nodes = cluster.nodes.filter((host) => host.survey.installed.kubelet && isLookedAfter(host));
    return (
      await Promise.all([
        ...nodes.map((host) => changedOnNode(cluster, host)),
        changedInCalico(cluster),
        movedDnsCache(cluster),
      ])
    ).flat();
  },
};
