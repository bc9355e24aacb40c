import { InputError } from '../../core/errors.js';
import { loadInclude } from '../../playbook/load-tasks.js';
import { FILE_MISSING } from '../../playbook/loader.js';
import { tasksIn, type Step, type Task } from '../../playbook/tree.js';
import { pyRepr } from '../../values/text.js';
import type { Round } from '../task/execute.js';
import { failureOutcome } from '../task/outcome.js';
import type { TaskRun } from '../task/task-run.js';
import { markFromHost } from '../variables/ladder.js';
import type { Flow } from './batch.js';
import { recordOutcome } from './record.js';
import { reactToFailure, schedulingOf, type HostOutcome } from './run-task.js';

export interface Branch {
  readonly hosts: readonly string[];
  readonly steps: readonly Step[];
}

interface Request {
  readonly round: Round;
  readonly taskRuns: TaskRun[];
}

/** Hosts that ask for the same file with the same item go through it together. */
function groupRequests(outcomes: readonly HostOutcome[]): Request[] {
  const requests = new Map<string, Request>();
  for (const { rounds, taskRun } of outcomes) {
    const seen = new Map<string, number>();
    for (const round of rounds.filter(({ include }) => include !== undefined)) {
      const asked = pyRepr([round.include!, round.loopVariables]);
      seen.set(asked, (seen.get(asked) ?? 0) + 1);
      const key = `${seen.get(asked)} ${asked}`;
      if (!requests.has(key)) requests.set(key, { round, taskRuns: [] });
      requests.get(key)!.taskRuns.push(taskRun);
    }
  }
  return [...requests.values()];
}

/** Reads what a dynamic include has asked for. A file or role that is missing fails only the hosts that asked. */
export async function loadBranches(flow: Flow, task: Task, outcomes: readonly HostOutcome[]): Promise<Branch[]> {
  const { batch } = flow;
  const { services, run } = batch.execution;
  const active = new Set(batch.active(flow.hosts));
  const requests = groupRequests(outcomes.filter(({ taskRun }) => active.has(taskRun.host)));
  const branches = requests.flatMap(({ round, taskRuns }) => {
    const hosts = taskRuns.map(({ host }) => host);
    try {
      const { name, steps } = loadInclude(
        { services, contents: batch.contents },
        task,
        round.include!,
        round.loopVariables,
      );
      if (round.loopFromHost) markItem(task, steps);
      for (const host of hosts) batch.counts(host).ok++;
      run.emit({ type: 'included', name, hosts, label: round.label });
      return [{ hosts, steps }];
    } catch (error) {
      if (!(error instanceof InputError) || error.code !== FILE_MISSING) throw error;
      const { result } = failureOutcome(error);
      const failed = { result, rounds: [{ ...round, result, ignoresErrors: false }], isLoop: false };
      for (const taskRun of taskRuns.filter(({ host }) => !batch.failing.has(host))) {
        recordOutcome(flow, taskRun, failed);
        if (!flow.isRescuable) continue;
        // Ansible counts this as a failure even where it is rescued.
        batch.counts(taskRun.host).rescued--;
        batch.counts(taskRun.host).failed++;
      }
      return [];
    }
  });
  if (branches.length < requests.length) reactToFailure(flow, await schedulingOf(batch, task, flow.hosts[0]!));
  return branches;
}

function markItem({ outerContext }: Task, steps: readonly Step[]): void {
  const [first] = tasksIn(steps);
  const params = first?.context.includeParams[outerContext.includeParams.length];
  if (params) markFromHost(params);
}
