// Which variables count only while a feature is on.
import { ADD_ON_NAMES } from '../add-ons/index.js';
import type { ClusterSettings, HostSettings } from '../variables.js';

type Known = Partial<ClusterSettings & HostSettings>;

/** `settings` has only those that have been read so far. */
type Switch = readonly [variables: RegExp, condition: string, isOff: (settings: Known) => boolean];

function governed(variables: RegExp, governor: keyof Known, on: string | true = true): Switch {
  const others = new RegExp(`^(?!${governor}$)(${variables.source})`);
  return [others, `with ${governor}: ${String(on)}`, (settings) => (settings[governor] ?? on) !== on];
}

const SWITCHES: readonly Switch[] = [
  governed(
    /calico_|typha_|nat_outgoing|peer_with_|global_as_num$|ipip|policy_controller_/,
    'kube_network_plugin',
    'calico',
  ),
  governed(/enable_network_policy$/, 'kube_network_plugin', 'calico'),
  governed(/peer_with_router$|global_as_num$|calico_(no_global_as_num$|advertise_)/, 'calico_network_backend', 'bird'),
  governed(/(peers|local_as)$/, 'peer_with_router'),
  governed(/typha_|calico_typha_/, 'typha_enabled'),
  governed(/coredns_k8s_external_zone$/, 'enable_coredns_k8s_external'),
  governed(/cilium_hubble_(?!envoy)|cilium_enable_hubble_/, 'cilium_enable_hubble'),
  governed(/cilium_(non_masquerade_|masq_link_|ip_masq_resync_)/, 'cilium_ip_masq_agent_enable'),
  governed(/flannel_/, 'kube_network_plugin', 'flannel'),
  governed(/cilium_(?!deploy_additionally)/, 'kube_network_plugin', 'cilium'),
  [/^cilium_deploy_additionally$/, 'with another pod network', (settings) => settings.kube_network_plugin === 'cilium'],
  [
    /^cilium_bgp_/,
    'with cilium_enable_bgp_control_plane: true',
    (settings) =>
      settings.kube_network_plugin === 'cilium' &&
      !settings.cilium_enable_bgp_control_plane &&
      !settings.cilium_extra_values?.bgpControlPlane &&
      !settings.cilium_config_extra_vars?.['enable-bgp-control-plane'],
  ],
  governed(/cilium_pool_/, 'cilium_ipam_mode', 'cluster-pool'),
  [
    /^cilium_ipsec_(key|node_encryption)$/,
    'with encryption by IPsec',
    (settings) =>
      settings.kube_network_plugin === 'cilium' &&
      (!settings.cilium_encryption_enabled || settings.cilium_encryption_type === 'wireguard'),
  ],
  governed(/kube_vip_/, 'kube_vip_enabled'),
  governed(/nodelocaldns_|enable_nodelocaldns_secondary$/, 'enable_nodelocaldns'),
  governed(/kube_oidc_/, 'kube_oidc_auth'),
  governed(/audit_log_/, 'kubernetes_audit'),
  [
    /^audit_policy_/,
    'with kubernetes_audit: true',
    (settings) => settings.kubernetes_audit === false && !settings.kubernetes_audit_webhook,
  ],
  governed(/audit_webhook_/, 'kubernetes_audit_webhook'),
  governed(
    /kube_apiserver_admission_|kube_pod_security_|kube_resource_quota_/,
    'kube_apiserver_admission_control_config_file',
  ),
  governed(/kube_pod_security_/, 'kube_pod_security_use_default'),
  governed(/kube_apiserver_authentication_config_/, 'kube_apiserver_use_authentication_config_file'),
  governed(/kube_apiserver_authorization_config_/, 'kube_apiserver_use_authorization_config_file'),
  governed(/kube_webhook_token_auth_/, 'kube_webhook_token_auth'),
  governed(/kube_webhook_authorization_/, 'kube_webhook_authorization'),
  governed(/kube_encrypt/, 'kube_encrypt_secret_data'),
  governed(/auto_renew_certificates_/, 'auto_renew_certificates'),
  governed(/ntp_/, 'ntp_enabled'),
  governed(/ntp_(servers|restrict|filter_interface|interfaces|driftfile|tinker_panic)$/, 'ntp_manage_config'),
  governed(/(searchdomains|nameservers)$/, 'resolvconf_mode', 'host_resolvconf'),
  governed(/manual_dns_server$/, 'dns_mode', 'manual'),
  ...ADD_ON_NAMES.map((name) => governed(new RegExp(`${name}_`), `${name}_enabled`)),
  [
    /^(kube_(service_addresses|pods_subnet|network_node_prefix)|calico_(pool_cidr|pool_blocksize|ipip_mode|vxlan_mode|cni_pool))_ipv6$/,
    'with ipv6_stack: true',
    ({ ipv4_stack: hasIpv4, ipv6_stack: hasIpv6, enable_dual_stack_networks: hasBoth }) =>
      hasIpv4 === true && (hasIpv6 ?? hasBoth) === false,
  ],
  [
    /^etcd_(cert|config)_dir$/,
    'with etcd_deployment_type: host',
    (settings) => settings.etcd_deployment_type === 'kubeadm' || settings.etcd_kubeadm_enabled === true,
  ],
  [/^download_run_once$/, 'without tsprov_bundle', (settings) => settings.tsprov_bundle !== undefined],
];

// Asked for each variable of each host.
const switchesOf = new Map<string, readonly Switch[]>();

/** Why nothing reads the variable, if its feature is known to be off. */
export function unusedBecause(name: string, settings: Known): string | undefined {
  if (!switchesOf.has(name))
    switchesOf.set(
      name,
      SWITCHES.filter(([variables]) => variables.test(name)),
    );
  const off = switchesOf.get(name)!.find(([, , isOff]) => isOff(settings));
  return off && `It counts only ${off[1]}.`;
}
