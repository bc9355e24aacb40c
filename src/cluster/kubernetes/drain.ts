import { FindingsError } from '../../core/errors.js';
import { finding, type Finding } from '../../core/findings.js';
import { hostNamed, type Cluster } from '../cluster.js';
import { KUBELET_PORT } from '../layout.js';
import { listNames } from '../spec/spec.js';
import { Pending, waitFor } from '../wait.js';
import { NOT_FOUND, unlessStatus, type KubeClient } from './client.js';
import { controllerOf, isReady, podPath, type Metadata, type NodeObject, type PodObject } from './objects.js';

/** Tells our cordon from the user's, which stays. */
const CORDON_ANNOTATION = 'tsprov/cordoned';
const AGAINST_A_BUDGET = 429;
const DIAL_TIMEOUT_MS = 3000;

interface LabelSelector {
  matchLabels?: Record<string, string>;
  matchExpressions?: { key: string; operator: 'In' | 'NotIn' | 'Exists' | 'DoesNotExist'; values?: string[] }[];
}

export interface Budget {
  metadata: Metadata;
  spec: { selector?: LabelSelector };
  status: { expectedPods: number; desiredHealthy: number };
}

const nodePath = (name: string): string => `/api/v1/nodes/${name}`;

export function labelOf({ metadata }: { metadata: Metadata }): string {
  return `${metadata.namespace}/${metadata.name}`;
}

export function podsOn(api: KubeClient, nodeName: string): Promise<PodObject[]> {
  return api.list(`/api/v1/pods?fieldSelector=spec.nodeName%3D${nodeName}`);
}

/** A static pod, or one of a DaemonSet, belongs to its node; one that has ended is in nobody's way. */
export function isMovable(pod: PodObject): boolean {
  const hasEnded = pod.status.phase === 'Succeeded' || pod.status.phase === 'Failed';
  return !hasEnded && !['Node', 'DaemonSet'].includes(controllerOf(pod)?.kind ?? '');
}

export function isCordonedByUs({ metadata }: NodeObject): boolean {
  return metadata.annotations?.[CORDON_ANNOTATION] !== undefined;
}

export async function uncordon(api: KubeClient, nodeName: string): Promise<void> {
  const node = await api.get<NodeObject>(nodePath(nodeName));
  if (!node || !isCordonedByUs(node)) return;
  await api.patch(nodePath(nodeName), {
    metadata: { annotations: { [CORDON_ANNOTATION]: null } },
    spec: { unschedulable: null },
  });
}

export function covers({ metadata, spec: { selector } }: Budget, pod: PodObject): boolean {
  if (!selector || metadata.namespace !== pod.metadata.namespace) return false;
  const labels = new Map(Object.entries(pod.metadata.labels ?? {}));
  const demands = [
    ...Object.entries(selector.matchLabels ?? {}).map(([key, value]) => ({ key, operator: 'In', values: [value] })),
    ...(selector.matchExpressions ?? []),
  ];
  return demands.every(({ key, operator, values }) => {
    const holds = labels.has(key) && (!operator.endsWith('In') || values?.includes(labels.get(key)!));
    return Boolean(holds) === (operator === 'In' || operator === 'Exists');
  });
}

/** Budgets that allow no eviction even when all their pods are healthy, and that cover a pod of these nodes. */
export async function hopelessBudgets(api: KubeClient, nodeNames: readonly string[]): Promise<Finding[]> {
  const budgets = await api.list<Budget>('/apis/policy/v1/poddisruptionbudgets');
  const strict = budgets.filter(
    ({ status }) => status.expectedPods > 0 && status.desiredHealthy >= status.expectedPods,
  );
  const findings = strict.map(async (budget) => {
    const pods = await api.list<PodObject>(`/api/v1/namespaces/${budget.metadata.namespace}/pods`);
    const held = pods.filter(
      (pod) =>
        nodeNames.includes(pod.spec.nodeName ?? '') && isMovable(pod) && controllerOf(pod) && covers(budget, pod),
    );
    if (held.length === 0) return [];
    const { desiredHealthy, expectedPods } = budget.status;
    return finding({
      code: 'drain-blocked',
      hosts: [...new Set(held.map(({ spec }) => spec.nodeName!))],
      message: `the disruption budget ${labelOf(budget)} never lets a pod go: it wants ${desiredHealthy} of ${expectedPods}`,
      evidence: held.map((pod) => `${labelOf(pod)} on ${pod.spec.nodeName}`),
      fix: 'Add a replica or loosen the budget, and run the same command again.',
    });
  });
  return (await Promise.all(findings)).flat();
}

