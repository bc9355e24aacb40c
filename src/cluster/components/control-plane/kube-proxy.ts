// What kube-proxy's pods have beyond kubeadm's, so that a restart stops no Service.
import { interrupting, withEffect, type Step } from '../../hosts/change.js';
import { isIP } from 'node:net';
import { usesLocalProxy } from '../../spec/addresses/endpoints.js';
import type { PlannedCluster } from '../../spec/addresses/plan.js';
import type { PodSpec } from '../../spec/objects/types.js';

/** In every API server's certificate. */
const NAME = 'kubernetes';

/**
 * On a control-plane host, its one address would be that of the host's own API server. This gives it a name with
 * several, which it tries in turn. Undefined where it dials a balancer or the only API server.
 */
export function failoverAliases(cluster: PlannedCluster): PodSpec['hostAliases'] {
  if (!usesLocalProxy(cluster)) return undefined;
  const servers = cluster.controlPlanes.map(
    ({ addresses: { access, apiServer } }) => (isIP(access.value) ? access : apiServer).value,
  );
  return ['127.0.0.1', ...servers].map((ip) => ({ ip, hostnames: [NAME] }));
}

/** A strategic merge patch for the pod that kubeadm has made. */
export function failoverPatch(cluster: PlannedCluster): object | undefined {
  const hostAliases = failoverAliases(cluster);
  const args = [`--master=https://${NAME}:${cluster.settings.kube_apiserver_port}`];
  return hostAliases && { hostAliases, containers: [{ name: 'kube-proxy', args }] };
}

/** Its pod has no probe, so without this one that dies at once counts as ready, and the next node follows. */
export const PROXY_TRIAL = { minReadySeconds: 3 };

export function kubeProxyRestart(reason: string): Step {
  const step = interrupting('pods', `restart kube-proxy's pods, one node at a time: ${reason}`);
  return withEffect(step, 'restart', "kube-proxy's pods");
}
