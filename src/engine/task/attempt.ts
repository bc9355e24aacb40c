import { setTimeout as sleep } from 'node:timers/promises';
import { InputError } from '../../core/errors.js';
import { FREE_FORM } from '../../playbook/key-value.js';
import { isInclude } from '../../playbook/task.js';
import type { Condition } from '../../playbook/tree.js';
import { withoutStalling } from '../../template/effects.js';
import { toDict } from '../../values/plain.js';
import { pyStr } from '../../values/text.js';
import { isDict, TemplateString, type Dict } from '../../values/value.js';
import { hostLayer } from '../variables/viewpoint.js';
import { invoke } from './invoke.js';
import { Keywords } from './keywords.js';
import { moduleOf } from './module-of.js';
import { failureOutcome, hasFailed, holds, type Outcome } from './outcome.js';
import { resolveArguments } from './task-arguments.js';
import type { TaskRun } from './task-run.js';

const DEFAULT_RETRIES = 3;
const DEFAULT_DELAY_SECONDS = 5;

export function skippedBy({ test }: Condition): Outcome {
  const condition = typeof test === 'boolean' ? test : pyStr(test);
  return {
    result: toDict({
      changed: false,
      skipped: true,
      skip_reason: 'Conditional result was False',
      false_condition: condition,
    }),
  };
}

/** Runs a task once, or for one item of its loop: `when`, the module, `until`, and what it sets. */
export async function attempt(taskRun: TaskRun): Promise<Outcome> {
  const { task, scope, execution } = taskRun;
  const keywords = new Keywords(task, scope);
  try {
    const refusal = emptyDelegate(taskRun);
    if (refusal) return refusal;
    const unmet = keywords.firstUnmet(task.context.when);
    if (unmet) return skippedBy(unmet);
    if (isInclude(task)) return includeOutcome(taskRun);
    const delegatedTo = keywords.text('delegate_to');
    const delegated = delegatedTo === undefined ? taskRun : { ...taskRun, scope: scope.delegatedTo(delegatedTo) };
    const module = await moduleOf(delegated, delegatedTo);
    const given = await withoutStalling(() => resolveArguments(delegated, module), execution.run.signal);
    const outcome = await retrying(delegated, () => invoke(delegated, module, given, delegatedTo));
    if (!hasFailed(outcome.result))
      keepVariables(taskRun, outcome, keywords.flag('delegate_facts') ? delegatedTo : undefined);
    return { ...outcome, delegatedTo, notify: keywords.list('notify') };
  } catch (error) {
    execution.run.signal.throwIfAborted();
    return { ...failureOutcome(error), isBroken: true };
  }
}

/** Ansible looks at this before `when`. To run on the host itself could do harm there. */
function emptyDelegate({ task, scope }: TaskRun): Outcome | undefined {
  const written = task.context.keywords.get('delegate_to');
  if (!(written instanceof TemplateString)) return undefined;
  const delegate = scope.templar.resolveLeniently(written);
  if (delegate !== '' && delegate !== null) return undefined;
  const error = new InputError(`Empty hostname produced from delegate_to: "${written.source}"`, {
    position: written.position ?? task.position,
    fix: 'Name a host, or use `| default(omit, true)` to run the task without a delegate.',
  });
  return { ...failureOutcome(error), delegatedTo: written.source, isBroken: true };
}

function includeOutcome(taskRun: TaskRun): Outcome {
  const include = resolveArguments(taskRun, undefined).values;
  const others = new Map([...include].filter(([name]) => name !== FREE_FORM && name !== 'apply'));
  return { result: toDict({ changed: false, include: include.get(FREE_FORM), include_args: others }), include };
}

async function retrying(taskRun: TaskRun, call: () => Promise<Outcome>): Promise<Outcome> {
  const { task, scope, execution, label, host } = taskRun;
  const keywords = new Keywords(task, scope);
  const retries = Math.max(
    0,
    keywords.number('retries', task.retries) ?? (task.until.length > 0 ? DEFAULT_RETRIES : 0),
  );
  for (let attempts = 1; ; attempts++) {
    const outcome = await call();
    const { result } = outcome;
    if (holds(result, 'unreachable')) return outcome;
    if (retries > 0) result.set('attempts', BigInt(attempts));
    if (!holds(result, 'skipped')) judge(taskRun, outcome);
    if (retries === 0) return outcome;
    if (task.until.length > 0 ? !seeing(taskRun, outcome).firstUnmet(task.until) : !holds(result, 'failed'))
      return outcome;
    if (attempts > retries) {
      result.set('attempts', BigInt(retries)).set('failed', true);
      return outcome;
    }
    execution.run.emit({ type: 'retry', task: label, host, retriesLeft: retries - attempts + 1 });
    const seconds = keywords.number('delay', task.delay) ?? DEFAULT_DELAY_SECONDS;
    await sleep(Math.max(0, seconds) * 1000, undefined, { signal: execution.run.signal });
  }
}

/** The task's conditions, with its result registered and its facts set. */
function seeing({ task, scope }: TaskRun, { result, variables }: Outcome): Keywords {
  const facts = variables?.values ?? result.get('ansible_facts');
  const values: Dict = new Map(isDict(facts) ? facts : []);
  if (task.register) values.set(task.register, new Map(result));
  return new Keywords(task, scope.with(hostLayer(values)));
}

function judge(taskRun: TaskRun, outcome: Outcome): void {
  const { changedWhen, failedWhen } = taskRun.task;
  const { result } = outcome;
  let field = 'changed_when_result';
  try {
    if (changedWhen.length > 0) result.set('changed', !seeing(taskRun, outcome).firstUnmet(changedWhen));
    if (failedWhen.length === 0) return;
    field = 'failed_when_result';
    const failed = !seeing(taskRun, outcome).firstUnmet(failedWhen);
    result.set('failed', failed).set(field, failed);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    result.set('failed', true).set(field, failureOutcome(error).result.get('msg')!);
  }
}

// A host must not be able to redirect the next connection, or choose a program for the controller to run.
const UNSAFE_FACT =
  /^ansible_((ssh|become|sudo|su|shell|winrm|paramiko)_(?!host_key_)|(host|port|user|pass|password|connection|become|private_key_file|rsync_path)$|.*_interpreter$)/;

function keepVariables({ scope, audience, task }: TaskRun, outcome: Outcome, delegate: string | undefined): void {
  const { store } = scope.viewpoint;
  const { variables, result, argumentsFromHost = true } = outcome;
  const facts = task.action.name === 'ansible.builtin.debug' ? undefined : result.get('ansible_facts');
  for (const host of delegate === undefined ? audience : [delegate]) {
    if (variables?.as === 'included') store.include(host, variables.values);
    else if (variables) store.set(host, variables.values, { fromHost: argumentsFromHost });
    if (variables?.as === 'set-and-cached') store.addFacts(host, variables.values);
    if (!variables && isDict(facts))
      store.addFacts(host, new Map([...facts].filter(([name]) => !UNSAFE_FACT.test(pyStr(name)))));
    if (isDict(facts) && (task.isGathering || task.action.name === 'ansible.builtin.gather_facts'))
      store.noteGathered(host);
  }
}
