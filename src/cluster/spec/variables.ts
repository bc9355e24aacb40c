import { ADD_ON_NAMES } from './add-ons/index.js';
import { optional, setting, type Variable, type Settings } from './declare.js';
import { addOnVariables } from './features/add-ons.js';
import { apiAccessVariables } from './features/api-access.js';
import { calicoBgpVariables, calicoPeerVariables } from './features/calico-bgp.js';
import { ciliumVariables } from './features/cilium.js';
import { controlPlaneVariables } from './features/control-plane.js';
import { imageTag, imageVariables } from './features/images.js';
import { networkVariables } from './features/network.js';
import { etcdSettings, nodeVariables } from './features/node.js';
import { hookVariables } from './features/hooks.js';
import { ownAddOnVariables } from './features/own-add-ons.js';
import { systemVariables } from './features/system.js';
import * as kind from './kinds.js';
import { calendarEvent, featureGates, record } from './records.js';
import { registryMirrors } from './registry-mirrors.js';
import { release } from './release-variable.js';
import { drainVariables, rolloutVariables } from './features/rollout.js';

export type { Settings, Variable };

const flags = kind.textMapping(/^[a-z][a-z0-9-]*$/, kind.text, 'a mapping of flag names, without dashes, to values');
const labels = kind.textMapping(
  /^([a-z0-9.-]+\/)?[A-Za-z0-9]([\w.-]{0,61}[A-Za-z0-9])?$/,
  kind.matching(/^([A-Za-z0-9]([\w.-]{0,61}[A-Za-z0-9])?)?$/, ''),
  'a mapping of Kubernetes label names to label values',
);
const balancer = {
  ...record({}, { address: kind.addressOrName(), port: kind.port }),
  code: 'address-invalid' as const,
};
// Only root may enter it, and a host that stops being a node loses /etc/kubernetes.
const etcdFolder = kind.matching(
  /^(?!\/+etc\/+kubernetes\/)(?=.*etcd)(\/+(?!\.)[\w.@+-]+)+\/?$/,
  'a folder of its own: an absolute path with etcd in it, outside /etc/kubernetes',
);
const encapsulation = kind.oneOf('Always', 'CrossSubnet', 'Never');

/** The hosts must agree on the flags' names, and each may have its own values. */
export const componentFlagVariables = {
  kube_kubeadm_apiserver_extra_args: setting(flags, {}, 'More flags for the API server'),
  kube_kubeadm_controller_extra_args: setting(flags, {}, 'More flags for the controller manager'),
  kube_kubeadm_scheduler_extra_args: setting(flags, {}, 'More flags for the scheduler'),
};

