import { setTimeout as sleep } from 'node:timers/promises';
import { InputError } from '../../core/errors.js';
import type { Loop } from '../../playbook/tree.js';
import { withoutStalling } from '../../template/effects.js';
import { UndefinedVariableError } from '../../template/errors.js';
import { toDict } from '../../values/plain.js';
import { pyStr } from '../../values/text.js';
import type { Dict, Value } from '../../values/value.js';
import type { TaskReport } from '../events.js';
import { hostLayer } from '../variables/viewpoint.js';
import { attempt, skippedBy } from './attempt.js';
import { readAheadFor } from './forecast-reads.js';
import { Keywords } from './keywords.js';
import { loopItems, type LoopItems } from './loop.js';
import { censored, failureOutcome, holds, statusOf, withoutSecrets, type Outcome } from './outcome.js';
import type { TaskRun } from './task-run.js';

/** One item of a loop, or the whole of a task that has none. */
export interface Round extends Outcome {
  readonly loopVariables: Dict;
  readonly loopFromHost: boolean;
  readonly label: string | undefined;
  readonly isHidden: boolean;
  readonly ignoresErrors: boolean;
  readonly ignoresUnreachable: boolean;
}

export interface TaskOutcome {
  readonly result: Dict;
  readonly rounds: readonly Round[];
  readonly isLoop: boolean;
}

/** A keyword that cannot be evaluated has failed the task already, and then counts as `whenBroken`. */
function lenientFlag(
  { task, scope }: TaskRun,
  keyword: 'no_log' | 'ignore_errors' | 'ignore_unreachable',
  whenBroken: boolean,
): boolean | undefined {
  try {
    return new Keywords(task, scope).flag(keyword);
  } catch (error) {
    if (error instanceof InputError) return whenBroken;
    throw error;
  }
}

function roundOf(taskRun: TaskRun, outcome: Outcome): Round {
  return {
    ...outcome,
    loopVariables: new Map(),
    loopFromHost: false,
    label: undefined,
    isHidden: lenientFlag(taskRun, 'no_log', true) ?? taskRun.execution.run.config.noLog,
    ignoresErrors: lenientFlag(taskRun, 'ignore_errors', false) ?? false,
    ignoresUnreachable: lenientFlag(taskRun, 'ignore_unreachable', false) ?? false,
  };
}

/** What may be shown of a round. */
export function reportOf({ label, host }: TaskRun, round: Round, result: Dict = round.result): TaskReport {
  const { isHidden, delegatedTo, diffs = [], secrets = [] } = round;
  return {
    task: label,
    host,
    delegatedTo,
    status: statusOf(result),
    result: isHidden ? censored(result) : withoutSecrets(result, secrets),
    isShown: !isHidden && (round.isShown ?? false),
    diffs: isHidden
      ? []
      : diffs.map((diff) => ({
          ...diff,
          before: withoutSecrets(diff.before, secrets),
          after: withoutSecrets(diff.after, secrets),
        })),
  };
}

export async function executeTask(taskRun: TaskRun): Promise<TaskOutcome> {
  const single = (outcome: Outcome): TaskOutcome => ({
    result: outcome.result,
    rounds: [roundOf(taskRun, outcome)],
    isLoop: false,
  });
  const { loop } = taskRun.task;
  if (!loop) return single(await attempt(taskRun));
  let items: LoopItems;
  try {
    items = await withoutStalling(() => loopItems(taskRun, loop), taskRun.execution.run.signal);
  } catch (error) {
    return single((error instanceof UndefinedVariableError && skippedAnyway(taskRun)) || failureOutcome(error));
  }
  const rounds = await runRounds(taskRun, loop, items);
  const last = rounds.at(-1);
  if (last?.isBroken) return { result: last.result, rounds: [last], isLoop: false };
  return { result: summary(rounds), rounds, isLoop: true };
}

