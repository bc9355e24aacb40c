// The variables that would have produced what runs.
import { posix } from 'node:path';
import { parseIpAddress, parseIpNetwork } from '../../values/ip.js';
import type { Plain } from '../../values/plain.js';
import { kubeletWords } from '../components/kubelet/adopted.js';
import { parseStaticPod } from '../components/kubelet/static-pod.js';
import { networkPluginsIn } from '../components/network/plugin-files.js';
import { containerdValues } from '../components/runtime/adopted.js';
import { parseAssignments } from '../hosts/read.js';
import type { AdoptedFiles } from '../spec/adoption.js';
import { yamlObject } from '../spec/objects/yaml.js';

type Values = Record<string, Plain | undefined>;

export function runningValues(own: AdoptedFiles, model: AdoptedFiles): Values {
  const values: Values = {
    preinstall_selinux_state: parseAssignments(own.selinux || model.selinux).get('SELINUX'),
    kube_network_plugin: model.kubelet && (networkPluginsIn(model.cniFiles)[0] ?? 'cni'),
    ...etcdValues(model),
    ...controlPlaneValues(model),
    ...kubeletValues(own, model),
    ...containerdValues(model.containerd),
    ...apiProxyValues(model),
  };
  return Object.fromEntries(Object.entries(values).filter(([, value]) => value !== undefined && value !== ''));
}

function etcdValues({ etcd }: AdoptedFiles): Values {
  const settings = parseAssignments(etcd);
  return {
    etcd_image_repo: settings.get('image')?.replace(/:[^/]+$/, ''),
    etcd_data_dir: settings.get('ETCD_DATA_DIR'),
    etcd_election_timeout: settings.get('ETCD_ELECTION_TIMEOUT'),
    etcd_heartbeat_interval: settings.get('ETCD_HEARTBEAT_INTERVAL'),
    etcd_quota_backend_bytes: settings.get('ETCD_QUOTA_BACKEND_BYTES'),
  };
}

function byFamily(variable: string, ranges: string | undefined): Values {
  const named = ranges?.split(',').map((range) => [variable + (range.includes(':') ? '_ipv6' : ''), range]);
  return Object.fromEntries(named ?? []) as Values;
}

function controlPlaneValues(model: AdoptedFiles): Values {
  const api = parseStaticPod(model['kube-apiserver']);
  if (!api) return {};
  const flag = (name: string): string | undefined => api.flags.get(name)?.at(-1);
  const controllers = parseStaticPod(model['kube-controller-manager'])?.flags;
  const authority = flag('client-ca-file');
  const encrypted = yamlObject<{ resources: { resources?: string[] }[] }>(model.encryption).resources;
  const logs = api.volumes.find(({ mountPath }) => mountPath === posix.dirname(flag('audit-log-path') ?? ''));
  return {
    ...byFamily('kube_service_addresses', flag('service-cluster-ip-range')),
    ...byFamily('kube_pods_subnet', controllers?.get('cluster-cidr')?.at(-1)),
    cluster_name: controllers?.get('cluster-name')?.at(-1),
    kube_image_repo: /^(.+)\/kube-apiserver:/.exec(api.image)?.[1],
    kube_cert_dir: authority && posix.dirname(authority),
    kube_apiserver_port: flag('secure-port'),
    kube_apiserver_node_port_range: flag('service-node-port-range'),
    kube_api_anonymous_auth: flag('anonymous-auth'),
    kube_encrypt_secret_data: flag('encryption-provider-config')?.endsWith('/secrets_encryption.yaml'),
    kube_encryption_resources: encrypted?.flatMap(({ resources = [] }) => resources),
    audit_policy_file: flag('audit-policy-file'),
    audit_log_path: flag('audit-log-path'),
    audit_log_hostpath: logs?.hostPath,
    audit_log_maxage: flag('audit-log-maxage'),
    audit_log_maxbackups: flag('audit-log-maxbackup'),
    audit_log_maxsize: flag('audit-log-maxsize'),
  };
}

interface KubeletFile {
  clusterDomain: string;
  clusterDNS: string[];
  failSwapOn: boolean;
  failCgroupV1: boolean;
  maxPods: number;
  cpuManagerPolicy: string;
}

function kubeletValues(own: AdoptedFiles, model: AdoptedFiles): Values {
  const { clusterDomain, clusterDNS, failSwapOn, failCgroupV1, maxPods, cpuManagerPolicy } = yamlObject<KubeletFile>(
    model.kubelet,
  );
  const resolver = parseIpAddress(clusterDNS?.[0] ?? '');
  const services = parseStaticPod(model['kube-apiserver'])?.flags.get('service-cluster-ip-range')?.at(-1);
  const isIn = (ranges: string = ''): boolean =>
    ranges.split(',').some((range) => resolver && parseIpNetwork(range)?.contains(resolver));
  const name = kubeletWords(own.kubeletFlags).find((word) => word.startsWith('--hostname-override='));
  return {
    dns_domain: clusterDomain,
    kubelet_fail_swap_on: failSwapOn,
    kubelet_fail_cgroup_v1: failCgroupV1,
    kubelet_max_pods: maxPods === undefined ? undefined : String(maxPods),
    kubelet_cpu_manager_policy: cpuManagerPolicy,
    kube_override_hostname: name?.split('=')[1],
    skydns_server: isIn(services) ? String(resolver) : undefined,
    ...(isIn('169.254.0.0/16') && { enable_nodelocaldns: true, nodelocaldns_ip: String(resolver) }),
  };
}

function apiProxyValues({ nginxPod, haproxyPod }: AdoptedFiles): Values {
  const [, repository, tag] = /^(.+):([^/]+)$/.exec(parseStaticPod(haproxyPod || nginxPod)?.image ?? '') ?? [];
  if (!repository) return {};
  const program = haproxyPod || nginxPod.includes('name: haproxy') ? 'haproxy' : 'nginx';
  return {
    loadbalancer_apiserver_localhost: true,
    loadbalancer_apiserver_type: program,
    [`${program}_image_repo`]: repository,
    [`${program}_image_tag`]: tag,
  };
}
