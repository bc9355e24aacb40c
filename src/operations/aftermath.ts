// What a run that has stopped halfway leaves behind.
import type { Aftermath } from '../core/public-results.js';
import { setTimeout as sleep } from 'node:timers/promises';
import { observeHost } from '../cluster/components/etcd/observe.js';
import { isHealthy } from '../cluster/components/etcd/view.js';
import { sentenceOf } from '../cluster/hosts/change.js';
import type { Cluster, ClusterHost } from '../cluster/hosts/cluster.js';
import { parseUnitState, unitStateOf } from '../cluster/hosts/units.js';
import { KubeClient } from '../cluster/kube-api/client.js';
import { CONTAINERD_UNIT, KUBELET_UNIT } from '../cluster/spec/layout.js';
import { chosen } from '../cluster/spec/spec.js';
import { requireAnswers, tryReading, type Unread } from '../transport/probe.js';
import type { TaskLog } from './cluster-playbook.js';
import type { Secrets } from './secrets.js';

/** An interrupted run has to end soon. */
const LOOK_MS = 2000;

interface Service {
  readonly name: string;
  /** Why it does not serve, if it does not. */
  readonly problem: () => Promise<string | undefined>;
}

async function etcdProblem(host: ClusterHost): Promise<string | undefined> {
  const { view } = await observeHost(host);
  return isHealthy(view) ? undefined : (view.problem ?? 'it is no voting member yet');
}

function unitProblem(answer: string | Unread): string | undefined {
  const { phase } = parseUnitState(requireAnswers({ answer }).answer);
  return phase === 'running' ? undefined : `its unit is ${phase}`;
}

/** Kubernetes counts only on the hosts that had it before the run. */
function servicesOf(cluster: Cluster): Service[] {
  const on = (
    hosts: readonly ClusterHost[],
    what: string,
    problem: (host: ClusterHost) => Promise<string | undefined>,
  ): Service[] => hosts.map((host) => ({ name: `${what} on ${host.name}`, problem: () => problem(host) }));
  const nodes = chosen(cluster.nodes).filter(({ survey }) => survey.installed.kubelet);
  const controlPlanes = cluster.controlPlanes.filter(({ survey }) => survey.installed.kubelet);
  const units = { containerd: unitStateOf(CONTAINERD_UNIT), kubelet: unitStateOf(KUBELET_UNIT) };
  const states = new Map(nodes.map((host) => [host, tryReading(host.remote, units)]));
  return [
    ...on(cluster.etcdHosts, 'etcd', etcdProblem),
    ...on(controlPlanes, 'the API server', (host) => apiServerProblem(cluster, host)),
    ...on(nodes, 'containerd', async (host) => unitProblem((await states.get(host)!).containerd)),
    ...on(nodes, 'the kubelet', async (host) => unitProblem((await states.get(host)!).kubelet)),
  ];
}

function apiServerProblem(cluster: Cluster, host: ClusterHost): Promise<string | undefined> {
  // The run's own signal may be what has ended it.
  const api = KubeClient.on({ ...cluster, signal: AbortSignal.timeout(2 * LOOK_MS) }, host);
  return api.notReadyBecause().finally(() => api.close());
}

async function describeIfDown({ name, problem }: Service): Promise<string[]> {
  const unseen = [`${name} may be down: it could not be looked at`];
  const looking = problem().then(
    (found) => (found === undefined ? [] : [`${name} does not serve: ${found}`]),
    () => unseen,
  );
  return Promise.race([looking, sleep(LOOK_MS, unseen, { ref: false })]);
}

/** Null if the run has touched nothing. */
export async function aftermathOf(
  { done, underWay }: TaskLog,
  cluster: Cluster | undefined,
  secrets: Secrets | undefined,
): Promise<Aftermath | null> {
  if (done.length === 0 && underWay.size === 0) return null;
  const down = await Promise.all(cluster ? servicesOf(cluster).map(describeIfDown) : []);
  const unfinished = [...underWay].flatMap(({ steps }) => steps.map(sentenceOf)).filter((step) => !done.includes(step));
  const shown = (sentences: readonly string[]): string[] => sentences.map((text) => secrets?.removeFrom(text) ?? text);
  return { done: shown(done), unfinished: shown(unfinished), down: shown(down.flat()) };
}
