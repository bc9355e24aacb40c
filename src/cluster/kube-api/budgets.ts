import { finding, type Finding } from '../../core/findings.js';
import { controllerOf, type Metadata, type PodObject } from '../spec/objects/types.js';
import { listNames } from '../spec/spec.js';
import type { KubeClient } from './client.js';
import { labelOf, isMovable } from './node-pods.js';

interface LabelSelector {
  matchLabels?: Record<string, string>;
  matchExpressions?: { key: string; operator: 'In' | 'NotIn' | 'Exists' | 'DoesNotExist'; values?: string[] }[];
}

export interface Budget {
  metadata: Metadata;
  spec: { selector?: LabelSelector };
  status: { expectedPods: number; desiredHealthy: number };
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
export async function hopelessBudgets(
  api: KubeClient,
  nodeNames: readonly string[],
  selector: string = '',
): Promise<Finding[]> {
  const budgets = await api.list<Budget>('/apis/policy/v1/poddisruptionbudgets');
  const findings = [...new Set(budgets.map(({ metadata }) => metadata.namespace))].map(async (namespace) => {
    const here = budgets.filter(({ metadata }) => metadata.namespace === namespace);
    if (here.length === 1 && !isStrict(here[0]!)) return [];
    const pods = (
      await api.list<PodObject>(`/api/v1/namespaces/${namespace}/pods?labelSelector=${encodeURIComponent(selector)}`)
    ).filter((pod) => nodeNames.includes(pod.spec.nodeName ?? '') && isMovable(pod) && controllerOf(pod));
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
