import { InputError } from '../../core/errors.js';
import { isInclude } from '../../playbook/task.js';
import { toDict } from '../../values/plain.js';
import { pyStr } from '../../values/text.js';
import { isDict, type Dict, type Value } from '../../values/value.js';
import type { TaskStatus } from '../events.js';
import { reportOf, type Round, type TaskOutcome } from '../task/execute.js';
import { holds, statusOf } from '../task/outcome.js';
import type { TaskRun } from '../task/task-run.js';
import { addTo, type Batch, type Flow } from './batch.js';
import { notify } from './notify.js';

const NO_ROUND: Round = {
  result: new Map(),
  loopVariables: new Map(),
  loopFromHost: false,
  label: undefined,
  isHidden: false,
  ignoresErrors: false,
  ignoresUnreachable: false,
};

function isIgnored(status: TaskStatus, rounds: readonly Round[]): boolean {
  if (status !== 'failed' && status !== 'unreachable') return false;
  const bad = rounds.filter(({ result }) => statusOf(result) === status);
  return bad.every((round) => (status === 'failed' ? round.ignoresErrors : round.ignoresUnreachable));
}

/** Registers, counts, reports and notifies. Tells whether the host has failed or become unreachable. */
export function recordOutcome(flow: Flow, taskRun: TaskRun, { result, rounds, isLoop }: TaskOutcome): boolean {
  const { batch } = flow;
  const { task, host, audience, execution } = taskRun;
  const { store } = batch.started;
  if (task.register)
    for (const each of audience) store.set(each, new Map([[task.register, result]]), { fromHost: true });

  const status = statusOf(result);
  const ignored = isIgnored(status, rounds);
  const isHidden = rounds.some((round) => round.isHidden);
  const whole = isLoop
    ? { ...NO_ROUND, isHidden, secrets: rounds.flatMap(({ secrets }) => secrets ?? []) }
    : rounds[0]!;
  if (status === 'changed') {
    for (const name of new Set(rounds.flatMap((round) => round.notify ?? []))) notify(batch, task, host, name);
  }
  if (task.action.name === 'ansible.builtin.add_host') noteAddedHosts(batch, rounds);
  const findings = isHidden ? [] : rounds.flatMap((round) => round.findings ?? []);
  execution.run.emit({ type: 'task-result', ...reportOf(taskRun, whole, result), ignored, findings });

  const counts = batch.counts(host);
  const { role } = task.context;
  if (role && status !== 'skipped' && status !== 'unreachable') addTo(batch.begunRoles, role.identity, host);
  if (status === 'skipped') counts.skipped++;
  else if (ignored) counts.ignored++;
  else if (status === 'unreachable') {
    counts.unreachable++;
    execution.unreachable.add(host);
    return true;
  } else if (status === 'failed') {
    recordFailure(flow, taskRun, result);
    return true;
  }
  // An include counts once for each file that it brings.
  if (status === 'skipped' || (isInclude(task) && !ignored)) return false;
  counts.ok++;
  if (holds(result, 'changed')) counts.changed++;
  return false;
}

function noteAddedHosts({ addedHosts }: Batch, rounds: readonly Round[]): void {
  for (const { result } of rounds) {
    const added = result.get('add_host');
    if (isDict(added) && holds(result, 'changed')) addedHosts.add(pyStr(added.get('host_name')!));
  }
}

function recordFailure(
  { batch, isRescuable, hasAlways }: Flow,
  { task, host, label, scope }: TaskRun,
  result: Dict,
): void {
  batch.fail(host, isRescuable);
  if (!isRescuable && !hasAlways) batch.dropped.add(host);
  batch.counts(host)[isRescuable ? 'rescued' : 'failed']++;
  if (!isRescuable) return;
  const asKnown = (value: Value): Value => {
    try {
      return scope.templar.resolveLeniently(value);
    } catch (error) {
      if (error instanceof InputError) return pyStr(value);
      throw error;
    }
  };
  const failedTask = {
    name: task.name === undefined ? '' : label.name,
    action: pyStr(task.action.written),
    args: new Map(Array.from(task.action.args, ([key, value]) => [pyStr(key), asKnown(value)])),
    tags: task.context.tags.map(asKnown),
    when: task.context.when.map(({ test }) => (typeof test === 'boolean' ? test : pyStr(test))),
  };
  const variables = toDict({ ansible_failed_task: failedTask, ansible_failed_result: result });
  batch.started.store.set(host, variables, { fromHost: true });
}