/** A Node stays Ready for most of a minute after its host has died, so its kubelet is dialled too. */
export async function isNodeAlive(cluster: Cluster, api: KubeClient, nodeName: string): Promise<boolean> {
  const node = await api.get<NodeObject>(nodePath(nodeName));
  const address = node?.status.addresses?.find(({ type }) => type === 'InternalIP')?.address;
  if (!node || !isReady(node)) return false;
  if (!address || cluster.hosts.some((host) => host.nodeName === nodeName)) return true;
  const { remote } = hostNamed(cluster, api.hostName);
  return remote.dial(address, KUBELET_PORT, AbortSignal.timeout(DIAL_TIMEOUT_MS)).then(
    (stream) => Boolean(stream.destroy()),
    () => false,
  );
}

/**
 * Cordons a node and evicts those of its pods that a controller will replace, within their budgets. Pods without one
 * stay, as nothing would bring them back. If that fails, the node takes pods again.
 */
export async function drain(cluster: Cluster, api: KubeClient, nodeName: string): Promise<void> {
  const node = await api.get<NodeObject>(nodePath(nodeName));
  if (!node) return;
  if (!node.spec.unschedulable)
    await api.patch(nodePath(nodeName), {
      metadata: { annotations: { [CORDON_ANNOTATION]: 'true' } },
      spec: { unschedulable: true },
    });
  try {
    await waitFor(cluster, Number.parseInt(cluster.settings.drain_timeout), () => evictPods(cluster, api, nodeName));
  } catch (error) {
    if (!(error instanceof FindingsError)) throw error;
    await uncordon(api, nodeName);
    throw new FindingsError(
      error.findings.map((found) => (found.code === 'wait-timed-out' ? { ...found, code: 'drain-blocked' } : found)),
    );
  }
}

async function evictPods(cluster: Cluster, api: KubeClient, nodeName: string): Promise<Pending | undefined> {
  const pods = (await podsOn(api, nodeName)).filter((pod) => isMovable(pod) && controllerOf(pod));
  // No kubelet would ever confirm that they have gone.
  if (pods.length === 0 || !(await isNodeAlive(cluster, api, nodeName))) return undefined;
  const staying = pods.filter(({ metadata }) => !metadata.deletionTimestamp);
  const evicted = await Promise.all(
    staying.map((pod) => {
      const { name, namespace } = pod.metadata;
      const eviction = { apiVersion: 'policy/v1', kind: 'Eviction', metadata: { name, namespace } };
      return api.send('POST', `${podPath(pod)}/eviction`, eviction).catch(unlessStatus(AGAINST_A_BUDGET, NOT_FOUND));
    }),
  );
  const refused = staying.filter((_, index) => !evicted[index]).map(labelOf);
  if (refused.length === 0) return new Pending(`${listNames(pods.map(labelOf))} to end on ${nodeName}`, [nodeName]);
  const hopeless = await hopelessBudgets(api, [nodeName]);
  if (hopeless.length > 0) throw new FindingsError(hopeless);
  return new Pending(`a disruption budget to let ${listNames(refused)} leave ${nodeName}`, [nodeName]);
}

/** Kubernetes would see to the pods within a minute; this has them replaced at once. */
export async function deletePodsOn(api: KubeClient, nodeName: string): Promise<void> {
  for (const pod of await podsOn(api, nodeName)) await api.delete(`${podPath(pod)}?gracePeriodSeconds=0`);
}

export async function deleteNode(api: KubeClient, nodeName: string): Promise<void> {
  await api.delete(nodePath(nodeName));
  await deletePodsOn(api, nodeName);
}
