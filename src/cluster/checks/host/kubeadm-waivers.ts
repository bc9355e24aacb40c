import type { ClusterSpec } from '../../spec/spec.js';

/** Whether the inventory tells kubeadm to ignore one of its checks. */
export function kubeadmIgnores({ settings }: ClusterSpec, check: string): boolean {
  return settings.kubeadm_ignore_preflight_errors.some((name) =>
    ['all', check.toLowerCase()].includes(name.toLowerCase()),
  );
}
