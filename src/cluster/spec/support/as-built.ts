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

const image = (
  name: string,
  registry: keyof ClusterSettings & `${string}_image_repo`,
  path: string,
): [string, Built] => [`${name}_image_repo`, (settings) => [`${settings[registry]}/${path}`]];

export const AS_BUILT: ReadonlyMap<string, Built> = new Map<string, Built>([
  ['calico_pool_cidr', (settings) => [settings.kube_pods_subnet]],
  ['calico_pool_cidr_ipv6', (settings) => [settings.kube_pods_subnet_ipv6]],
  ['cilium_pool_cidr', (settings) => [settings.kube_pods_subnet]],
  ['cilium_pool_cidr_ipv6', (settings) => [settings.kube_pods_subnet_ipv6]],
  ['cilium_pool_mask_size', (settings) => [settings.kube_network_node_prefix]],
  ['cilium_pool_mask_size_ipv6', (settings) => [settings.kube_network_node_prefix_ipv6]],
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
  ...all(
    ['cni_version', 'policy_version', 'cni_image_tag', 'node_image_tag', 'policy_image_tag'].map(
      (end) => `calico_${end}`,
    ),
    (settings) => release(settings.calico_version),
  ),
  ...all(['cilium_image_tag', 'cilium_operator_image_tag'], (settings) => release(settings.cilium_version)),
  ...all(
    ['cainjector', 'controller', 'webhook'].map((part) => `cert_manager_${part}_image_tag`),
    (settings) => release(settings.cert_manager_version),
  ),
  ...(
    ['coredns', 'flannel', 'kube_vip', 'local_path_provisioner', 'metallb', 'metrics_server', 'nodelocaldns'] as const
  ).map((name): [string, Built] => [`${name}_image_tag`, (settings) => release(settings[`${name}_version`])]),
  image('kube_proxy', 'kube_image_repo', 'kube-proxy'),
  image('metrics_server', 'kube_image_repo', 'metrics-server/metrics-server'),
  image('calico_node', 'quay_image_repo', 'calico/node'),
  image('calico_cni', 'quay_image_repo', 'calico/cni'),
  image('calico_policy', 'quay_image_repo', 'calico/kube-controllers'),
  image('cilium', 'quay_image_repo', 'cilium/cilium'),
  image('metallb_controller', 'quay_image_repo', 'metallb/controller'),
  image('metallb_speaker', 'quay_image_repo', 'metallb/speaker'),
  image('local_path_provisioner', 'docker_image_repo', 'rancher/local-path-provisioner'),
  ...['cainjector', 'controller', 'webhook'].map((part) =>
    image(`cert_manager_${part}`, 'quay_image_repo', `jetstack/cert-manager-${part}`),
  ),
]);
