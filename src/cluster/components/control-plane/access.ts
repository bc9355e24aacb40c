// How the API server authenticates and authorizes beyond certificates and RBAC, and its webhooks.
import type { PlannedHost } from '../../spec/addresses/plan.js';
import type { JsonObject } from '../../spec/kinds.js';
import { KUBE_DIR } from '../../spec/layout.js';
import { isOlderThan } from '../../spec/spec.js';
import type { ClusterSettings } from '../../spec/variables.js';
import { modelPod } from './adopted-pods.js';
import { mountedFile, type ComponentOptions } from './mounted-file.js';

const DEFAULT_MODES = 'Node,RBAC';

/** The names are those that kubespray's files have, so that a cluster of its making restarts nothing. */
function webhookKubeconfig(context: string, cluster: object): object {
  const [clusterName, user] = [`${context}-cluster`, `${context}-user`];
  return {
    clusters: [{ name: clusterName, cluster }],
    users: [{ name: user }],
    contexts: [{ name: context, context: { cluster: clusterName, user } }],
    'current-context': context,
  };
}

export function tokenWebhook(settings: ClusterSettings): ComponentOptions {
  const path = `${KUBE_DIR}/webhook-token-auth-config.yaml`;
  const kubeconfig = webhookKubeconfig('webhook-token-auth', {
    server: settings.kube_webhook_token_auth_url,
    'insecure-skip-tls-verify': settings.kube_webhook_token_auth_url_skip_tls_verify,
    'certificate-authority-data': settings.kube_webhook_token_auth_ca_data?.replace(/\s/g, ''),
  });
  return {
    flags: { 'authentication-token-webhook-config-file': path },
    ...mountedFile('webhook-token-auth-config', path, kubeconfig),
  };
}

export function authorizationWebhook(settings: ClusterSettings): ComponentOptions {
  const path = `${KUBE_DIR}/webhook-authorization-config.yaml`;
  const kubeconfig = webhookKubeconfig('webhook-token-authz', {
    server: settings.kube_webhook_authorization_url,
    'insecure-skip-tls-verify': settings.kube_webhook_authorization_url_skip_tls_verify,
  });
  // An AuthorizationConfiguration names the file itself.
  const flag = settings.kube_apiserver_use_authorization_config_file ? undefined : path;
  return {
    flags: { 'authorization-webhook-config-file': flag },
    ...mountedFile('webhook-authorization-config', path, kubeconfig),
  };
}

export function auditWebhook(settings: ClusterSettings): ComponentOptions {
  const { audit_webhook_config_file: path, audit_webhook_mode: mode } = settings;
  const cluster = { server: settings.audit_webhook_server_url, ...settings.audit_webhook_server_extra_args };
  const kubeconfig = {
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name: 'auditsink', cluster }],
    contexts: [{ name: 'default-context', context: { cluster: 'auditsink', user: '' } }],
    'current-context': 'default-context',
  };
  return {
    flags: {
      'audit-webhook-config-file': path,
      'audit-webhook-mode': mode,
      ...(mode === 'batch' && {
        'audit-webhook-batch-max-size': String(settings.audit_webhook_batch_max_size),
        'audit-webhook-batch-max-wait': settings.audit_webhook_batch_max_wait,
      }),
    },
    ...mountedFile('audit-webhook', path, kubeconfig),
  };
}

function configurationFile(
  subject: 'Authentication' | 'Authorization',
  version: string,
  fields: object,
): ComponentOptions {
  const flag = `${subject.toLowerCase()}-config`;
  const path = `${KUBE_DIR}/apiserver-${flag}-${version}.yaml`;
  const content = { apiVersion: `apiserver.config.k8s.io/${version}`, kind: `${subject}Configuration`, ...fields };
  return { flags: { [flag]: path }, ...mountedFile(flag, path, content) };
}

/** What the AuthenticationConfiguration says of requests without credentials, if it is the one to say. */
export function anonymousSection(settings: ClusterSettings): JsonObject | undefined {
  if (!settings.kube_apiserver_use_authentication_config_file) return undefined;
  const implied = isOlderThan(settings, '1.32') ? undefined : { enabled: settings.kube_api_anonymous_auth };
  return settings.kube_apiserver_authentication_config_anonymous ?? implied;
}

export function authenticationFile(settings: ClusterSettings, host: PlannedHost): ComponentOptions {
  const version =
    settings.kube_apiserver_authentication_config_api_version ?? (isOlderThan(settings, '1.34') ? 'v1beta1' : 'v1');
  const anonymous = anonymousSection(settings);
  const file = configurationFile('Authentication', version, {
    jwt: settings.kube_apiserver_authentication_config_jwt,
    anonymous,
  });
  // The API server refuses to start with both the file and the flags that it replaces.
  const running = [...(modelPod(host, 'kube-apiserver')?.flags.keys() ?? [])];
  const replaced = [...running.filter((name) => name.startsWith('oidc-')), ...(anonymous ? ['anonymous-auth'] : [])];
  return { ...file, flags: { ...Object.fromEntries(replaced.map((name) => [name, undefined])), ...file.flags } };
}

export function authorization(settings: ClusterSettings, host: PlannedHost): Partial<ComponentOptions> {
  if (!settings.kube_apiserver_use_authorization_config_file) {
    const modes = settings.authorization_modes?.join(',');
    return modes === undefined || (modes === DEFAULT_MODES && !modelPod(host, 'kube-apiserver'))
      ? {}
      : { flags: { 'authorization-mode': modes } };
  }
  const version =
    settings.kube_apiserver_authorization_config_api_version ?? (isOlderThan(settings, '1.32') ? 'v1beta1' : 'v1');
  const file = configurationFile('Authorization', version, {
    authorizers: settings.kube_apiserver_authorization_config_authorizers,
  });
  return {
    ...file,
    flags: { 'authorization-mode': undefined, 'authorization-webhook-config-file': undefined, ...file.flags },
  };
}
