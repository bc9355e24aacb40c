import { timeoutSignal } from '../../core/wait-clock.js';
import { shortName } from '../../playbook/module-names.js';
import { toDict, type Plain } from '../../values/plain.js';
import type { Dict } from '../../values/value.js';
import { bindArguments } from '../arguments.js';
import { ModuleFailure, type Diff, type Module, type ModuleContext } from '../module.js';
import { lazyHost, taskConnection } from './connect.js';
import { controllerFor } from './controller.js';
import { Keywords } from './keywords.js';
import { completeResult, failureOutcome, withoutSecrets, type Outcome } from './outcome.js';
import type { GivenArguments } from './task-arguments.js';
import type { TaskRun } from './task-run.js';

/** Calls the module once: it inspects, and unless this is check mode, applies. */
export async function invoke(
  taskRun: TaskRun,
  module: Module,
  given: GivenArguments,
  delegate: string | undefined,
): Promise<Outcome> {
  const { execution, task, scope, label, host: hostName } = taskRun;
  const { run, options } = execution;
  const keywords = new Keywords(task, scope);
  const seconds = keywords.number('timeout') ?? run.config.taskTimeout;
  const signal = seconds > 0 ? limitedTo(seconds, run.signal) : run.signal;
  const host = lazyHost(taskRun, delegate, signal);
  const isQuiet = keywords.flag('no_log') ?? run.config.noLog;
  let secrets: readonly string[] = [];
  const warnings: string[] = [];
  const finish = (result: Dict, diff?: Plain): Dict => {
    const extras = task.register ? toDict({ diff, warnings: warnings.length > 0 ? warnings : undefined }) : [];
    for (const [name, value] of extras) if (!result.has(name)) result.set(name, value);
    return withoutSecrets(completeResult(result), secrets);
  };
  const context: ModuleContext = {
    controller: controllerFor(taskRun, given.fromHost),
    hostName: delegate ?? hostName,
    host,
    ownConnection: () => taskConnection(taskRun, hostName),
    templar: scope.templar,
    ...modesOf(taskRun),
    signal,
    emit(event) {
      if (event.type === 'warning') warnings.push(event.message);
      if (isQuiet) return;
      const text = 'message' in event ? { message: withoutSecrets(event.message, secrets) } : {};
      run.emit({ host: hostName, ...event, ...text, task: label });
    },
  };
  try {
    const bound = bindArguments(module, given.values);
    secrets = bound.secrets.filter(Boolean);
    for (const name of bound.passedOver)
      context.emit({
        type: 'warning',
        message: `${shortName(module.name)} has no option '${name}', so it has no effect`,
        position: task.position,
      });
    const runnable = await asTaskAsks(taskRun, module, delegate, signal);
    const { result, diffs, registeredDiff, variables, isShown, apply } = await runnable.inspect(bound.args, context);
    const applied = apply && !context.checkMode ? await apply(host) : undefined;
    const merged = toDict({ ...(apply && { changed: true }), ...result, ...applied });
    // Only declared options are known to be secret or not. A program reports its own, with its secrets hidden.
    if (!options.showsArguments) merged.delete('invocation');
    else if (!isShown && module.rest === undefined) merged.set('invocation', invocationOf(given));
    return {
      result: finish(merged, registeredDiff ?? (context.diffMode ? diffField(module, diffs ?? []) : undefined)),
      diffs: context.diffMode ? diffs : undefined,
      variables,
      isShown,
      argumentsFromHost: given.fromHost,
      secrets,
    };
  } catch (error) {
    run.signal.throwIfAborted();
    const outcome = failureOutcome(signal.aborted ? timeoutFailure(module, seconds) : error);
    return { ...outcome, result: finish(outcome.result), secrets };
  }
}

export function modesOf({ task, scope, execution }: TaskRun): Pick<ModuleContext, 'checkMode' | 'diffMode'> {
  const { run, options } = execution;
  const keywords = new Keywords(task, scope);
  return {
    checkMode: keywords.flag('check_mode') ?? options.checkMode ?? false,
    diffMode: keywords.flag('diff') ?? options.diffMode ?? run.config.diffAlways,
  };
}

/** A file's `content` is often a secret. */
function invocationOf({ values }: GivenArguments): Dict {
  const shown = values.has('content') ? new Map(values).set('content', 'VALUE_SPECIFIED_IN_NO_LOG_PARAMETER') : values;
  return toDict({ module_args: shown });
}

function diffField({ listsDiffs }: Module, diffs: readonly Diff[]): Plain {
  const fields = diffs.map(({ beforeHeader, afterHeader, ...sides }) => ({
    ...sides,
    before_header: beforeHeader,
    after_header: afterHeader,
  }));
  return listsDiffs || fields.length > 1 ? fields : fields[0];
}

function limitedTo(seconds: number, outer: AbortSignal): AbortSignal {
  return AbortSignal.any([outer, timeoutSignal(seconds * 1000)]);
}

async function asTaskAsks(
  taskRun: TaskRun,
  module: Module,
  delegate: string | undefined,
  outer: AbortSignal,
): Promise<Module> {
  const {
    task,
    scope,
    execution: { run },
  } = taskRun;
  const keywords = new Keywords(task, scope);
  const seconds = keywords.number('async', task.async) ?? 0;
  if (seconds <= 0) return module;
  return run.adapters.asynchronous(module, {
    seconds,
    poll: keywords.number('poll', task.poll) ?? run.config.pollInterval,
    host: lazyHost(taskRun, delegate, outer),
    limited() {
      const signal = limitedTo(seconds, outer);
      return { host: lazyHost(taskRun, delegate, signal), signal };
    },
  });
}

function timeoutFailure({ name }: Module, seconds: number): ModuleFailure {
  const message = `The ${shortName(name)} action failed to execute in the expected time frame (${seconds}) and was terminated`;
  return new ModuleFailure(message, { timedout: { period: seconds } });
}
