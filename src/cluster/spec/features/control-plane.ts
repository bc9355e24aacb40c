import { parseBoolean } from '../../../values/boolean.js';
import { toJson, type Json } from '../../../values/plain.js';
import { isDict } from '../../../values/value.js';
import { optional, passedTo, setting } from '../declare.js';
import * as kind from '../kinds.js';
import { block, duration, featureGates, items, record, secret } from '../records.js';

const api = passedTo("The API server's");
const controllers = passedTo("The controller manager's");
const scheduler = passedTo("The scheduler's");
const everyPod = passedTo("The control plane's");

/** tsprov asks for health on loopback, so that has to be among the addresses. */
const bindAddress = kind.oneOf('0.0.0.0', '::', '127.0.0.1');

export const sharedFlags = {
  kube_profiling: {
    ...everyPod('profiling', kind.flag),
    meaning: 'Profiling of the control plane and the kubelets. Unset, it is off, or as it was before a takeover',
  },
  tls_min_version: everyPod('tls-min-version', kind.oneOf('VersionTLS12', 'VersionTLS13')),
  tls_cipher_suites: everyPod('tls-cipher-suites', items(kind.word)),
};

export const apiServerFlags = {
  event_ttl_duration: api('event-ttl', duration),
  kube_apiserver_request_timeout: api('request-timeout', duration),
  kube_apiserver_enable_admission_plugins: api('enable-admission-plugins', items(kind.word)),
  kube_apiserver_disable_admission_plugins: api('disable-admission-plugins', items(kind.word)),
  kube_apiserver_service_account_lookup: api('service-account-lookup', kind.flag),
  kube_apiserver_etcd_compaction_interval: api('etcd-compaction-interval', duration),
  kube_apiserver_pod_eviction_not_ready_timeout_seconds: api('default-not-ready-toleration-seconds', kind.integer(0)),
  kube_apiserver_pod_eviction_unreachable_timeout_seconds: api(
    'default-unreachable-toleration-seconds',
    kind.integer(0),
  ),
  kube_api_runtime_config: api('runtime-config', items(kind.text)),
  kube_api_aggregator_routing: api('enable-aggregator-routing', kind.flag),
  kubelet_preferred_address_types: api('kubelet-preferred-address-types', kind.text),
};

export const oidcFlags = {
  kube_oidc_url: api('oidc-issuer-url', kind.matching(/^https:\/\/\S+$/, 'an https:// URL')),
  kube_oidc_client_id: api('oidc-client-id', kind.text),
  kube_oidc_ca_file: api('oidc-ca-file', kind.folder),
  kube_oidc_username_claim: api('oidc-username-claim', kind.text),
  kube_oidc_username_prefix: api('oidc-username-prefix', kind.text),
  kube_oidc_groups_claim: api('oidc-groups-claim', kind.text),
  kube_oidc_groups_prefix: api('oidc-groups-prefix', kind.text),
};

export const controllerFlags = {
  kube_controller_manager_bind_address: controllers('bind-address', bindAddress),
  kube_controller_node_monitor_grace_period: controllers('node-monitor-grace-period', duration),
  kube_controller_node_monitor_period: controllers('node-monitor-period', duration),
  kube_controller_terminated_pod_gc_threshold: controllers('terminated-pod-gc-threshold', kind.integer(0)),
  kube_controller_manager_leader_elect_lease_duration: controllers('leader-elect-lease-duration', duration),
  kube_controller_manager_leader_elect_renew_deadline: controllers('leader-elect-renew-deadline', duration),
};

export const schedulerFlags = {
  kube_scheduler_bind_address: scheduler('bind-address', bindAddress),
  kube_scheduler_leader_elect_lease_duration: scheduler('leader-elect-lease-duration', duration),
  kube_scheduler_leader_elect_renew_deadline: scheduler('leader-elect-renew-deadline', duration),
};

const volumes = items(
  record(
    { name: kind.dnsName, hostPath: kind.folder, mountPath: kind.folder },
    { readOnly: kind.flag, writable: kind.flag, pathType: kind.word },
  ),
);

const structure: kind.Kind<Json> = {
  expected: 'a mapping or a list',
  parse: (value) => (isDict(value) || Array.isArray(value) ? toJson(value) : undefined),
};

