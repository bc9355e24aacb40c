import { optional, passedTo, setting } from '../declare.js';
import * as kind from '../kinds.js';
import { affinity, block, duration, featureGates, items, quantity, record, secret, tolerations } from '../records.js';
import { release } from '../release-variable.js';
import { imageTag } from './images.js';

const proxy = passedTo("kube-proxy's");
const calico = passedTo("calico-node's");
const typha = passedTo("Typha's");
const vxlan = passedTo("Flannel's VXLAN");
const vip = passedTo("kube-vip's");

const nodePortList = items<string>({
  expected: 'a range such as 192.0.2.0/24, or primary',
  parse: (value) => (value === 'primary' || kind.anyRange.parse(value) ? (value as string) : undefined),
});

/** Kubespray pastes the text into a YAML file, where `[a, b]` is a list. */
const nodePortRanges: typeof nodePortList = {
  ...nodePortList,
  parse: (value) => nodePortList.parse(typeof value === 'string' ? [...(value.match(/[^\s,'"[\]]+/g) ?? [])] : value),
};

export const proxyFields = {
  kube_proxy_nodeport_addresses_cidr: proxy('nodePortAddresses', nodePortRanges),
  kube_proxy_nodeport_addresses: proxy('nodePortAddresses', nodePortRanges),
  kube_proxy_metrics_bind_address: proxy('metricsBindAddress', kind.text),
  kube_proxy_healthz_bind_address: proxy('healthzBindAddress', kind.text),
  kube_proxy_enable_profiling: proxy('enableProfiling', kind.flag),
  kube_proxy_masquerade_all: proxy('iptables.masqueradeAll', kind.flag),
  kube_proxy_scheduler: proxy('ipvs.scheduler', kind.word),
  kube_proxy_exclude_cidrs: proxy('ipvs.excludeCIDRs', items(kind.text)),
  kube_proxy_tcp_timeout: proxy('ipvs.tcpTimeout', duration),
  kube_proxy_tcp_fin_timeout: proxy('ipvs.tcpFinTimeout', duration),
  kube_proxy_udp_timeout: proxy('ipvs.udpTimeout', duration),
  kube_proxy_conntrack_min: proxy('conntrack.min', kind.integer(0)),
  kube_proxy_conntrack_tcp_close_wait_timeout: proxy('conntrack.tcpCloseWaitTimeout', duration),
  kube_proxy_conntrack_tcp_established_timeout: proxy('conntrack.tcpEstablishedTimeout', duration),
};

export const calicoEnvironment = {
  calico_ip_auto_method: calico('IP_AUTODETECTION_METHOD', kind.text),
  calico_ip6_auto_method: calico('IP6_AUTODETECTION_METHOD', kind.text),
  calico_pool_blocksize: calico('CALICO_IPV4POOL_BLOCK_SIZE', kind.integer(20, 32)),
  calico_pool_blocksize_ipv6: calico('CALICO_IPV6POOL_BLOCK_SIZE', kind.integer(116, 128)),
  nat_outgoing: calico('CALICO_IPV4POOL_NAT_OUTGOING', kind.flag),
  nat_outgoing_ipv6: calico('CALICO_IPV6POOL_NAT_OUTGOING', kind.flag),
  calico_vxlan_vni: calico('FELIX_VXLANVNI', kind.integer(1)),
  calico_vxlan_port: calico('FELIX_VXLANPORT', kind.port),
  calico_iptables_backend: calico('FELIX_IPTABLESBACKEND', kind.oneOfAnyCase('Auto', 'Legacy', 'NFT')),
  calico_endpoint_to_host_action: calico('FELIX_DEFAULTENDPOINTTOHOSTACTION', kind.word),
  calico_felix_chaininsertmode: calico('FELIX_CHAININSERTMODE', kind.oneOfAnyCase('Insert', 'Append')),
  calico_felix_mtu_iface_pattern: calico('FELIX_MTUIFACEPATTERN', kind.text),
  calico_felix_log_severity_screen: calico('FELIX_LOGSEVERITYSCREEN', kind.word),
  calico_felix_prometheusmetricsenabled: calico('FELIX_PROMETHEUSMETRICSENABLED', kind.flag),
  calico_felix_prometheusmetricsport: calico('FELIX_PROMETHEUSMETRICSPORT', kind.port),
  calico_wireguard_enabled: calico('FELIX_WIREGUARDENABLED', kind.flag),
  calico_node_ignorelooserpf: calico('FELIX_IGNORELOOSERPF', kind.flag),
  calico_feature_detect_override: calico('FELIX_FEATUREDETECTOVERRIDE', kind.text),
};

export const typhaEnvironment = {
  typha_max_connections_lower_limit: typha('TYPHA_MAXCONNECTIONSLOWERLIMIT', kind.integer(1)),
  typha_prometheusmetricsenabled: typha('TYPHA_PROMETHEUSMETRICSENABLED', kind.flag),
  typha_prometheusmetricsport: typha('TYPHA_PROMETHEUSMETRICSPORT', kind.port),
};

export const flannelVxlanFields = {
  flannel_vxlan_vni: vxlan('VNI', kind.integer(1)),
  flannel_vxlan_port: vxlan('Port', kind.port),
  flannel_vxlan_direct_routing: vxlan('DirectRouting', kind.flag),
};

export const kubeVipEnvironment = {
  kube_vip_address: vip('address', kind.addressOrName()),
  kube_vip_arp_enabled: vip('vip_arp', kind.flag),
  kube_vip_controlplane_enabled: vip('cp_enable', kind.flag),
  kube_vip_services_enabled: vip('svc_enable', kind.flag),
  kube_vip_enableServicesElection: vip('svc_election', kind.flag),
  kube_vip_leader_election_enabled: vip('vip_leaderelection', kind.flag),
  kube_vip_leasename: vip('vip_leasename', kind.dnsName),
  kube_vip_svc_leasename: vip('svc_leasename', kind.dnsName),
  kube_vip_leaseduration: vip('vip_leaseduration', kind.integer(1)),
  kube_vip_renewdeadline: vip('vip_renewdeadline', kind.integer(1)),
  kube_vip_retryperiod: vip('vip_retryperiod', kind.integer(1)),
  kube_vip_ddns_enabled: vip('vip_ddns', kind.flag),
  kube_vip_dns_mode: vip('dns_mode', kind.word),
  kube_vip_cp_detect: vip('cp_detect', kind.flag),
  kube_vip_enable_node_labeling: vip('enable_node_labeling', kind.flag),
  kube_vip_lb_enable: vip('lb_enable', kind.flag),
  kube_vip_bgp_enabled: vip('bgp_enable', kind.flag),
  kube_vip_local_as: vip('bgp_as', kind.autonomousSystem),
  kube_vip_bgp_peeraddress: vip('bgp_peeraddress', kind.ipAddress()),
  kube_vip_bgp_peeras: vip('bgp_peeras', kind.autonomousSystem),
  kube_vip_bgp_peerpass: vip('bgp_peerpass', secret(kind.text)),
  kube_vip_bgppeers: vip('bgp_peers', secret(items(kind.text))),
};

const zoneWord = kind.matching(/^[\w.:/[\]-]+$/, 'a DNS name or an address');
const externalZones = items(
  record(
    { zones: kind.listOf(zoneWord), nameservers: kind.listOf(zoneWord) },
    { cache: kind.integer(0), rewrite: kind.listOf(kind.text) },
  ),
);

const zoneList = kind.matching(/^[\w.:/ -]*$/, 'DNS zones, with spaces between them');
const forwardOptions = kind.textMapping(/^\w+$/, kind.text, 'a mapping of options to values');

const builtDnsMode = kind.oneOf('coredns', 'manual', 'none');
const dnsMode: typeof builtDnsMode = {
  ...builtDnsMode,
  schema: { enum: ['coredns', 'coredns_dual', 'manual', 'none'] },
  parse: (value) => builtDnsMode.parse(value === 'coredns_dual' ? 'coredns' : value),
  leftOut: (value) => (value === 'coredns_dual' ? 'a second CoreDNS' : undefined),
};

export const networkVariables = {
  kube_proxy_remove: setting(kind.flag, false, 'Install no kube-proxy, for a pod network that replaces it'),
  kube_proxy_feature_gates: setting(featureGates, [], "kube-proxy's feature gates"),
  ...proxyFields,

  dns_mode: setting(dnsMode, 'coredns', 'Cluster DNS'),
  manual_dns_server: optional(
    kind.matching(/^[\da-f.:, ]+$/i, 'addresses, with commas'),
    "Pods' resolvers for `manual`",
  ),
  coredns_external_zones: setting(externalZones, [], 'Zones with their own `nameservers`'),
  coredns_additional_configs: optional(block, "More lines for CoreDNS's main zone"),
  coredns_rewrite_block: optional(block, 'Its `rewrite` rules'),
  coredns_additional_error_config: optional(block, 'Options of its `errors` plugin, in every zone'),
  coredns_default_zone_cache_block: setting(block, 'cache 30', 'The `cache` plugin of the main zone'),
  coredns_kubernetes_extra_opts: setting(items(kind.text), [], 'More options of the `kubernetes` plugin'),
  coredns_kubernetes_extra_domains: optional(zoneList, 'More zones that this plugin answers for'),
  old_dns_domains: setting(items(zoneWord), [], 'Earlier values of `dns_domain`, which still resolve'),
  enable_coredns_reverse_dns_lookups: setting(kind.flag, true, "Answer with the names of the cluster's addresses"),
  dns_upstream_forward_extra_opts: setting(forwardOptions, {}, 'Options for asking the upstream servers'),
  dns_etchosts: optional(block, 'Names that cluster DNS answers itself, written as in `/etc/hosts`'),
  dns_min_replicas: optional(kind.integer(1), 'Pods of CoreDNS; two when unset, or one on a single node'),
  dns_memory_limit: setting(quantity, '300Mi', 'Of a CoreDNS pod'),
  dns_memory_requests: setting(quantity, '70Mi', 'Of a CoreDNS pod'),
  dns_cpu_limit: optional(quantity, 'Of a CoreDNS pod'),
  dns_cpu_requests: setting(quantity, '100m', 'Of a CoreDNS pod'),
  dns_extra_tolerations: setting(tolerations, [], 'More taints that CoreDNS tolerates'),
  coredns_affinity: optional(affinity, "Affinity of CoreDNS's pods; they prefer different nodes when unset"),
  enable_coredns_k8s_external: setting(kind.flag, false, "Have cluster DNS answer with Services' external addresses"),
  coredns_k8s_external_zone: setting(zoneWord, 'k8s_external.local', 'The zone of those names'),
  enable_coredns_k8s_endpoint_pod_names: setting(kind.flag, false, "Name a Service's endpoints after their pods"),
  enable_nodelocaldns: setting(kind.flag, false, "A DNS cache on each node; kubespray's default is true"),
  nodelocaldns_ip: setting(kind.ipAddress(), '169.254.25.10', 'Address of that cache'),
  nodelocaldns_health_port: setting(kind.port, 9254, 'Port of its health check'),
  nodelocaldns_prometheus_port: setting(kind.port, 9253, 'Port of its metrics'),
  nodelocaldns_external_zones: setting(externalZones, [], 'Zones with their own `nameservers`'),
  nodelocaldns_image_repo: setting(kind.repository, '{{ kube_image_repo }}/dns/k8s-dns-node-cache', 'Its image'),
  nodelocaldns_version: release('nodelocaldns_version', 'Its release'),
  nodelocaldns_image_tag: imageTag,

  calico_usage_reporting: setting(kind.flag, false, "Let Calico send its publisher the cluster's size and versions"),
  calico_mtu: optional(kind.integer(0, 65535), "MTU of Calico's interfaces; detected when unset"),
  calico_veth_mtu: optional(kind.integer(0, 65535), 'In place of `calico_mtu`'),
  calico_node_extra_envs: setting(
    kind.textMapping(/^\w+$/, kind.text, 'a mapping of environment variables to values'),
    {},
    'More settings for calico-node',
  ),
  ...calicoEnvironment,
  calico_ipam_host_local: setting(
    kind.flag,
    false,
    "Give pods addresses from their Node's range, and not from Calico's blocks",
  ),
  calico_allow_ip_forwarding: setting(kind.flag, false, 'Let pods forward packets'),
  calico_pool_cidr: optional(kind.range(4), "The part of `kube_pods_subnet` that is Calico's first pool"),
  calico_pool_cidr_ipv6: optional(kind.range(6), 'The same of `kube_pods_subnet_ipv6`'),
  policy_controller_extra_tolerations: setting(tolerations, [], "More taints that Calico's controllers tolerate"),
  typha_enabled: setting(kind.flag, false, 'Have the nodes watch the API through Typha'),
  typha_replicas: setting(kind.integer(1), 1, 'Its pods, of which a node runs at most one'),
  ...typhaEnvironment,
  flannel_interface: optional(kind.word, "Interface that Flannel uses; that of the node's address when unset"),
  flannel_interface_regexp: optional(kind.text, 'The same as a pattern'),
  ...flannelVxlanFields,

  kube_vip_enabled: setting(kind.flag, false, 'Run kube-vip on the control-plane hosts'),
  kube_vip_version: release('kube_vip_version', 'kube-vip release'),
  kube_vip_image_repo: setting(kind.repository, '{{ github_image_repo }}/kube-vip/kube-vip', "kube-vip's image"),
  kube_vip_image_tag: imageTag,
  kube_vip_cidr: optional(kind.integer(1, 128), 'Prefix length of its address; a single address when unset'),
  ...kubeVipEnvironment,
};
