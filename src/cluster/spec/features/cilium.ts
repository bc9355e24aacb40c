import { optional, passedTo, setting } from '../declare.js';
import * as kind from '../kinds.js';
import { items, record, tolerations } from '../records.js';
import { release } from '../release-variable.js';

const chart = passedTo("The Cilium chart's");

const replacement: kind.Kind<boolean> = {
  expected: kind.flag.expected,
  // The words are those of Cilium before 1.16.
  parse: (value) =>
    value === 'strict' || (value === 'partial' || value === 'disabled' ? false : kind.flag.parse(value)),
};

export const ciliumValues = {
  cilium_kube_proxy_replacement: chart('kubeProxyReplacement', replacement),
  cilium_ipam_mode: chart('ipam.mode', kind.oneOf('kubernetes', 'cluster-pool')),
  cilium_mtu: chart('MTU', kind.integer(0, 65535)),
  cilium_debug: chart('debug.enabled', kind.flag),
  cilium_cluster_name: chart('cluster.name', kind.word),
  cilium_cluster_id: chart('cluster.id', kind.integer(0, 511)),
  cilium_cni_exclusive: chart('cni.exclusive', kind.flag),
  cilium_operator_replicas: chart('operator.replicas', kind.integer(1)),
  cilium_auto_direct_node_routes: chart('autoDirectNodeRoutes', kind.flag),
  cilium_native_routing_cidr: chart('ipv4NativeRoutingCIDR', kind.matching(/^[\d.]+\/\d+$/, 'an IPv4 range')),
  cilium_native_routing_cidr_ipv6: chart('ipv6NativeRoutingCIDR', kind.matching(/^[\da-f:]+\/\d+$/i, 'an IPv6 range')),
  cilium_enable_ipv4_masquerade: chart('enableIPv4Masquerade', kind.flag),
  cilium_enable_ipv6_masquerade: chart('enableIPv6Masquerade', kind.flag),
  cilium_enable_bpf_masquerade: chart('bpf.masquerade', kind.flag),
  cilium_enable_host_legacy_routing: chart('bpf.hostLegacyRouting', kind.flag),
  cilium_loadbalancer_mode: chart('loadBalancer.mode', kind.oneOf('snat', 'dsr', 'hybrid')),
  cilium_l2announcements: chart('l2announcements.enabled', kind.flag),
  cilium_enable_bgp_control_plane: chart('bgpControlPlane.enabled', kind.flag),
  cilium_enable_bandwidth_manager: chart('bandwidthManager.enabled', kind.flag),
  cilium_enable_host_firewall: chart('hostFirewall.enabled', kind.flag),
  cilium_policy_audit_mode: chart('policyAuditMode', kind.flag),
  cilium_enable_prometheus: chart('prometheus.enabled', kind.flag),
  cilium_encryption_enabled: chart('encryption.enabled', kind.flag),
  cilium_encryption_type: chart('encryption.type', kind.oneOf('wireguard', 'ipsec')),
  cilium_encryption_node_encryption: chart('encryption.nodeEncryption', kind.flag),
  cilium_enable_bandwidth_manager_bbr: chart('bandwidthManager.bbr', kind.flag),
  cilium_preallocate_bpf_maps: chart('bpf.preallocateMaps', kind.flag),
  cilium_monitor_aggregation: chart('bpf.monitorAggregation', kind.oneOf('none', 'low', 'medium', 'maximum')),
  cilium_cgroup_auto_mount: chart('cgroup.autoMount.enabled', kind.flag),
  cilium_cgroup_host_root: chart('cgroup.hostRoot', kind.folder),
  cilium_cni_log_file: chart('cni.logFile', kind.folder),
  cilium_agent_health_port: chart('healthPort', kind.port),
  cilium_dns_proxy_enable_transparent_mode: chart('dnsProxy.enableTransparentMode', kind.flag),
  cilium_agent_extra_args: chart('extraArgs', items(kind.text)),
  cilium_agent_extra_env_vars: chart('extraEnv', items(kind.mapping)),
  cilium_agent_extra_volumes: chart('extraVolumes', items(kind.mapping)),
  cilium_agent_extra_volume_mounts: chart('extraVolumeMounts', items(kind.mapping)),
  cilium_operator_extra_args: chart('operator.extraArgs', items(kind.text)),
  cilium_operator_extra_volumes: chart('operator.extraVolumes', items(kind.mapping)),
  cilium_operator_extra_volume_mounts: chart('operator.extraVolumeMounts', items(kind.mapping)),
  cilium_operator_tolerations: chart('operator.tolerations', tolerations),
  cilium_enable_hubble_ui: chart('hubble.ui.enabled', kind.flag),
  cilium_hubble_metrics: chart('hubble.metrics.enabled', items(kind.text)),
  cilium_hubble_peer_service_cluster_domain: chart('hubble.peerService.clusterDomain', kind.dnsName),
  cilium_hubble_event_buffer_capacity: chart('hubble.eventBufferCapacity', kind.integer(1, 65535)),
  cilium_hubble_event_queue_size: chart('hubble.eventQueueSize', kind.integer(1)),
  cilium_ip_masq_agent_enable: chart('ipMasqAgent.enabled', kind.flag),
  cilium_non_masquerade_cidrs: chart('ipMasqAgent.config.nonMasqueradeCIDRs', items(kind.text)),
  cilium_masq_link_local: chart('ipMasqAgent.config.masqLinkLocal', kind.flag),
  cilium_masq_link_local_ipv6: chart('ipMasqAgent.config.masqLinkLocalIPv6', kind.flag),
  cilium_config_extra_vars: chart('extraConfig', kind.mapping),
};

const addressRange = record({ start: kind.ipAddress() }, { stop: kind.ipAddress() });
const pools = items(record({ name: kind.dnsName }, { cidrs: items(kind.anyRange), ranges: items(addressRange) }));
const labels = kind.textMapping(/^[\w./-]+$/, kind.text, 'a mapping of labels to values');
const resources = items(record({ name: kind.dnsName, spec: kind.mapping }, { labels }));

export const ciliumVariables = {
  cilium_version: release('cilium_version', 'Cilium release'),
  cilium_tunnel_mode: setting(kind.oneOf('vxlan', 'geneve', 'disabled'), 'vxlan', "Cilium's encapsulation"),
  cilium_extra_values: optional(kind.mapping, "More values for Cilium's chart"),
  cilium_enable_portmap: setting(kind.flag, false, 'Serve host ports with the portmap plugin'),
  cilium_enable_hubble: setting(kind.flag, false, 'Run Hubble, with its relay and its UI'),
  ...ciliumValues,
  cilium_loadbalancer_ip_pools: setting(pools, [], "Load balancers' addresses: `name`, and `cidrs` or `ranges`"),
  cilium_bgp_cluster_configs: setting(resources, [], 'Each `CiliumBGPClusterConfig`: `name`, `spec` and `labels`'),
  cilium_bgp_peer_configs: setting(resources, [], 'The same of each `CiliumBGPPeerConfig`'),
  cilium_bgp_advertisements: setting(resources, [], 'The same of each `CiliumBGPAdvertisement`'),
  cilium_bgp_node_config_overrides: setting(resources, [], 'The same of each `CiliumBGPNodeConfigOverride`'),
};
