import { UndefinedVariableError } from '../../template/errors.js';
import type { CommandOptions, Host } from '../../transport/host.js';
import {
  becomeSettings,
  connectionSettings,
  type BecomeSettings,
  type ConnectionSettings,
  type VariableReader,
} from '../../transport/settings.js';
import { pyStr } from '../../values/text.js';
import { isDict, type Value } from '../../values/value.js';
import type { VariableScope } from '../variables/scope.js';
import { Keywords } from './keywords.js';
import type { TaskRun } from './task-run.js';

/** Reads connection variables. Those that the engine only supplies for templates do not count. */
export function connectionVariables(scope: VariableScope): VariableReader {
  return (name) => {
    const written = scope.written(name);
    const value = written === undefined ? undefined : scope.templar.resolve(written);
    if (value !== undefined) scope.viewpoint.run.onVariable?.(name, value);
    return value === scope.viewpoint.run.omit ? undefined : value;
  };
}

export function variablesOf({ scope, host }: TaskRun, target: string): VariableReader {
  return connectionVariables(target === host ? scope : scope.ofDelegate(target));
}

/** How a task reaches `target`, by its variables, the task's keywords, the flags and ansible.cfg. */
export function taskConnection(
  taskRun: TaskRun,
  target: string,
  variable = variablesOf(taskRun, target),
): ConnectionSettings {
  const {
    execution: { run },
    task,
    scope,
  } = taskRun;
  const keywords = new Keywords(task, scope);
  const { config } = run;
  return connectionSettings(target, variable, {
    ...config,
    transport: keywords.text('connection') ?? config.transport,
    remoteUser: keywords.text('remote_user') ?? config.remoteUser,
    remotePort: keywords.number('port') ?? config.remotePort,
    password: run.password,
    localDirectory: task.context.play.directory,
  });
}

type Login = readonly [ConnectionSettings, BecomeSettings | undefined];

/** A delegate is reached by its own variables. */
function loginOf(taskRun: TaskRun, delegate: string | undefined): Login {
  const {
    execution: { run },
    task,
    scope,
    host,
  } = taskRun;
  const keywords = new Keywords(task, scope);
  const { config } = run;
  const target = delegate ?? host;
  const variable = variablesOf(taskRun, target);
  const settings = taskConnection(taskRun, target, variable);
  const become = becomeSettings(target, variable, {
    become: keywords.flag('become') ?? config.become,
    becomeMethod: keywords.text('become_method') ?? config.becomeMethod,
    becomeUser: keywords.text('become_user') ?? config.becomeUser,
    becomeExe: keywords.text('become_exe') ?? config.becomeExe,
    becomeFlags: keywords.text('become_flags') ?? config.becomeFlags,
    becomePassword: run.becomePassword,
  });
  return [settings, become];
}

/** The host that a task acts on, as its become user. */
export function taskHost(taskRun: TaskRun, delegate: string | undefined, login = loginOf(taskRun, delegate)): Host {
  const { run, options } = taskRun.execution;
  return run.pool.host(...login, { isLimited: options.limitsCommands ?? false });
}

/** Equal for two items whose commands run in the same place, as the same user and with the same environment. */
export function accessOf(
  taskRun: TaskRun,
  delegate: string | undefined,
  login = loginOf(taskRun, delegate),
  environment = taskEnvironment(taskRun, () => {}),
): string {
  return JSON.stringify([login, environment]);
}

function environmentEntry(written: Value, taskRun: TaskRun): Value {
  if (isDict(written) && written.size > 1)
    return Array.from(written, (pair) => environmentEntry(new Map([pair]), taskRun));
  try {
    return taskRun.scope.templar.resolve(written);
  } catch (error) {
    // A play's environment may build on the host's, which is not known until its facts are gathered.
    const lacksFacts = error instanceof UndefinedVariableError && /'(ansible_)?env'/.test(error.message);
    if (lacksFacts) return null;
    throw error;
  }
}

function taskEnvironment(taskRun: TaskRun, emit = taskRun.execution.run.emit): Record<string, string> {
  const { omit } = taskRun.execution.run;
  const { context, position } = taskRun.task;
  const environment: Record<string, string> = {};
  for (const value of context.environment.flatMap((written) => environmentEntry(written, taskRun))) {
    if (isDict(value)) {
      for (const [name, item] of value) if (item !== omit) environment[pyStr(name)] = pyStr(item);
    } else if (value !== null && value !== '' && value !== omit) {
      emit({ type: 'warning', message: "'environment' is not a mapping, and is left out", position });
    }
  }
  return environment;
}

/** Settles the connection at first use, so that a task which never touches its host needs no valid settings. */
export function lazyHost(taskRun: TaskRun, delegate: string | undefined, signal: AbortSignal): Host {
  const environment = taskEnvironment(taskRun);
  const { readAhead } = taskRun;
  let login: Login | undefined;
  let settled: Host | undefined;
  const settle = (): Host => (settled ??= taskHost(taskRun, delegate, (login ??= loginOf(taskRun, delegate))));
  const either = (other: AbortSignal | undefined): AbortSignal =>
    other && other !== signal ? AbortSignal.any([signal, other]) : signal;
  const complete = (options: CommandOptions = {}): CommandOptions => ({
    pending: () => `the task "${taskRun.label.name}"`,
    ...options,
    environment: { ...environment, ...options.environment },
    signal: either(options.signal),
  });
  return {
    name: delegate ?? taskRun.host,
    get isController() {
      return settle().isController ?? false;
    },
    async read(command, options) {
      const host = settle();
      const isPlain = Object.keys(options ?? {}).every((option) => option === 'pending');
      if (!readAhead || !isPlain) return host.read(command, complete(options));
      const access = accessOf(taskRun, delegate, login, environment);
      return readAhead.read(access, command, (sent) => host.read(sent, complete()));
    },
    async run(command, options) {
      readAhead?.forget();
      return settle().run(command, complete(options));
    },
    dial: async (address, port, other) => settle().dial(address, port, either(other)),
    reconnect: async () => settle().reconnect(),
  };
}
