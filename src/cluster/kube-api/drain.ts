import { FindingsError } from '../../core/errors.js';
import { finding, type Finding } from '../../core/findings.js';
import { hostNamed, type Cluster } from '../hosts/cluster.js';
import { canDial } from '../hosts/tunnel.js';
import { Pending, waitFor } from '../hosts/wait.js';
import { KUBELET_PORT } from '../spec/layout.js';
import {
  controllerOf,
  isReady,
  podPath,
  type Metadata,
  type NodeObject,
  type PodObject,
} from '../spec/objects/types.js';
import { listNames } from '../spec/spec.js';
import { ApiError, NOT_FOUND, type KubeClient } from './client.js';
import { SERVER_ERROR, TOO_MANY_REQUESTS } from './refusal.js';

/** Tells our cordon from the user's, which stays. */
const CORDON_ANNOTATION = 'tsprov/cordoned';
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

/** Budgets that would hold a pod of these nodes for ever, even with all their pods healthy. */
export async function hopelessBudgets(api: KubeClient, nodeNames: readonly string[]): Promise<Finding[]> {
  const budgets = await api.list<Budget>('/apis/policy/v1/poddisruptionbudgets');
  const findings = [...new Set(budgets.map(({ metadata }) => metadata.namespace))].map(async (namespace) => {
    const here = budgets.filter(({ metadata }) => metadata.namespace === namespace);
    if (here.length === 1 && !isStrict(here[0]!)) return [];
    const pods = (await api.list<PodObject>(`/api/v1/namespaces/${namespace}/pods`)).filter(
      (pod) => nodeNames.includes(pod.spec.nodeName ?? '') && isMovable(pod) && controllerOf(pod),
    );
    return [...here.filter(isStrict).flatMap((budget) => tooStrict(budget, pods)), ...overlapping(here, pods)];
  });
  return (await Promise.all(findings)).flat();
}

function isStrict({ status }: Budget): boolean {
  return status.expectedPods > 0 && status.desiredHealthy >= status.expectedPods;
}

function tooStrict(budget: Budget, pods: readonly PodObject[]): Finding[] {
  const { desiredHealthy, expectedPods } = budget.status;
  return blocked(
    pods.filter((pod) => covers(budget, pod)),
    `the disruption budget ${labelOf(budget)} never lets a pod go: it wants ${desiredHealthy} of ${expectedPods}`,
    'Add a replica or loosen the budget, and run the same command again.',
  );
}

/** Kubernetes asks no budget about a pod that is pending or ending. */
function overlapping(budgets: readonly Budget[], pods: readonly PodObject[]): Finding[] {
  const budgetsOf = (pod: PodObject): Budget[] => budgets.filter((budget) => covers(budget, pod));
  const held = pods.filter(
    (pod) => pod.status.phase !== 'Pending' && !pod.metadata.deletionTimestamp && budgetsOf(pod).length > 1,
  );
  const names = listNames([...new Set(held.flatMap(budgetsOf).map(labelOf))]);
  return blocked(
    held,
    `the disruption budgets ${names} overlap, and Kubernetes evicts no pod that has more than one`,
    'Delete a budget or narrow its selector, and run the same command again.',
  );
}

function blocked(held: readonly PodObject[], message: string, fix: string): Finding[] {
  const hosts = [...new Set(held.map(({ spec }) => spec.nodeName!))];
  const evidence = held.map((pod) => `${labelOf(pod)} on ${pod.spec.nodeName}`);
  return held.length > 0 ? [finding({ code: 'drain-blocked', hosts, message, evidence, fix })] : [];
}

/** A Node stays Ready for most of a minute after its host has died, so its kubelet is dialled too. */
export async function isNodeAlive(cluster: Cluster, api: KubeClient, nodeName: string): Promise<boolean> {
  const node = await api.get<NodeObject>(nodePath(nodeName));
  const address = node?.status.addresses?.find(({ type }) => type === 'InternalIP')?.address;
  if (!node || !isReady(node)) return false;
  if (!address || cluster.hosts.some((host) => host.nodeName === nodeName)) return true;
  const { remote } = hostNamed(cluster, api.hostName);
  return canDial(remote, address, KUBELET_PORT, DIAL_TIMEOUT_MS);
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
  const refusals = await Promise.all(staying.map((pod) => evict(api, pod)));
  const refused = staying.filter((_, index) => refusals[index]).map(labelOf);
  if (refused.length === 0) return new Pending(`${listNames(pods.map(labelOf))} to end on ${nodeName}`, [nodeName]);
  const hopeless = await hopelessBudgets(api, [nodeName]);
  if (hopeless.length > 0) throw new FindingsError(hopeless);
  const errors = refusals.filter((error) => error !== undefined);
  const obstacle = errors.some(({ status }) => status === TOO_MANY_REQUESTS) ? 'a disruption budget' : 'the API server';
  const reasons = [...new Set(errors.map(({ reason }) => reason))];
  return new Pending(`${obstacle} to let ${listNames(refused)} leave ${nodeName}`, [nodeName], reasons);
}

/** Gives a refusal that may pass, or undefined if the pod is on its way out. */
async function evict(api: KubeClient, pod: PodObject): Promise<ApiError | undefined> {
  const { name, namespace } = pod.metadata;
  const eviction = { apiVersion: 'policy/v1', kind: 'Eviction', metadata: { name, namespace } };
  try {
    await api.send('POST', `${podPath(pod)}/eviction`, eviction);
    return undefined;
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    // A namespace that is ending takes no eviction, and deletes its pods itself.
    if (error.status === NOT_FOUND || error.causes.includes('NamespaceTerminating')) return undefined;
    if (error.status === TOO_MANY_REQUESTS || error.status >= SERVER_ERROR) return error;
    throw error;
  }
}

/** Kubernetes would see to the pods within a minute; this has them replaced at once. */
export async function deletePodsOn(api: KubeClient, nodeName: string): Promise<void> {
  for (const pod of await podsOn(api, nodeName)) await api.delete(`${podPath(pod)}?gracePeriodSeconds=0`);
}

export async function deleteNode(api: KubeClient, nodeName: string): Promise<void> {
  await api.delete(nodePath(nodeName));
  await deletePodsOn(api, nodeName);
}
