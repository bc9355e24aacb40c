// Honoured variables that give something else here than under kubespray.
import type { ClusterSpec } from '../spec.js';
import type { ClusterSettings, HostSettings } from '../variables.js';

interface Remark {
  readonly note: string;
  applies(settings: ClusterSettings, host: HostSettings): boolean;
}

export const REMARKS: ReadonlyMap<string, Remark> = new Map([
  [
    'argocd_namespace',
    {
      note: 'tsprov looks for a running Argo CD only in argocd. State argocd_version, or a newer tsprov upgrades it.',
      applies: (settings) => settings.argocd_namespace !== 'argocd',
    },
  ],
  [
    'kubelet_fail_swap_on',
    {
      note: 'Pods use no swap. To let them, as kubespray does, set kubelet_swap_behavior: LimitedSwap.',
      applies: (_, host) => !host.kubelet_fail_swap_on && host.kubelet_swap_behavior === undefined,
    },
  ],
  [
    'loadbalancer_apiserver_localhost',
    {
      note: 'Workers dial loadbalancer_apiserver, where kubespray has them use a local proxy. For that, remove the balancer.',
      applies: (settings) =>
        settings.loadbalancer_apiserver_localhost === true && settings.loadbalancer_apiserver !== undefined,
    },
  ],
]);

export function remarkOn(name: string, { settings, hosts }: ClusterSpec): string | null {
  const remark = REMARKS.get(name);
  return remark && hosts.some((host) => remark.applies(settings, host.settings)) ? remark.note : null;
}
