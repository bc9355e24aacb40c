// Waits until applied workloads run, and names the pod that keeps one from it.
import { FindingsError } from '../../core/errors.js';
import { finding } from '../../core/findings.js';
import { nonEmptyLines } from '../../transport/probe.js';
import type { Cluster } from '../hosts/cluster.js';
import { Pending } from '../hosts/wait.js';
import { groupOf, labelOf } from '../spec/objects/identity.js';
import { isReady, podPath, type Condition, type KubeObject, type PodObject } from '../spec/objects/types.js';
import { listNames } from '../spec/spec.js';
import type { KubeClient } from './client.js';
import { Discovery } from './discovery.js';
import { waitForPods } from './pod-watch.js';
import { containersOf, describePod } from './system-pods.js';

interface Selector {
  readonly matchLabels?: Readonly<Record<string, string>>;
  readonly matchExpressions?: readonly { key: string; operator: string; values?: string[] }[];
}

type Count =
  | 'observedGeneration'
  | 'replicas'
  | 'updatedReplicas'
  | 'availableReplicas'
  | 'desiredNumberScheduled'
  | 'updatedNumberScheduled'
  | 'numberAvailable';

export interface LiveWorkload extends KubeObject {
  metadata: KubeObject['metadata'] & { generation?: number };
  spec: {
    replicas?: number;
    paused?: boolean;
    suspend?: boolean;
    selector?: Selector;
    updateStrategy?: { type?: string; rollingUpdate?: { partition?: number } };
  };
  status: Partial<Record<Count, number>> & { phase?: string; conditions?: Condition[] };
}

const WORKLOADS = ['apps/Deployment', 'apps/DaemonSet', 'apps/StatefulSet', 'batch/Job', '/Pod'];
const PODS_SHOWN = 10;

export const isWorkload = (object: KubeObject): boolean => WORKLOADS.includes(`${groupOf(object)}/${object.kind}`);

/** A bare pod has to end only if it `runsOnce`; otherwise being ready will do. */
export function stateOf(workload: LiveWorkload, runsOnce: boolean): 'done' | 'pending' | 'failed' {
  const { kind, metadata, spec, status } = workload;
  const holds = (type: string): boolean =>
    status.conditions?.some((each) => each.type === type && each.status === 'True') ?? false;
  const doneIf = (isDone: boolean): 'done' | 'pending' => (isDone ? 'done' : 'pending');
  if (status.phase === 'Failed' || holds('Failed')) return 'failed';
  if (spec.paused || spec.suspend) return 'done';
  if (kind === 'Pod') return doneIf(status.phase === 'Succeeded' || (!runsOnce && holds('Ready')));
  if (kind === 'Job') return doneIf(holds('Complete'));
  if ((status.observedGeneration ?? 0) < (metadata.generation ?? 1)) return 'pending';
  const [wanted = 0, updated = 0, available = 0] =
    kind === 'DaemonSet'
      ? [status.desiredNumberScheduled, status.updatedNumberScheduled, status.numberAvailable]
      : [spec.replicas, status.updatedReplicas, status.availableReplicas];
  const { type, rollingUpdate } = spec.updateStrategy ?? {};
  const toUpdate = type === 'OnDelete' ? 0 : wanted - (rollingUpdate?.partition ?? 0);
  return doneIf(updated >= toUpdate && available >= wanted && (status.replicas ?? 0) <= wanted);
}

function selectorText({ matchLabels = {}, matchExpressions = [] }: Selector): string {
  const expressions = matchExpressions.map(({ key, operator, values }) =>
    values?.length ? `${key} ${operator.toLowerCase()} (${values.join()})` : operator === 'Exists' ? key : `!${key}`,
  );
  return [...Object.entries(matchLabels).map(([key, value]) => `${key}=${value}`), ...expressions].join();
}

async function podsOf(api: KubeClient, workload: LiveWorkload): Promise<PodObject[]> {
  if (workload.kind === 'Pod') return [workload as unknown as PodObject];
  const selector = encodeURIComponent(selectorText(workload.spec.selector ?? {}));
  return api.list(`/api/v1/namespaces/${workload.metadata.namespace}/pods?labelSelector=${selector}`);
}

function complaintsOf(workload: LiveWorkload): string[] {
  const isComplaint = ({ type, status }: Condition): boolean => (status === 'True') === type.startsWith('Fail');
  const conditions = (workload.status.conditions ?? []).filter(
    (each) => each.type === 'ReplicaFailure' || isComplaint(each),
  );
  return conditions.flatMap(({ message }) => (message ? `${labelOf(workload)}: ${message}` : []));
}

async function failureOf(api: KubeClient, workload: LiveWorkload): Promise<FindingsError> {
  const pod = (await podsOf(api, workload)).findLast(({ status }) => status.phase === 'Failed');
  const container = pod && containersOf(pod).find(({ state }) => state.terminated?.exitCode);
  const log = container && (await api.request('GET', `${podPath(pod)}/log?container=${container.name}&tailLines=5`));
  return new FindingsError([
    finding({
      code: 'component-down',
      subject: 'other',
      message: `${labelOf(workload)} has failed${pod ? `, in the pod ${pod.metadata.name}` : ''}`,
      evidence: [...complaintsOf(workload), ...nonEmptyLines(log?.status === 200 ? log.body : '')],
      fix: `Mend that cause, delete the ${workload.kind}, and run apply again.`,
    }),
  ]);
}

/** A pod that is ending, or a volume that is being made, may yet give a refused pod its place. */
function mayGetRoom({ metadata, status }: PodObject): boolean {
  return !!metadata.deletionTimestamp || !!status.conditions?.some(({ message }) => message?.includes('VolumeClaim'));
}

/** Passes over what is no workload. One that is gone has ended, as a Job with a time to live does. */
export function awaitWorkloads(
  cluster: Cluster,
  api: KubeClient,
  objects: readonly KubeObject[],
  runsOnce: boolean = false,
): Promise<void> {
  const discovery = new Discovery(api);
  let awaited = objects.filter(isWorkload);
  return waitForPods(cluster, api, async (watch) => {
    const found = await Promise.all(awaited.map((object) => discovery.read<LiveWorkload>(object)));
    const pending = found.filter((each) => each !== undefined).filter((each) => stateOf(each, runsOnce) !== 'done');
    if (pending.length === 0) return undefined;
    awaited = pending;
    const failed = pending.find((each) => stateOf(each, runsOnce) === 'failed');
    if (failed) throw await failureOf(api, failed);
    const pods = (await Promise.all(pending.map((each) => podsOf(api, each)))).flat();
    const running = pods.filter(({ metadata, status }) => !metadata.deletionTimestamp && status.phase !== 'Succeeded');
    await watch.check(running, { nodesAreReady: !pods.some(mayGetRoom) });
    const unready = running.filter((pod) => !isReady(pod)).slice(0, PODS_SHOWN);
    return new Pending(
      listNames(pending.map(labelOf)),
      [],
      [...unready.map(describePod), ...pending.flatMap(complaintsOf)],
    );
  });
}
