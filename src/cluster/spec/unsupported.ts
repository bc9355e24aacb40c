import { parseBoolean } from '../../values/boolean.js';
import { isTruthy } from '../../values/compare.js';
import { isDict, type Value } from '../../values/value.js';
import type { SettingsReader } from './settings-reader.js';

type Accepts = (value: Value) => boolean;

const off: Accepts = (value) => !(parseBoolean(value) ?? isTruthy(value));
const on: Accepts = (value) => !off(value);
const only =
  (...accepted: string[]): Accepts =>
  (value) =>
    accepted.some((choice) => choice === value);

/** Kubespray settings that ask for a cluster which tsprov would not build. Ignoring them would mislead. */
export const REFUSED: Readonly<Record<string, Accepts>> = {
  container_manager: only('containerd'),
  etcd_deployment_type: only('host'),
  etcd_kubeadm_enabled: off,
  etcd_events_cluster_enabled: off,
  cert_management: only('script'),
  calico_datastore: only('kdd'),
  dns_mode: only('coredns'),
  kube_proxy_remove: off,
  kube_vip_enabled: off,
  kube_encrypt_secret_data: off,
  kubernetes_audit: off,
  kube_oidc_auth: off,
  kube_api_anonymous_auth: on,
  // Older inventories have a mapping with `enabled`.
  kubeadm_patches: (value) => off(isDict(value) ? (value.get('enabled') ?? false) : value),
  containerd_registry_auth: off,
  kube_reserved: off,
  system_reserved: off,
  cloud_provider: off,
};

/** Extras without which the cluster is still the one asked for. */
export const LEFT_OUT: readonly string[] = [
  'enable_nodelocaldns',
  'auto_renew_certificates',
  'ntp_enabled',
  'helm_enabled',
  'metrics_server_enabled',
  'cert_manager_enabled',
  'metallb_enabled',
  'gateway_api_enabled',
  'ingress_nginx_enabled',
  'dashboard_enabled',
  'argocd_enabled',
  'registry_enabled',
  'kube_network_plugin_multus',
  'local_path_provisioner_enabled',
  'local_volume_provisioner_enabled',
];

export function reportUnsupported(reader: SettingsReader): void {
  const rules = [...Object.entries(REFUSED), ...LEFT_OUT.map((name) => [name, off] as const)];
  for (const [name, accepts] of rules) {
    const value = reader.raw(name);
    if (value === undefined || accepts(value)) continue;
    const isRefused = name in REFUSED;
    reader.problem(name, {
      code: 'variable-unsupported',
      severity: isRefused ? 'error' : 'warning',
      hosts: [],
      message: isRefused
        ? `tsprov does not support this value of ${name}`
        : `${name} has no effect: tsprov does not install that`,
      fix: `Remove ${name}.`,
    });
  }
}

/** In an inventory these need the prefix `ansible_`; without it they are variables that nothing reads. */
export function reportKeywordsAsVariables(reader: SettingsReader): void {
  for (const name of ['become', 'become_user', 'remote_user'].filter((keyword) => reader.source(keyword) !== null)) {
    const meant = name === 'remote_user' ? 'ansible_user' : `ansible_${name}`;
    const fields = { message: `${name} has no effect in an inventory`, fix: `Write ${meant}, or remove the line.` };
    reader.problem(name, { code: 'variable-unsupported', severity: 'warning', hosts: [], ...fields });
  }
}
