// Takes one step on the hosts and in the API.
import { FindingsError } from '../../core/errors.js';
import { script } from '../../transport/command.js';
import { kubeletPart } from '../components/kubelet/service.js';
import { hostNamed, type Cluster, type WritableCluster, type WritableHost } from '../hosts/cluster.js';
import { keepFiles, restoreFiles } from '../hosts/earlier-files.js';
import { allFinished, Pending, waitFor } from '../hosts/wait.js';
import { mustRun } from '../hosts/write.js';
import { withApi, type KubeClient } from '../kube-api/client.js';
import { deletePodsOn, drainForUpgrade, uncordon } from '../kube-api/drain.js';
import { listNames } from '../spec/spec.js';
import { mark, UNMARK } from './marks.js';
import type { Works } from './observe.js';
import { PARTS } from './parts.js';
import { pause } from './pauses.js';
import { probeRouting } from './routing-probe.js';
import { leavesUpgrade } from './simulate.js';
import type { Goal, Restarted, RolloutStep, RolloutView, StepOf, Target } from './view.js';

const API_LIMIT_SECONDS = 120;

export interface Situation {
  readonly cluster: WritableCluster;
  readonly goal: Goal;
  /** From before the step. */
  readonly view: RolloutView;
  readonly works: ReadonlyMap<string, Works>;
}

export interface Result {
  /** The nodes that have failed a probe ahead of a change. */
  readonly deaf?: readonly string[];
  /** What could not be put back, by host. */
  readonly kept?: readonly (readonly [string, string])[];
}

/** For work that can be repeated. An API server that goes away just then says nothing against the change. */
export async function onceApiAnswers(cluster: Cluster, work: (api: KubeClient) => Promise<unknown>): Promise<void> {
  await waitFor(cluster, API_LIMIT_SECONDS, () =>
    withApi(cluster, work).catch((error: unknown) => {
      if (!(error instanceof FindingsError && error.findings.every(({ code }) => code === 'apiserver-down')))
        throw error;
      return new Pending(
        'an API server to answer',
        [],
        error.findings.map(({ message }) => message),
      );
    }),
  );
}

export async function act(situation: Situation, step: RolloutStep): Promise<Result> {
  const { cluster, works } = situation;
  const hostsOf = (names: readonly string[]): WritableHost[] => names.map((name) => hostNamed(cluster, name));
  const onEach = (names: readonly string[], work: (host: WritableHost) => Promise<unknown>): Promise<Result> =>
    allFinished(hostsOf(names).map(work)).then(() => ({}));
  switch (step.kind) {
    case 'start':
    case 'restart':
      return allFinished(step.targets.map((target) => restart(situation, step, target))).then(() => ({}));
    case 'update':
      return onEach(
        step.targets.map(({ host }) => host),
        (host) => {
          const work = works.get(host.name)![step.part]!;
          return work.applyUpdate?.(host) ?? work.restart(cluster, host);
        },
      );
    case 'put-back':
      return putBack(cluster, step);
    case 'pause':
      return pause(cluster, hostsOf(step.hosts), step.when).then(() => ({}));
    case 'probe':
      return probe(cluster, step);
    case 'drain':
      return onEach(step.hosts, (host) => onceApiAnswers(cluster, (api) => drainForUpgrade(cluster, api, host)));
    case 'unmark':
      return onEach(step.hosts, (host) => mustRun(host, 'note that it serves', UNMARK));
    case 'uncordon':
      return onEach(step.hosts, ({ nodeName }) => onceApiAnswers(cluster, (api) => uncordon(api, nodeName)));
    case 'wait':
    case 'done':
    case 'stop':
      return {};
  }
}

async function restart(
  { cluster, goal, view, works }: Situation,
  step: StepOf<'start' | 'restart'>,
  target: Target | Restarted,
): Promise<void> {
  const { parts } = target;
  const [host, node] = [hostNamed(cluster, target.host), view.nodes.find(({ name }) => name === target.host)!];
  if ('excused' in target) {
    // Under a mark, the copy is already of the last files that served.
    const unkept = parts.filter((part) => !PARTS[part].isWrittenByRole && !node.marked.includes(part));
    const copies = unkept.map((part) => keepFiles(PARTS[part].key, PARTS[part].settingsFiles(cluster, host)));
    await mustRun(host, 'note the restart', mark(parts, target.excused, script(copies)));
  }
  // Its pods have addresses from a range that the node no longer has.
  if (node.isUnregistered && parts.includes('kubelet'))
    await withApi(
      cluster,
      (api) => deletePodsOn(api, host.nodeName),
      () => {},
    );
  for (const part of parts) {
    const work = works.get(host.name)![part];
    const isAsInstalled = !work || leavesUpgrade(goal, node, step.part, part);
    await (isAsInstalled ? kubeletPart.restart(cluster, host) : work.restart(cluster, host));
  }
}

async function putBack(cluster: WritableCluster, { targets, idle }: StepOf<'put-back'>): Promise<Result> {
  const restore = async ({ host: name, parts }: Target): Promise<void> => {
    const host = hostNamed(cluster, name);
    for (const part of parts)
      await mustRun(
        host,
        'put back the earlier files',
        restoreFiles(PARTS[part].key, PARTS[part].settingsFiles(cluster, host)),
      );
  };
  const kept: [string, string][] = [];
  // The kubelet's files come first in both, as putting a control plane back may restart its kubelet.
  const restart = async ({ host, parts }: Target): Promise<void> => {
    for (const each of idle) if (each.host === host) await restore(each);
    for (const part of parts.toReversed()) {
      const sentence = await PARTS[part].putBack(cluster, hostNamed(cluster, host));
      if (sentence) kept.push([host, sentence]);
    }
  };
  const others = idle.filter(({ host }) => !targets.some((target) => target.host === host));
  await allFinished([...targets.map(restart), ...others.map(restore)]);
  return { kept };
}

export async function probe(cluster: Cluster, { hosts, when }: StepOf<'probe'>): Promise<Result> {
  try {
    await onceApiAnswers(cluster, (api) => probeRouting(cluster, api, hosts));
    return {};
  } catch (error) {
    const deaf =
      error instanceof FindingsError ? error.findings.find(({ code }) => code === 'wait-timed-out')?.hosts : [];
    if (!deaf?.length || when === 'after') throw error;
    cluster.emit({
      type: 'warning',
      message: `New Services are not routed on ${listNames(deaf)}, as was so before this step.`,
    });
    return { deaf };
  }
}
