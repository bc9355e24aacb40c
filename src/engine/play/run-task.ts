import PQueue from 'p-queue';
import { isInclude } from '../../playbook/task.js';
import type { Task } from '../../playbook/tree.js';
import { allEnded } from '../all-ended.js';
import { executeTask, type TaskOutcome } from '../task/execute.js';
import { Keywords } from '../task/keywords.js';
import type { TaskRun } from '../task/task-run.js';
import type { Batch, Flow } from './batch.js';
import { recordOutcome } from './record.js';
import { labelOf } from './selection.js';

export interface HostOutcome extends TaskOutcome {
  readonly taskRun: TaskRun;
}

interface Scheduling {
  readonly runsOnce: boolean;
  readonly isFatal: boolean;
  readonly throttle: PQueue | undefined;
}

// Under the free strategy the hosts reach a task at different times, and still share its limit.
const throttles = new WeakMap<Task, PQueue>();

export async function schedulingOf(batch: Batch, task: Task, host: string): Promise<Scheduling> {
  const { modules, run } = batch.execution;
  const keywords = new Keywords(task, batch.scope(host, task.context));
  const module = task.action.name === undefined ? undefined : await modules[task.action.name]?.();
  const { isLinear } = batch.started;
  const concurrency = keywords.number('throttle') ?? 0;
  if (concurrency >= 1 && !throttles.has(task)) throttles.set(task, new PQueue({ concurrency }));
  if (!isLinear && keywords.flag('run_once')) run.templates.warn?.('run_once has no effect under the free strategy');
  const runsOnce = isLinear && ((keywords.flag('run_once') ?? false) || (module?.runsOnce ?? false));
  const isFatal = isLinear && (runsOnce || (keywords.flag('any_errors_fatal') ?? run.config.anyErrorsFatal));
  return { runsOnce, isFatal, throttle: throttles.get(task) };
}

/**
 * Runs one task on the flow's hosts and waits for them all: this is the one barrier of lock-step. Only an include's
 * outcomes are returned; to keep every host's scope until the last has ended would fill the old heap.
 */
export async function runTask(flow: Flow, task: Task): Promise<HostOutcome[]> {
  const { batch, hosts } = flow;
  const { execution } = batch;
  const scheduling = await schedulingOf(batch, task, hosts[0]!);
  const { runsOnce, throttle } = scheduling;
  const label = labelOf(batch, task, hosts[0]!);
  let anyFailed = false;
  const runOn = async (host: string): Promise<HostOutcome[]> => {
    execution.run.signal.throwIfAborted();
    if (execution.isHalted) return [];
    const audience = runsOnce ? batch.hosts : [host];
    const taskRun = { execution, task, label, host, audience, scope: batch.scope(host, task.context) };
    execution.run.emit({ type: 'task-start', task: label, host });
    const outcome = await executeTask(taskRun);
    if (recordOutcome(flow, taskRun, outcome)) anyFailed = true;
    return isInclude(task) ? [{ ...outcome, taskRun }] : [];
  };
  const queued = (host: string): Promise<HostOutcome[]> => execution.forks.add(() => runOn(host));
  const targets = runsOnce ? hosts.slice(0, 1) : hosts;
  const outcomes = await allEnded(targets.map((host) => (throttle ? throttle.add(() => queued(host)) : queued(host))));
  if (anyFailed) reactToFailure(flow, scheduling);
  return outcomes.flat();
}

/** What a failure means for the other hosts. */
export function reactToFailure(
  { batch, hosts, isRescuable }: Flow,
  { isFatal, runsOnce }: Pick<Scheduling, 'isFatal' | 'runsOnce'>,
): void {
  const { execution, started } = batch;
  if (isFatal) {
    // Hosts that wait in another branch, such as an include that only some took, fail too.
    const others = isRescuable ? hosts : batch.hosts;
    for (const host of batch.active(others)) {
      batch.fail(host, isRescuable);
      if (runsOnce && isRescuable) batch.passingRescue.add(host);
    }
  }
  const failed = batch.dropped.size;
  if (started.maxFailPercentage !== undefined && (failed / batch.hosts.length) * 100 > started.maxFailPercentage) {
    for (const host of batch.hosts) batch.fail(host, false);
    batch.isAborted = true;
  }
  if (started.play.needs !== undefined && !isRescuable) execution.isHalted = true;
}
