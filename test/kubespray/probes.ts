// For each variable, a value other than kubespray's default.
import { clusterVariables, hostVariables, type Variable } from '../../src/cluster/spec/variables.js';
import { toJson, toValue } from '../../src/values/plain.js';
import { kubesprayDefaults } from './comparison.js';

const HOOK = 'https://hook.example.org';

/** Many variables count only with one of these. */
export const FEATURES = {
  ...{ ipv6_stack: true, kube_network_plugin: 'flannel', enable_nodelocaldns: true, kube_proxy_mode: 'ipvs' },
  ...{ kube_reserved: true, system_reserved: true, kubelet_fail_swap_on: false, kube_encrypt_secret_data: true },
  loadbalancer_apiserver: { address: '192.0.2.9', port: 8443 },
  ...{ kubernetes_audit: true, kubernetes_audit_webhook: true, audit_webhook_server_url: HOOK },
  ...{ kube_oidc_auth: true, kube_oidc_url: HOOK, kube_oidc_client_id: 'one' },
  ...{ kube_webhook_token_auth: true, kube_webhook_token_auth_url: HOOK },
  ...{ kube_webhook_authorization: true, kube_webhook_authorization_url: HOOK },
  authorization_modes: ['Node', 'RBAC', 'Webhook'],
  kube_apiserver_enable_admission_plugins: ['EventRateLimit', 'PodSecurity', 'PodNodeSelector', 'ResourceQuota'],
  kube_apiserver_admission_event_rate_limits: { all: { type: 'Server', qps: 1, burst: 2 } },
  ...{ kube_apiserver_admission_control_config_file: true, kube_pod_security_use_default: true },
  ...{
    kube_vip_enabled: true,
    kube_vip_arp_enabled: true,
    kube_vip_services_enabled: true,
    kube_proxy_strict_arp: true,
  },
};

const volume = [{ name: 'more', hostPath: '/srv/more', mountPath: '/more' }];

/** Where no plain value would do. */
const CHOSEN: Record<string, unknown> = {
  ...{ apiserver_extra_volumes: volume, controller_manager_extra_volumes: volume, scheduler_extra_volumes: volume },
  ...{ kube_service_addresses: '10.100.0.0/16', kube_pods_subnet: '10.200.0.0/16', skydns_server: '10.233.0.10' },
  ...{ kube_service_addresses_ipv6: 'fd00:1::/112', kube_pods_subnet_ipv6: 'fd00:2::/108' },
  ...{ kube_version: '1.33.7', etcd_version: '3.5.26', containerd_version: '2.0.7', coredns_version: '1.12.1' },
  ...{ kubelet_custom_flags: ['--v=4'], kubelet_config_extra_args: { maxOpenFiles: 7 } },
  ...{ eviction_hard: { 'memory.available': '1Gi' }, etcd_extra_vars: { ETCD_MORE: '1' } },
  ...{ kubelet_cpu_manager_policy: 'static', kube_proxy_nodeport_addresses_cidr: '192.0.2.0/24' },
  loadbalancer_apiserver: { address: '192.0.2.8', port: 443 },
  kubeadm_patches: [{ target: 'kube-scheduler', patch: { metadata: {} } }],
  kube_apiserver_admission_event_rate_limits: { each: { type: 'User', qps: 3, burst: 4, cache_size: 5 } },
  kube_resource_quota_limited_resources: [{ resource: 'pods' }],
  authorization_modes: ['RBAC', 'Node'],
  containerd_additional_runtimes: [
    { name: 'more', type: 'more', options: { BinaryName: '/more', SystemdCgroup: 'true' } },
  ],
  kube_asymmetric_encryption_algorithm: 'ECDSA-P256',
  containerd_runc_runtime: {
    name: 'runc',
    type: 'io.containerd.runc.v2',
    base_runtime_spec: 'cri-base.json',
    options: { BinaryName: '/more', SystemdCgroup: 'true' },
  },
  ...{ etcd_cert_dir: '/srv/etcd-pki', etcd_config_dir: '/etc/etcd' },
  ...{ audit_policy_file: '/etc/kubernetes/audit-policy/other.yaml', dns_mode: 'none' },
  audit_webhook_config_file: '/etc/kubernetes/audit-policy/more/apiserver-audit-webhook-config.yaml',
  ...{ kube_cert_validity_period: '720h', kube_ca_cert_validity_period: '17520h' },
  containerd_extra_args: 'more = 1',
  // Kubespray refuses one below the critical pods' 20 s.
  kubelet_shutdown_grace_period: '90s',
  ...{
    etcd_hosts: ['a'],
    kubeadm_init_phases_skip: ['preflight'],
    cloud_provider: 'external',
    container_manager: 'crio',
  },
  ...{ kube_apiserver_ip: '10.233.0.9', ssl_ca_dirs: ['/srv/ca'] },
};

const TEXTS = ['other', '/srv/other', '7s', '7Mi', '192.0.2.77', 'https://other.example.org', '31000-31999', 'v1.30'];
const LISTS = [['other.example.org'], ['Other=true'], ['192.0.2.77'], ['192.0.2.0/24'], ['Other']];

function valueOf(name: string, context: Record<string, unknown>): unknown {
  if (name in CHOSEN) return CHOSEN[name];
  const usual = context[name] ?? toJson(kubesprayDefaults().get(name) ?? null);
  if (typeof usual === 'boolean') return !usual;
  const plain = /^"?\d+"?$/.test(JSON.stringify(usual))
    ? Number(usual) + 1
    : Array.isArray(usual)
      ? LISTS[0]
      : usual && typeof usual === 'object'
        ? { other: 'one' }
        : TEXTS[0];
  const kind = ({ ...clusterVariables, ...hostVariables } as Record<string, Variable>)[name]?.kind;
  if (!kind) return plain;
  const choices = (kind.schema?.enum ?? []) as unknown[];
  const accepted = [...choices, true, plain, 7, 21, ...TEXTS, ...LISTS, { other: 'one' }].filter(
    (value) => kind.parse(toValue(value as never)) !== undefined,
  );
  // A single value passes for a list here, but not in a template.
  const isList = kind.expected.startsWith('a list');
  return accepted.find((value) => value !== usual && Array.isArray(value) === isList) ?? usual;
}

/** The variable, and what kubespray's templates cannot do without. */
export function probeOf(name: string, context: Record<string, unknown>): Record<string, unknown> {
  const url = /^kube_webhook_(token_auth|authorization)$/.test(name) && { [`${name}_url`]: HOOK };
  return { ...url, [name]: valueOf(name, context) };
}