/** `when: x is defined` protects `loop: "{{ x }}"`. */
function skippedAnyway({ task, scope }: TaskRun): Outcome | undefined {
  try {
    const unmet = new Keywords(task, scope).firstUnmet(task.context.when);
    return unmet && skippedBy(unmet);
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

async function runRounds(taskRun: TaskRun, loop: Loop, items: LoopItems): Promise<Round[]> {
  const {
    task,
    execution: { run },
  } = taskRun;
  const rounds: Round[] = [];
  const previous: Dict = new Map();
  const runOf = (item: number): TaskRun => ({
    ...taskRun,
    scope: taskRun.scope.with(hostLayer(previous)).with(hostLayer(items.rounds[item]!, items.fromHost)),
  });
  const readAhead = await readAheadFor(taskRun, items.rounds.length, runOf);
  for (const [item, loopVariables] of items.rounds.entries()) {
    readAhead?.startItem(item);
    const itemRun = { ...runOf(item), readAhead };
    const outcome = await pausedAttempt(itemRun, rounds.length > 0 ? loop : undefined);
    if (outcome.isBroken) return [...rounds, roundOf(itemRun, outcome)];
    if (task.register) previous.set(task.register, new Map(outcome.result));
    for (const [name, value] of loopVariables) outcome.result.set(name, value);
    const plain = roundOf(itemRun, outcome);
    const text = labelOf(itemRun, loop, loopVariables.get(items.loopVariable)!, outcome.result);
    const label = plain.isHidden ? 'None' : withoutSecrets(text, outcome.secrets ?? []);
    const round = { ...plain, loopVariables, loopFromHost: items.fromHost, label };
    rounds.push(task.register ? round : withoutVariables(round));
    run.emit({ type: 'item-result', label, ...reportOf(itemRun, round) });
    if (holds(outcome.result, 'unreachable') && !round.ignoresUnreachable) break;
    if (loop.breakWhen.length > 0 && breaks(itemRun, loop, outcome.result)) break;
  }
  return rounds;
}

/** They are set already. Kept for every round, a fact that grows in a loop would take memory by the square. */
function withoutVariables(round: Round): Round {
  if (!round.variables) return round;
  const result = new Map(round.result);
  result.delete('ansible_facts');
  return { ...round, result, variables: undefined };
}

async function pausedAttempt(itemRun: TaskRun, loop: Loop | undefined): Promise<Outcome> {
  const pause = loop?.control.get('pause');
  try {
    const seconds = pause === undefined ? 0 : (new Keywords(itemRun.task, itemRun.scope).number('pause', pause) ?? 0);
    if (seconds > 0) await sleep(seconds * 1000, undefined, { signal: itemRun.execution.run.signal });
  } catch (error) {
    return failureOutcome(error);
  }
  return attempt(itemRun);
}

function breaks({ task, scope }: TaskRun, { breakWhen }: Loop, result: Dict): boolean {
  try {
    return !new Keywords(task, scope).firstUnmet(breakWhen);
  } catch (error) {
    failItem(result, error);
    return true;
  }
}

function labelOf({ scope }: TaskRun, { control }: Loop, item: Value, result: Dict): string {
  const written = control.get('label');
  try {
    return pyStr(written === undefined ? item : scope.templar.resolve(written));
  } catch (error) {
    failItem(result, error);
    return 'None';
  }
}

function failItem(result: Dict, error: unknown): void {
  result.delete('failed_when_result');
  for (const [name, value] of failureOutcome(error).result) result.set(name, value);
}

function summary(rounds: readonly Round[]): Dict {
  const results = rounds.map(({ result }) => result);
  if (results.length === 0)
    return toDict({ changed: false, skipped: true, skipped_reason: 'No items in the list' }).set('results', []);
  const any = (field: Parameters<typeof holds>[1]): true | undefined =>
    results.some((result) => holds(result, field)) || undefined;
  const skipped = results.every((result) => holds(result, 'skipped'));
  const msg = any('failed') ? 'One or more items failed' : skipped ? 'All items skipped' : 'All items completed';
  return toDict({
    results,
    skipped,
    changed: any('changed') ?? false,
    failed: any('failed'),
    unreachable: any('unreachable'),
    msg,
  });
}
