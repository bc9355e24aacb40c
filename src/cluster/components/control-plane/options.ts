// What the inventory adds to the control plane's pods: flags, volumes, and the files that those name.
import { posix } from 'node:path';
import type { HostFile } from '../../hosts/write.js';
import type { PlannedHost } from '../../spec/addresses/plan.js';
import { passedText } from '../../spec/declare.js';
import {
  apiServerFlags,
  controllerFlags,
  oidcFlags,
  schedulerFlags,
  sharedFlags,
} from '../../spec/features/control-plane.js';
import { KUBE_DIR } from '../../spec/layout.js';
import { yamlDocuments } from '../../spec/objects/yaml.js';
import type { ClusterSettings } from '../../spec/variables.js';
import type { Component } from '../kubelet/static-pod.js';
import {
  anonymousSection,
  auditWebhook,
  authenticationFile,
  authorization,
  authorizationWebhook,
  tokenWebhook,
} from './access.js';
import { admission } from './admission.js';
import { modelPod } from './adopted-pods.js';
import { mountedFile, type ComponentOptions } from './mounted-file.js';
import { DEFAULT_AUDIT_RULES } from './audit-rules.js';

/** tsprov's own, so that it can be emptied of patches that the inventory no longer has. */
export const PATCH_DIR = `${KUBE_DIR}/tsprov-patches`;

export function encryptionFile(settings: ClusterSettings): string {
  return `${settings.kube_cert_dir}/secrets_encryption.yaml`;
}

export function auditRules({ audit_policy_custom_rules: text }: ClusterSettings): unknown {
  return text === undefined ? DEFAULT_AUDIT_RULES : yamlDocuments(text, 'audit_policy_custom_rules')[0];
}

function auditPolicy(settings: ClusterSettings, host: PlannedHost): ComponentOptions {
  const path = settings.audit_policy_file;
  const policy = { apiVersion: 'audit.k8s.io/v1', kind: 'Policy', rules: auditRules(settings) };
  const { volumes, files } = mountedFile('audit-policy', path, policy);
  const runningPolicy = modelPod(host, 'kube-apiserver')?.flags.get('audit-policy-file')?.[0];
  const keepsPolicy = runningPolicy === path && settings.audit_policy_custom_rules === undefined;
  return { flags: { 'audit-policy-file': path }, volumes, files: keepsPolicy ? [] : files };
}

function auditLog(settings: ClusterSettings): Partial<ComponentOptions> {
  const { audit_log_path: log, audit_log_hostpath: hostPath } = settings;
  const mountPath = posix.dirname(log);
  return {
    flags: {
      'audit-log-path': log,
      'audit-log-maxage': String(settings.audit_log_maxage),
      'audit-log-maxbackup': String(settings.audit_log_maxbackups),
      'audit-log-maxsize': String(settings.audit_log_maxsize),
    },
    volumes:
      log === '-' ? [] : [{ name: 'audit-logs', hostPath, mountPath, readOnly: false, pathType: 'DirectoryOrCreate' }],
  };
}

function oidc(settings: ClusterSettings): Partial<ComponentOptions> {
  const flags = passedText(oidcFlags, settings);
  if (settings.kube_oidc_ca_cert === undefined) return { flags };
  const path = settings.kube_oidc_ca_file ?? `${settings.kube_cert_dir}/oidc-ca.pem`;
  const content = Buffer.from(settings.kube_oidc_ca_cert, 'base64').toString();
  return { flags: { ...flags, 'oidc-ca-file': path }, files: [{ path, content, mode: '0644' }] };
}

function patchFile(component: Component, order: number, type: string, patch: object): HostFile {
  const path = `${PATCH_DIR}/${component}${String(order).padStart(4, '0')}+${type}.json`;
  return { path, content: `${JSON.stringify(patch, null, 2)}\n`, mode: '0600' };
}