/** Read on the control-plane hosts, which must agree. */
export const clusterVariables = {
  kube_version: release('kube_version', 'Kubernetes release'),
  cluster_name: setting(kind.dnsName, 'cluster.local', 'Name of the cluster in kubeconfigs'),
  dns_domain: setting(kind.dnsName, '{{ cluster_name }}', 'DNS suffix of services'),
  kube_config_dir: setting(kind.oneOf('/etc/kubernetes'), '/etc/kubernetes', 'Folder of the configuration'),
  kube_cert_dir: setting(kind.folder, '{{ kube_config_dir }}/ssl', 'Folder of the Kubernetes certificates'),
  kube_image_repo: setting(kind.repository, 'registry.k8s.io', 'Repository of the Kubernetes images'),
  quay_image_repo: setting(
    kind.repository,
    'quay.io',
    "Registry of Calico's, Cilium's, MetalLB's and cert-manager's images",
  ),
  github_image_repo: setting(kind.repository, 'ghcr.io', "Registry of Flannel's and kube-vip's images"),
  pod_infra_image_repo: setting(kind.repository, '{{ kube_image_repo }}/pause', 'Sandbox image'),
  pod_infra_image_tag: release('pod_infra_image_tag', 'Tag of the sandbox image'),
  coredns_image_repo: setting(kind.repository, '{{ kube_image_repo }}/coredns/coredns', 'CoreDNS image'),
  coredns_version: release('coredns_version', 'CoreDNS release'),
  coredns_image_tag: imageTag,
  docker_image_repo: setting(kind.repository, 'docker.io', 'Registry of the images from Docker Hub'),
  nginx_image_repo: setting(kind.repository, '{{ docker_image_repo }}/library/nginx', 'Image of the local API proxy'),
  nginx_image_tag: release('nginx_image_tag', 'Tag of the local API proxy'),
  haproxy_image_repo: setting(kind.repository, '{{ docker_image_repo }}/library/haproxy', 'The same for haproxy'),
  haproxy_image_tag: release('haproxy_image_tag', 'The same for haproxy'),

  etcd_kubeadm_enabled: setting(kind.flag, false, 'Older form of `etcd_deployment_type: kubeadm`'),
  etcd_deployment_type: setting(
    kind.oneOf('host', 'kubeadm'),
    'host',
    'etcd as a service, or in pods on the control plane',
  ),
  etcd_config_dir: setting(kind.folder, '/etc/ssl/etcd', 'Counts only for the next'),
  etcd_cert_dir: setting(etcdFolder, '{{ etcd_config_dir }}/ssl', "Folder of etcd's certificates, outside pods"),

  ipv4_stack: setting(kind.flag, true, 'Use IPv4'),
  enable_dual_stack_networks: setting(kind.flag, false, 'Older name for `ipv6_stack`'),
  ipv6_stack: optional(kind.flag, 'Use IPv6'),
  kube_service_addresses: setting(kind.range(4), '10.233.0.0/18', 'IPv4 range of services'),
  kube_pods_subnet: setting(kind.range(4), '10.233.64.0/18', 'IPv4 range of pods'),
  kube_network_node_prefix: setting(kind.integer(1, 30), 24, "Prefix length of a node's IPv4 pod range"),
  kube_service_addresses_ipv6: setting(kind.range(6), 'fd85:ee78:d8a6:8607::1000/116', 'IPv6 range of services'),
  kube_pods_subnet_ipv6: setting(kind.range(6), 'fd85:ee78:d8a6:8607::1:0/112', 'IPv6 range of pods'),
  kube_network_node_prefix_ipv6: setting(kind.integer(1, 126), 120, "Prefix length of a node's IPv6 pod range"),
  kube_network_plugin: setting(
    kind.oneOf('calico', 'flannel', 'cilium', 'bridge', 'cni', 'none'),
    'calico',
    'Pod network',
  ),
  calico_version: release('calico_version', 'Calico release'),
  calico_network_backend: setting(kind.oneOf('vxlan', 'bird'), 'vxlan', 'How Calico spreads routes'),
  calico_vxlan_mode: setting(encapsulation, 'Always', 'When Calico uses VXLAN'),
  calico_ipip_mode: setting(encapsulation, 'Never', 'When Calico uses IP in IP'),
  flannel_version: release('flannel_version', 'Flannel release'),
  flannel_backend_type: setting(kind.oneOf('vxlan', 'host-gw', 'wireguard'), 'vxlan', "Flannel's transport"),
  kube_proxy_mode: optional(
    kind.oneOf('iptables', 'ipvs', 'nftables'),
    "kube-proxy's mode; unset, a running cluster keeps its own and a new one uses iptables",
  ),
  kube_proxy_strict_arp: setting(kind.flag, false, 'Strict ARP in IPVS mode'),
  kube_proxy_conntrack_max_per_core: setting(kind.integer(0), 32768, 'Tracked connections a core; 0 leaves the limit'),
  skydns_server: optional(kind.ipAddress(), 'Address of cluster DNS; the third of the service range when unset'),
  upstream_dns_servers: setting(kind.listOf(kind.ipAddress()), [], "CoreDNS's resolvers; the node's when empty"),

  kube_apiserver_port: setting(kind.port, 6443, 'Port of the API server'),
  kube_apiserver_node_port_range: setting(kind.matching(/^\d+-\d+$/, 'LOW-HIGH'), '30000-32767', 'Node ports'),
  loadbalancer_apiserver: optional(balancer, 'An outside balancer of the API servers: `address` and `port`'),
  apiserver_loadbalancer_domain_name: optional(
    kind.addressOrName(),
    "Name of that balancer; it is always in the API's certificate",
  ),
  loadbalancer_apiserver_localhost: optional(kind.flag, 'Proxy on each worker to several API servers'),
  loadbalancer_apiserver_type: setting(kind.oneOf('nginx', 'haproxy'), 'nginx', 'Program of that proxy'),
  supplementary_addresses_in_ssl_keys: setting(
    kind.listOf(kind.subjectName),
    [],
    "More names in the API's certificate",
  ),
  ...componentFlagVariables,
  kube_feature_gates: setting(featureGates, [], 'Feature gates'),
  kubeadm_ignore_preflight_errors: setting(kind.listOf(kind.text), [], "kubeadm's checks to waive"),
  certificates_key_size: setting(kind.integer(2048, 8192), 2048, 'Bits of new RSA keys'),
  kube_asymmetric_encryption_algorithm: setting(
    kind.oneOf('RSA-2048', 'RSA-3072', 'RSA-4096', 'ECDSA-P256'),
    'RSA-2048',
    "Kind of Kubernetes' new keys; the default follows `certificates_key_size`",
  ),
  certificates_duration: setting(kind.integer(1, 36500), 36500, "Days that etcd's certificates last"),
  tsprov_pki_dir: optional(
    kind.matching(/^\/\P{Cc}+$/u, 'an absolute path'),
    'Folder on the controller with your own CAs or certificates',
  ),
  tsprov_bundle: optional(
    kind.matching(/^\P{Cc}+$/u, 'a path'),
    'File from `tsprov bundle` to install from, as `--bundle`',
  ),
  kubeconfig_localhost_ansible_host: setting(
    kind.flag,
    false,
    'Have `artifacts/admin.conf` prefer the ssh address to the access address',
  ),
  tsprov_admin_address: optional(kind.matching(/^[\w.:[\]-]+:\d+$/, 'HOST:PORT'), 'What `artifacts/admin.conf` dials'),
  tsprov_open_firewall: setting(kind.flag, false, "Let `apply` add the rules that the hosts' firewalls lack"),
  tsprov_manage: setting(
    kind.listOf(kind.oneOf('calico', 'cilium', ...ADD_ON_NAMES, 'kube_vip')),
    [],
    "In a cluster that kubespray built: the pod network and add-ons to replace with tsprov's",
  ),
  tsprov_waive: setting(kind.listOf(kind.word), [], 'Findings, or unsupported variables, that do not stop `apply`'),

  ...apiAccessVariables,
  ...controlPlaneVariables,
  ...networkVariables,
  ...calicoBgpVariables,
  ...ciliumVariables,
  ...addOnVariables,
  ...ownAddOnVariables,
  ...hookVariables,
  ...imageVariables,
  ...rolloutVariables,
};

