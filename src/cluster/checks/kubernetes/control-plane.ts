import { setTimeout as sleep } from 'node:timers/promises';
import { finding, type Finding } from '../../../core/findings.js';
import { etcdAccessFailure } from '../../components/control-plane/etcd-access.js';
import { componentFailure, componentProblem, asDown } from '../../components/kubelet/static-pod-state.js';
import { COMPONENTS, type Component } from '../../components/kubelet/static-pod.js';
import type { Cluster, ClusterHost } from '../../hosts/cluster.js';
import type { ReadinessProblem } from '../../kube-api/client.js';
import { addressIn } from '../../spec/addresses/endpoints.js';
import { ETCD_CLIENT_PORT } from '../../spec/layout.js';
import { PROBE_TIMEOUT_MS } from '../installed.js';

export interface ControlPlaneReading {
  readonly host: ClusterHost;
  /** Its API server is ready, and can be asked with the host's admin kubeconfig. */
  readonly serves: boolean;
  readonly findings: readonly Finding[];
}

/** Longer than a component's own probe, which says more when it gives up. */
const COMPONENT_LIMIT_MS = PROBE_TIMEOUT_MS + 500;
/** The process, the admin's kubeconfig and the request itself. */
const READS_OF_A_PROBE = 3;
const TOO_SLOW: ReadinessProblem = { reason: 'it does not answer in time' };
const ETCD_CHECKS = new Set(['etcd', 'etcd-readiness']);

export async function examineControlPlane(
  cluster: Cluster,
  host: ClusterHost,
  flags: ReadonlyMap<string, string>,
): Promise<ControlPlaneReading> {
  const [noEtcd, ...failures] = await Promise.all([
    etcdFailure(host, flags),
    ...COMPONENTS.map((component) => examineComponent(cluster, host, component)),
  ]);
  const serves = !failures[COMPONENTS.indexOf('kube-apiserver')];
  return { host, serves, findings: [noEtcd, ...failures].filter((found) => found !== undefined) };
}

async function etcdFailure(host: ClusterHost, flags: ReadonlyMap<string, string>): Promise<Finding | undefined> {
  const [servers, ca, cert, key] = ['servers', 'cafile', 'certfile', 'keyfile'].map((name) =>
    flags.get(`etcd-${name}`),
  );
  if (!servers || !ca || !cert || !key) return undefined;
  const endpoints = servers
    .split(',')
    .map((url) => ({ address: addressIn(url), port: Number(/:(\d+)\/?$/.exec(url)?.[1] ?? ETCD_CLIENT_PORT) }));
  return etcdAccessFailure(host, endpoints, { files: { ca, cert, key }, timeoutMs: PROBE_TIMEOUT_MS });
}

async function examineComponent(
  cluster: Cluster,
  host: ClusterHost,
  component: Component,
): Promise<Finding | undefined> {
  const asking = componentProblem(cluster, host, component);
  const within = (ms: number): Promise<ReadinessProblem | undefined> =>
    Promise.race([asking, sleep(ms, TOO_SLOW, { ref: false })]);
  if ((await within(COMPONENT_LIMIT_MS)) === undefined) return undefined;
  const began = performance.now();
  const failure = await componentFailure(host, component);
  if (failure) return failure;
  // A busy host is slow at every read, which says nothing against the component.
  const problem = await within(READS_OF_A_PROBE * (performance.now() - began));
  if (problem === undefined) return undefined;
  const message = `${component} on ${host.name} is not ready: ${problem.reason}`;
  const isHeldUp = problem === TOO_SLOW || problem.failedChecks?.some((check) => ETCD_CHECKS.has(check));
  if (component === 'kube-apiserver' && isHeldUp) return stalledApiServer(host.name, message);
  const fix = `Mend the cause and run apply. Its log is under /var/log/pods on ${host.name}.`;
  return finding({ ...asDown(component), hosts: [host.name], message, fix });
}

export function stalledApiServer(hostName: string, message: string): Finding {
  const fix = `Look at the members of etcd first, then at the load of ${hostName}. The server's log is under /var/log/pods there.`;
  return finding({ code: 'apiserver-down', subject: 'api-requests', hosts: [hostName], message, fix });
}