/** The kubelet's HTTP probes have no credentials, so it would take each refusal for a dead server and kill it. */
function withoutAnonymous(settings: ClusterSettings, host: PlannedHost): Partial<ComponentOptions> {
  const probe = {
    httpGet: null,
    tcpSocket: { host: host.addresses.apiServer.value, port: settings.kube_apiserver_port },
  };
  const container = { name: 'kube-apiserver', livenessProbe: probe, readinessProbe: probe, startupProbe: probe };
  return {
    flags: { 'anonymous-auth': 'false' },
    files: [patchFile('kube-apiserver', 0, 'strategic', { spec: { containers: [container] } })],
  };
}

function mayRefuseProbes(settings: ClusterSettings): boolean {
  const section = anonymousSection(settings);
  if (!section) return !settings.kube_api_anonymous_auth;
  return section.enabled !== true || (Array.isArray(section.conditions) && section.conditions.length > 0);
}

function apiServerFeatures(settings: ClusterSettings, host: PlannedHost): Partial<ComponentOptions>[] {
  const usesFile = settings.kube_apiserver_use_authentication_config_file;
  const replaceable = [
    usesFile && authenticationFile(settings, host),
    authorization(settings, host),
    settings.kube_apiserver_admission_control_config_file && admission(settings, host),
    settings.kube_webhook_token_auth && tokenWebhook(settings),
    settings.kube_webhook_authorization && authorizationWebhook(settings),
    settings.kubernetes_audit_webhook && auditWebhook(settings),
  ].filter((feature) => feature !== false);
  // Who passes the flag has mounted a file of their own, perhaps at the same place.
  const isReplaced = ({ flags = {} }: Partial<ComponentOptions>): boolean =>
    Object.entries(flags).some(
      ([name, value]) => value?.startsWith('/') && name in settings.kube_kubeadm_apiserver_extra_args,
    );
  return [
    settings.kube_encrypt_secret_data && { flags: { 'encryption-provider-config': encryptionFile(settings) } },
    (settings.kubernetes_audit || settings.kubernetes_audit_webhook) && auditPolicy(settings, host),
    settings.kubernetes_audit && auditLog(settings),
    settings.kube_oidc_auth && !usesFile && oidc(settings),
    settings.kubelet_rotate_server_certificates === true && {
      flags: { 'kubelet-certificate-authority': `${settings.kube_cert_dir}/ca.crt` },
    },
    mayRefuseProbes(settings) && withoutAnonymous(settings, host),
    ...replaceable.filter((feature) => !isReplaced(feature)),
  ].filter((feature) => feature !== false);
}

export function componentOptions(settings: ClusterSettings, host: PlannedHost, component: Component): ComponentOptions {
  const [flags, gates, volumes] = (
    {
      'kube-apiserver': [
        passedText(apiServerFlags, settings),
        settings.kube_apiserver_feature_gates,
        settings.apiserver_extra_volumes,
      ],
      'kube-controller-manager': [
        passedText(controllerFlags, settings),
        settings.kube_controller_feature_gates,
        settings.controller_manager_extra_volumes,
      ],
      'kube-scheduler': [
        passedText(schedulerFlags, settings),
        settings.kube_scheduler_feature_gates,
        settings.scheduler_extra_volumes,
      ],
    } as const
  )[component];
  const stated: ComponentOptions = {
    flags: {
      ...passedText(sharedFlags, settings),
      ...flags,
      ...(gates.length > 0 && { 'feature-gates': gates.join(',') }),
    },
    volumes: volumes.map(({ writable, readOnly, ...paths }) => ({ ...paths, readOnly: readOnly ?? !writable })),
    files: settings.kubeadm_patches
      .filter(({ target }) => target === component)
      .map(({ type = 'strategic', patch }, index) => patchFile(component, index + 1, type, patch as object)),
  };
  const parts = [...(component === 'kube-apiserver' ? apiServerFeatures(settings, host) : []), stated];
  return {
    flags: Object.fromEntries(parts.flatMap((part) => Object.entries(part.flags ?? {}))),
    volumes: parts.flatMap((part) => part.volumes ?? []),
    files: parts.flatMap((part) => part.files ?? []),
  };
}
