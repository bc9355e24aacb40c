// Who may do what in the API: admission, authentication, authorization, and the webhooks of these and of the audit.
import { optional, setting } from '../declare.js';
import * as kind from '../kinds.js';
import { duration, items, named, record, secret } from '../records.js';

const url = secret(kind.matching(/^https?:\/\/\S+$/, 'an http:// or https:// URL'));
const level = kind.oneOf('privileged', 'baseline', 'restricted');
const levelVersion = kind.matching(/^(latest|v1\.\d+)$/, 'latest, or a release such as v1.34');
const fileVersion = kind.oneOf('v1alpha1', 'v1beta1', 'v1');
const OF_THE_CLUSTER = "Release whose rules count; the cluster's when unset";
const NEWEST = "The file's format; the newest that the API server reads when unset";

const rateLimit = record(
  { type: kind.oneOf('Server', 'Namespace', 'User', 'SourceAndObject'), qps: kind.integer(1), burst: kind.integer(1) },
  { cache_size: kind.integer(0) },
);

export const apiAccessVariables = {
  remove_anonymous_access: setting(kind.flag, false, 'Let nobody read `cluster-info` without credentials'),
  kubelet_rotate_server_certificates: optional(
    kind.flag,
    'Give the kubelets serving certificates of the Kubernetes CA, which the API servers verify',
  ),
  kubelet_csr_approver_enabled: setting(kind.flag, true, "With that, approve the kubelets' requests for the next ones"),

  kube_apiserver_admission_control_config_file: setting(
    kind.flag,
    false,
    'Configure the admission plugins that are enabled',
  ),
  kube_apiserver_admission_event_rate_limits: setting(
    named(rateLimit),
    {},
    "EventRateLimit's limits, by name: `type`, `qps`, `burst` and `cache_size`",
  ),
  kube_apiserver_admission_plugins_podnodeselector_default_node_selector: optional(
    kind.text,
    "PodNodeSelector's default",
  ),
  kube_resource_quota_limited_resources: setting(items(kind.mapping), [], "ResourceQuota's `limitedResources`"),
  kube_pod_security_use_default: setting(
    kind.flag,
    false,
    "Give PodSecurity's levels to namespaces that have no labels",
  ),
  kube_pod_security_default_enforce: setting(level, 'baseline', 'Level below which a pod is refused'),
  kube_pod_security_default_enforce_version: optional(levelVersion, OF_THE_CLUSTER),
  kube_pod_security_default_audit: setting(level, 'restricted', 'Level below which a pod is noted in the audit log'),
  kube_pod_security_default_audit_version: optional(levelVersion, OF_THE_CLUSTER),
  kube_pod_security_default_warn: setting(level, 'restricted', 'Level below which a pod gives a warning'),
  kube_pod_security_default_warn_version: optional(levelVersion, OF_THE_CLUSTER),
  kube_pod_security_exemptions_usernames: setting(items(kind.text), [], 'Users whose pods are not checked'),
  kube_pod_security_exemptions_runtime_class_names: setting(
    items(kind.dnsName),
    [],
    'Runtime classes that are not checked',
  ),
  kube_pod_security_exemptions_namespaces: setting(
    items(kind.dnsName),
    ['kube-system'],
    'Namespaces that are not checked',
  ),

  kube_apiserver_use_authentication_config_file: setting(
    kind.flag,
    false,
    'Write an AuthenticationConfiguration, in place of `kube_oidc_auth`',
  ),
  kube_apiserver_authentication_config_api_version: optional(fileVersion, NEWEST),
  kube_apiserver_authentication_config_jwt: setting(items(kind.mapping), [], 'Its `jwt`'),
  kube_apiserver_authentication_config_anonymous: optional(
    kind.mapping,
    'Its `anonymous`; follows `kube_api_anonymous_auth` when unset',
  ),
  kube_webhook_token_auth: setting(kind.flag, false, 'Have a webhook check tokens'),
  kube_webhook_token_auth_url: optional(url, "That webhook's URL"),
  kube_webhook_token_auth_url_skip_tls_verify: setting(kind.flag, false, 'Accept any certificate of it'),
  kube_webhook_token_auth_ca_data: optional(kind.matching(/^[A-Za-z0-9+/=\s]+$/, 'base64 text'), 'Its CA, in base64'),

  kube_apiserver_use_authorization_config_file: setting(
    kind.flag,
    false,
    'Write an AuthorizationConfiguration, in place of `authorization_modes`',
  ),
  kube_apiserver_authorization_config_api_version: optional(fileVersion, NEWEST),
  kube_apiserver_authorization_config_authorizers: setting(
    items(kind.mapping),
    [
      { type: 'Node', name: 'node' },
      { type: 'RBAC', name: 'rbac' },
    ],
    'Its `authorizers`',
  ),
  authorization_modes: optional(
    kind.listOf(kind.oneOf('Node', 'RBAC', 'Webhook', 'AlwaysAllow', 'AlwaysDeny')),
    'Authorizers in order; Node and RBAC when unset',
  ),
  kube_webhook_authorization: setting(kind.flag, false, 'Describe the webhook that authorizes requests'),
  kube_webhook_authorization_url: optional(url, "That webhook's URL"),
  kube_webhook_authorization_url_skip_tls_verify: setting(kind.flag, false, 'Accept any certificate of it'),

  kubernetes_audit_webhook: setting(kind.flag, false, 'Send audit events to a webhook'),
  audit_webhook_server_url: optional(url, "That webhook's URL"),
  audit_webhook_server_extra_args: setting(
    secret(kind.mapping),
    {},
    'More fields of its `cluster`, as in a kubeconfig',
  ),
  audit_webhook_config_file: setting(
    kind.folder,
    '{{ kube_config_dir }}/audit-policy/apiserver-audit-webhook-config.yaml',
    'Where that kubeconfig is written',
  ),
  audit_webhook_mode: setting(kind.oneOf('batch', 'blocking', 'blocking-strict'), 'batch', 'How events are sent'),
  audit_webhook_batch_max_size: setting(kind.integer(1), 100, 'Events of one batch'),
  audit_webhook_batch_max_wait: setting(duration, '1s', 'How long a batch is held back'),
};
