import { FindingsError } from '../../core/errors.js';
import { finding } from '../../core/findings.js';
import { nonEmptyLines } from '../../transport/probe.js';
import { firstFatalLine } from '../hosts/logs.js';
import type { KubeClient } from './client.js';
import { controllerOf, type ContainerStatus, type KubeObject, type PodObject } from './objects.js';

const SELECTORS = {
  'kube-system': 'k8s-app in (kube-dns,kube-proxy,calico-node,cilium,node-local-dns)',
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

/** Those that their DaemonSet has still to replace. */
export async function outdatedPods(api: KubeClient, pods: readonly PodObject[]): Promise<PodObject[]> {
  const namespaces = [...new Set(pods.map(({ metadata }) => metadata.namespace))];
  const lists = namespaces.map((namespace) => api.list<KubeObject>(`/apis/apps/v1/namespaces/${namespace}/daemonsets`));
  const generations = new Map(
    (await Promise.all(lists))
      .flat()
      .map(({ metadata }) => [metadata.name, metadata.annotations?.['deprecated.daemonset.template.generation']]),
  );
  return pods.filter((pod) => {
    const generation = pod.metadata.labels?.['pod-template-generation'];
    return generation !== undefined && generation !== generations.get(controllerOf(pod)?.name ?? '');
  });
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
  { metadata }: PodObject,
  container: ContainerStatus,
  hosts: string[],
): Promise<FindingsError> {
  const path = `/api/v1/namespaces/${metadata.namespace}/pods/${metadata.name}/log?container=${container.name}&previous=true&tailLines=200`;
  const log = nonEmptyLines((await api.request('GET', path)).body);
  return new FindingsError([
    finding({
      code: 'component-down',
      hosts,
      message: `${metadata.name} keeps crashing: ${firstFatalLine(log) ?? log.at(-1) ?? 'it logs nothing'}`,
      evidence: log.slice(-5),
      fix: `Mend that cause and run apply again. The whole log: kubectl -n ${metadata.namespace} logs --previous ${metadata.name}.`,
    }),
  ]);
}
