// The control plane's pods in an adopted cluster: the flags and volumes that run, with what the inventory states.
import { posix } from 'node:path';
import type { PlannedHost } from '../../spec/addresses/plan.js';
import { imposes } from '../../spec/spec.js';
import type { ClusterSettings } from '../../spec/variables.js';
import { withoutRemovedGates } from '../kubelet/removed-gates.js';
import { parseStaticPod, type StaticPod, type Volume } from '../kubelet/static-pod.js';
import { controlPlaneBasis } from './basis.js';

type Component = 'kube-apiserver' | 'kube-controller-manager' | 'kube-scheduler';

export type Flags = Readonly<Record<string, string | readonly string[] | undefined>>;

/** kubeadm makes these from the address plan and the certificates' places. */
const DERIVED_FLAG = /^(advertise-address|etcd-(servers|cafile|certfile|keyfile)|cluster-signing-cert-file|vmodule)$/;
const KUBEADMS_VOLUME =
  /^(ca-certs|k8s-certs|kubeconfig|flexvolume-dir|etcd-certs-\d+|etc-pki.*|(etc|usr-share|usr-local-share)-ca-certificates)$/;
/** Turning one of these off takes its flags away. */
const SWITCHES = {
  kubernetes_audit: /^audit-(log|policy)-/,
  kubernetes_audit_webhook: /^audit-webhook-/,
  kubelet_rotate_server_certificates: /^kubelet-certificate-authority$/,
  kube_oidc_auth: /^oidc-/,
  kube_apiserver_admission_control_config_file: /^admission-control-config-file$/,
  kube_apiserver_use_authentication_config_file: /^authentication-config$/,
  kube_apiserver_use_authorization_config_file: /^authorization-config$/,
  kube_webhook_token_auth: /^authentication-token-webhook-config-file$/,
  kube_webhook_authorization: /^authorization-webhook-config-file$/,
} as const;

export function modelPod(host: PlannedHost, component: Component): StaticPod | undefined {
  return parseStaticPod(controlPlaneBasis(host).manifests[component] ?? '');
}

/** The running flags that the inventory has no quarrel with. */
export function keptFlags(settings: ClusterSettings, host: PlannedHost, component: Component): Flags {
  const switches = Object.keys(SWITCHES) as (keyof typeof SWITCHES)[];
  const off = switches.filter((name) => imposes(host, name) && !settings[name]);
  // A key elsewhere, such as one of a KMS, is not the inventory's to take away.
  const key = modelPod(host, component)?.flags.get('encryption-provider-config')?.[0];
  const dropsKey = key === `${settings.kube_cert_dir}/secrets_encryption.yaml` && !settings.kube_encrypt_secret_data;
  const dropped = [
    DERIVED_FLAG,
    ...off.map((name) => SWITCHES[name]),
    ...(dropsKey ? [/^encryption-provider-config$/] : []),
  ];
  const kept = [...(modelPod(host, component)?.flags ?? [])].filter(
    ([name]) => !dropped.some((each) => each.test(name)),
  );
  const flags: Flags = Object.fromEntries(kept.map(([name, values]) => [name, values.length > 1 ? values : values[0]]));
  const isAnonymityAllowed = 'anonymous-auth' in flags && settings.kube_api_anonymous_auth;
  const peer = modelPod(host, 'kube-apiserver')?.flags.get('advertise-address')?.[0];
  const gates = flags['feature-gates'];
  return {
    ...flags,
    ...(typeof gates === 'string' && { 'feature-gates': withoutRemovedGates(settings, gates) }),
    ...(isAnonymityAllowed && { 'anonymous-auth': 'true' }),
    ...(peer !== undefined && flags['bind-address'] === peer && { 'bind-address': host.addresses.bind.value }),
  };
}

export function covers(running: Volume, wanted: Volume): boolean {
  const below = posix.relative(running.mountPath, wanted.mountPath);
  const isWithin = !below.startsWith('..') && posix.join(running.hostPath, below) === posix.normalize(wanted.hostPath);
  return isWithin && (wanted.readOnly || !running.readOnly);
}

/** Those of `wanted` that no volume of the model covers. */
export function addedVolumes(host: PlannedHost, component: Component, wanted: readonly Volume[]): Volume[] {
  const running = modelPod(host, component)?.volumes ?? [];
  return wanted.filter((volume) => !running.some((each) => covers(each, volume)));
}

/** The running volumes that kubeadm does not add by itself, and those of `wanted` that they do not cover. */
export function withKeptVolumes(host: PlannedHost, component: Component, wanted: readonly Volume[]): Volume[] {
  const running = modelPod(host, component)?.volumes ?? [];
  const added = addedVolumes(host, component, wanted);
  const isReplaced = ({ name, mountPath }: Volume): boolean =>
    added.some((volume) => volume.name === name || volume.mountPath === mountPath);
  return [...running.filter((volume) => !KUBEADMS_VOLUME.test(volume.name) && !isReplaced(volume)), ...added];
}

export function isDerivedFlag(name: string): boolean {
  return DERIVED_FLAG.test(name);
}