const patchList = items(
  record(
    {
      target: kind.oneOf('kube-apiserver', 'kube-controller-manager', 'kube-scheduler', 'etcd', 'kubeletconfiguration'),
      patch: structure,
    },
    { type: kind.oneOf('strategic', 'merge', 'json') },
  ),
);

const patches: typeof patchList = {
  ...patchList,
  // Before v2.27 this was a mapping that named a folder of patches, and the sample has it turned off.
  parse: (value) =>
    isDict(value) && parseBoolean(value.get('enabled') ?? true) === false ? [] : patchList.parse(value),
  parts: (value) => (Array.isArray(value) ? patchList.parts!(value) : []),
};

const writtenLifetime = kind.matching(/^\d{2,6}h(0m(0s)?)?$/, 'a number of hours from 24 up, such as 8760h');
const lifetime: kind.Kind<string> = {
  ...writtenLifetime,
  parse(value) {
    const hours = parseInt(writtenLifetime.parse(value) ?? '0');
    return hours >= 24 ? `${hours}h` : undefined;
  },
};

export function daysOf(period: string): number {
  return parseInt(period) / 24;
}

export const controlPlaneVariables = {
  kube_cert_validity_period: setting(lifetime, '8760h', "How long Kubernetes' new certificates last"),
  kube_ca_cert_validity_period: setting(lifetime, '87600h', "How long Kubernetes' new CAs last"),
  kube_api_anonymous_auth: {
    ...setting(kind.flag, true, 'Answer requests that have no credentials'),
    takesUndef: true,
  },
  kube_encrypt_secret_data: setting(kind.flag, false, 'Encrypt Secrets in etcd'),
  kube_encryption_algorithm: setting(kind.oneOf('secretbox', 'aescbc', 'aesgcm'), 'secretbox', 'Cipher of the key'),
  kube_encryption_resources: setting(kind.listOf(kind.text), ['secrets'], 'What is encrypted'),
  kube_encrypt_token: optional(
    secret(kind.matching(/^[ -~]{32}$/, '32 ASCII characters')),
    'The key; random when unset',
  ),
  kubernetes_audit: setting(kind.flag, false, 'Write an audit log'),
  audit_log_path: setting(
    kind.matching(/^(-|(\/[\w.@+-]+){2,})$/, 'a file in a folder, or -'),
    '/var/log/audit/kube-apiserver-audit.log',
    "The log as the API server's pod sees it; `-` for the pod's own log",
  ),
  audit_log_hostpath: setting(kind.folder, '/var/log/kubernetes/audit', 'Folder of the log on the host'),
  audit_log_maxage: setting(kind.integer(0), 30, 'Days that old logs are kept'),
  audit_log_maxbackups: setting(kind.integer(0), 10, 'Old logs that are kept'),
  audit_log_maxsize: setting(kind.integer(0), 100, 'Megabytes of one log'),
  audit_policy_file: setting(
    kind.folder,
    '{{ kube_config_dir }}/audit-policy/apiserver-audit-policy.yaml',
    'Where the policy is written',
  ),
  audit_policy_custom_rules: optional(block, "The policy's rules, as YAML text"),
  kube_oidc_auth: setting(kind.flag, false, 'Accept tokens of an OpenID Connect provider'),
  kube_oidc_ca_cert: optional(kind.matching(/^[A-Za-z0-9+/=\s]+$/, 'base64 text'), "The provider's CA, in base64"),
  ...oidcFlags,
  kubeadm_patches: setting(patches, [], "Patches to the control plane's pods; those for etcd are unused"),
  apiserver_extra_volumes: setting(volumes, [], "Host paths in the API server's pod"),
  controller_manager_extra_volumes: setting(volumes, [], "Host paths in the controller manager's pod"),
  scheduler_extra_volumes: setting(volumes, [], "Host paths in the scheduler's pod"),
  kube_apiserver_feature_gates: setting(featureGates, [], 'In place of `kube_feature_gates`'),
  kube_controller_feature_gates: setting(featureGates, [], 'In place of `kube_feature_gates`'),
  kube_scheduler_feature_gates: setting(featureGates, [], 'In place of `kube_feature_gates`'),
  ...sharedFlags,
  ...apiServerFlags,
  ...controllerFlags,
  ...schedulerFlags,
  auto_renew_certificates: setting(kind.flag, false, "Have a timer renew the control plane's certificates"),
  kubectl_localhost: setting(kind.flag, false, "Put the control plane's kubectl, for Linux, into `artifacts/`"),
};