/** Read on each control-plane host. Their templates may fail on any other. */
export const controlPlaneHostVariables = {
  ...componentFlagVariables,
  auto_renew_certificates_systemd_calendar: setting(
    calendarEvent,
    'Mon *-*-1..7 03:00:00',
    'When a control-plane host renews its certificates',
  ),
};

/** Read on each host. */
export const hostVariables = {
  ip: optional(kind.ipAddress(4), 'IPv4 address that services listen on'),
  ip6: optional(kind.ipAddress(6), 'IPv6 address that services listen on'),
  access_ip: optional(kind.addressOrName(4), 'IPv4 address that other hosts dial'),
  access_ip6: optional(kind.addressOrName(6), 'IPv6 address that other hosts dial'),
  advertise_ip: optional(kind.ipAddress(), 'Address that etcd and the API server publish'),
  etcd_access_address: optional(kind.addressOrName(), 'Address or name that etcd publishes'),
  kube_apiserver_address: optional(kind.ipAddress(), 'Address that the API server publishes'),
  bin_dir: setting(kind.folder, '/usr/local/bin', 'Folder of the programs'),
  tsprov_download_on: setting(
    kind.oneOf('auto', 'host', 'controller'),
    'auto',
    'Who fetches the programs; with `auto`, the host if it can',
  ),
  override_system_hostname: setting(kind.flag, true, 'Give a node its inventory name as host name'),
  preinstall_selinux_state: setting(kind.oneOf('permissive', 'enforcing', 'disabled'), 'permissive', 'SELinux mode'),
  http_proxy: optional(kind.text, 'Proxy for containerd, downloads and packages'),
  https_proxy: optional(kind.text, 'Proxy for containerd, downloads and packages'),
  no_proxy: optional(kind.text, "What bypasses the proxy; the cluster's own addresses when unset"),
  additional_no_proxy: optional(kind.text, 'Added to the computed `no_proxy`'),

  etcd_version: release('etcd_version', 'etcd release'),
  etcd_image_repo: setting(kind.repository, '{{ quay_image_repo }}/coreos/etcd', 'Image of etcd in pods'),
  etcd_image_tag: optional(kind.word, 'Its tag; `v` and the version when unset'),
  etcd_member_name: optional(kind.word, 'Name of a new member; the inventory name when unset'),
  etcd_data_dir: setting(kind.folder, '/var/lib/etcd', "Folder of etcd's data"),
  etcd_election_timeout: setting(kind.integer(10, 50000), 5000, 'Milliseconds'),
  etcd_heartbeat_interval: setting(kind.integer(1, 10000), 250, 'Milliseconds'),
  etcd_quota_backend_bytes: setting(kind.integer(0), 2147483648, 'Size limit of the database'),
  etcd_metrics_port: optional(kind.port, 'Port of plain-text metrics'),
  etcd_extra_vars: setting(etcdSettings, {}, 'More settings, as environment variables or as flags without dashes'),
  tsprov_etcd_snapshot_schedule: optional(calendarEvent, 'When a member saves a snapshot; never when unset'),
  tsprov_etcd_snapshot_keep: setting(kind.integer(1), 7, 'How many of those it keeps'),
  tsprov_etcd_snapshot_dir: setting(kind.folder, '/var/backups/etcd-snapshots', 'Their folder'),
  etcd_backup_retention_count: setting(
    kind.integer(-1),
    -1,
    'How many snapshots from upgrades a member keeps; -1 is all',
  ),
  etcd_cert_alt_names: setting(kind.listOf(kind.subjectName), [], "More names in a member's certificate"),
  etcd_cert_alt_ips: setting(kind.listOf(kind.ipAddress()), [], "More addresses in a member's certificate"),

  containerd_version: release('containerd_version', 'containerd release'),
  runc_version: release('runc_version', 'runc release'),
  cni_version: release('cni_version', 'Release of the CNI plugins'),
  containerd_storage_dir: setting(kind.folder, '/var/lib/containerd', "Folder of containerd's data"),
  containerd_registries_mirrors: setting(kind.listOf(registryMirrors), [], 'Registry mirrors'),
  containerd_restrict_oom_score_adj: setting(kind.flag, false, "Keep OOM scores at or above containerd's own"),
  containerd_limit_open_file_num: setting(kind.matching(/^(\d+|infinity)$/, 'a number'), '1048576', 'Open files'),
  containerd_base_runtime_spec_rlimit_nofile: optional(kind.integer(1), 'Open files of a container'),

  kube_override_hostname: optional(kind.dnsName, 'Name of the Node; the inventory name when unset'),
  kubelet_max_pods: setting(kind.integer(1), 110, 'Pods on one node'),
  kubelet_fail_swap_on: setting(kind.flag, true, 'Turn swap off; when false, swap stays and the kubelet accepts it'),
  kubelet_fail_cgroup_v1: setting(kind.flag, true, 'When false, a kubelet of 1.35 or later runs on cgroup v1'),
  kube_resolv_conf: optional(kind.folder, "Resolver file for pods; the host's real one when unset"),
  kubelet_config_extra_args: setting(kind.mapping, {}, "More fields for the kubelet's configuration"),
  kubelet_custom_flags: setting(kind.listOf(kind.matching(/^--\P{Cc}+$/u, 'a --flag')), [], 'More kubelet flags'),
  node_labels: setting(labels, {}, 'Labels of the Node'),
  node_taints: setting(kind.listOf(kind.taint), [], 'Taints of the Node'),

  ...nodeVariables,
  ...calicoPeerVariables,
  ...systemVariables,
  ...controlPlaneHostVariables,
  ...drainVariables,
};

export function wantsEtcdInPods(settings: ClusterSettings): boolean {
  return settings.etcd_deployment_type === 'kubeadm' || settings.etcd_kubeadm_enabled;
}

export type ClusterSettings = Settings<typeof clusterVariables>;
export type HostSettings = Settings<typeof hostVariables>;
