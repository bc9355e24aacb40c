import { FindingsError } from '../../core/errors.js';
import { finding } from '../../core/findings.js';
import { nonEmptyLines } from '../../transport/probe.js';
import { lastWords } from '../hosts/logs.js';
import { controllerOf, type ContainerStatus, type Metadata, type PodObject } from '../spec/objects/types.js';
import { subjectNamed } from '../spec/subjects.js';
import type { KubeClient } from './client.js';

const SELECTORS = {
  'kube-system': 'k8s-app in (kube-dns,kube-proxy,calico-node,calico-kube-controllers,cilium,node-local-dns)',
  'kube-flannel': 'app=flannel',
};

export const SYSTEM_NAMESPACES = Object.keys(SELECTORS);

/** The pods that nodes and cluster DNS depend on. */
export async function listSystemPods(api: KubeClient): Promise<PodObject[]> {
  const lists = Object.entries(SELECTORS).map(([namespace, selector]) =>
    api.list<PodObject>(`/api/v1/namespaces/${namespace}/pods?labelSelector=${encodeURIComponent(selector)}`),
  );
  return (await Promise.all(lists))
    .flat()
    .filter(
      ({ metadata, status }) =>
        !metadata.deletionTimestamp && status.phase !== 'Failed' && status.phase !== 'Succeeded',
    );
}

interface Rollout {
  metadata: Metadata & { generation: number };
  spec: { replicas?: number; paused?: boolean };
  status: Partial<
    Record<
      | 'observedGeneration'
      | 'desiredNumberScheduled'
      | 'currentNumberScheduled'
      | 'updatedNumberScheduled'
      | 'replicas'
      | 'updatedReplicas',
      number
    >
  >;
}

/** Between an old pod and its successor a workload has none, and every pod that there is may well be ready. */
export function isRollingOut({ metadata, spec, status }: Rollout, pods: readonly PodObject[]): boolean {
  if (spec.paused) return false;
  if ((status.observedGeneration ?? 0) < metadata.generation) return true;
  const { replicas = 0, updatedReplicas = 0, currentNumberScheduled = 0, desiredNumberScheduled = 0 } = status;
  if (spec.replicas !== undefined) return updatedReplicas < Math.max(spec.replicas, replicas);
  const generation = metadata.annotations?.['deprecated.daemonset.template.generation'];
  const isOld = (pod: PodObject): boolean =>
    controllerOf(pod)?.name === metadata.name && pod.metadata.labels?.['pod-template-generation'] !== generation;
  // When a change is undone, the pods that it never reached are current again, but keep their label.
  const isUpdated = status.updatedNumberScheduled === desiredNumberScheduled;
  return currentNumberScheduled < desiredNumberScheduled || (!isUpdated && pods.some(isOld));
}

/** The names of the system's workloads that have still to start or replace pods. */
export async function unfinishedRollouts(api: KubeClient, pods: readonly PodObject[]): Promise<string[]> {
  const lists = Object.entries(SELECTORS).flatMap(([namespace, selector]) =>
    ['daemonsets', 'deployments'].map((kind) =>
      api.list<Rollout>(`/apis/apps/v1/namespaces/${namespace}/${kind}?labelSelector=${encodeURIComponent(selector)}`),
    ),
  );
  return (await Promise.all(lists)).flat().flatMap((each) => (isRollingOut(each, pods) ? each.metadata.name : []));
}

export function appOf({ metadata: { labels = {} } }: PodObject): string {
  return labels['k8s-app'] ?? labels.app ?? '';
}

export function containersOf({ status }: PodObject): ContainerStatus[] {
  return [...(status.initContainerStatuses ?? []), ...(status.containerStatuses ?? [])];
}

export function describePod(pod: PodObject): string {
  const waiting = containersOf(pod).find(({ state }) => state.waiting)?.state.waiting;
  const unmet = pod.status.conditions?.find(({ status, message }) => status === 'False' && message);
  const state = waiting
    ? [waiting.reason, waiting.message].filter(Boolean).join(': ')
    : (unmet?.message ?? pod.status.phase);
  return `${pod.metadata.name} on ${pod.spec.nodeName ?? 'no node'}: ${state}`;
}

export async function crashError(
  api: KubeClient,
  pod: PodObject,
  container: ContainerStatus,
  hosts: string[],
): Promise<FindingsError> {
  const { metadata } = pod;
  const path = `/api/v1/namespaces/${metadata.namespace}/pods/${metadata.name}/log?container=${container.name}&previous=true&tailLines=200`;
  const log = nonEmptyLines((await api.request('GET', path)).body);
  return new FindingsError([
    finding({
      code: 'component-down',
      subject: subjectNamed(appOf(pod)),
      hosts,
      message: `${metadata.name} keeps crashing: ${lastWords(log) ?? 'it logs nothing'}`,
      evidence: log.slice(-5),
      fix: `Mend that cause and run apply again. The whole log: kubectl -n ${metadata.namespace} logs --previous ${metadata.name}.`,
    }),
  ]);
}
