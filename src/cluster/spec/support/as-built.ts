// Variables that tsprov does not read, with the value that it builds anyway. Kubespray derives their defaults alike.
import { posix } from 'node:path';
import { parseIpNetwork } from '../../../values/ip.js';
import type { Json } from '../../../values/plain.js';
import type { ClusterSettings } from '../variables.js';
import { minorRelease } from '../versions/compare.js';

type Built = (settings: ClusterSettings, hostName: string) => readonly Json[];

/** Kubespray has written versions and tags both with the `v` and without. */
const release = (version: string): string[] => [version, `v${version}`];

const all = (names: readonly string[], built: Built): [string, Built][] => names.map((name) => [name, built]);

export const AS_BUILT: ReadonlyMap<string, Built> = new Map<string, Built>([
  ['cilium_pool_cidr', (settings) => [settings.kube_pods_subnet]],
  ['cilium_pool_cidr_ipv6', (settings) => [settings.kube_pods_subnet_ipv6]],
  ['cilium_pool_mask_size', (settings) => [settings.kube_network_node_prefix]],
  ['cilium_pool_mask_size_ipv6', (settings) => [settings.kube_network_node_prefix_ipv6]],
  ['cilium_enable_ipv4', (settings) => [settings.ipv4_stack]],
  ['cilium_enable_ipv6', (settings) => [settings.ipv6_stack ?? settings.enable_dual_stack_networks]],
  ['cilium_identity_allocation_mode', () => ['crd']],
  ['calico_vxlan_mode_ipv6', (settings) => [settings.calico_vxlan_mode]],
  ['loadbalancer_apiserver_port', (settings) => [settings.kube_apiserver_port]],
  ['kubeadm_image_repo', (settings) => [settings.kube_image_repo]],
  ['kube_major_version', (settings) => release(minorRelease(settings.kube_version))],
  [
    'kube_apiserver_ip',
    (settings) =>
      [settings.kube_service_addresses, settings.kube_service_addresses_ipv6].map((range) =>
        String(parseIpNetwork(range)!.at(1n)),
      ),
  ],
  ['kube_etcd_cert_file', (_, hostName) => [`node-${hostName}.pem`]],
  ['kube_etcd_key_file', (_, hostName) => [`node-${hostName}-key.pem`]],
  ['audit_log_mountpath', (settings) => [posix.dirname(settings.audit_log_path)]],
  ...all(['audit_policy_hostpath', 'audit_policy_mountpath'], (settings) => [
    posix.dirname(settings.audit_policy_file),
  ]),
  ['pod_infra_version', (settings) => [settings.pod_infra_image_tag]],
  ...all(['calico_cni_version', 'calico_policy_version'], (settings) => release(settings.calico_version)),
  ['kube_proxy_image_repo', (settings) => [`${settings.kube_image_repo}/kube-proxy`]],
]);
