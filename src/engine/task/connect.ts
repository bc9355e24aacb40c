import { InputError } from '../../core/errors.js';
import type { CommandOptions, Host } from '../../transport/host.js';
import {
  becomeSettings,
  connectionSettings,
  type ConnectionSettings,
  type VariableReader,
} from '../../transport/settings.js';
import { pyStr } from '../../values/text.js';
import { isDict } from '../../values/value.js';
import { VariableScope } from '../variables/scope.js';
import { Keywords } from './keywords.js';
import type { TaskRun } from './task-run.js';

/** Reads connection variables. Those that the engine only supplies for templates do not count. */
export function connectionVariables(scope: VariableScope): VariableReader {
  return (name) => {
    const written = scope.written(name);
    const value = written === undefined ? undefined : scope.templar.resolve(written);
    return value === scope.viewpoint.run.omit ? undefined : value;
  };
}

function variablesOf({ scope, host }: TaskRun, target: string): VariableReader {
  return connectionVariables(target === host ? scope : new VariableScope({ ...scope.viewpoint, host: target }));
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

/** The host that a task acts on, as its become user. A delegate is reached by its own variables. */
export function taskHost(taskRun: TaskRun, delegate: string | undefined): Host {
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
  return run.pool.host(settings, become);
}

function taskEnvironment({ task, scope, execution }: TaskRun): Record<string, string> {
  const environment: Record<string, string> = {};
  for (const written of task.context.environment) {
    const value = scope.templar.resolve(written);
    if (value === null || value === '' || value === execution.run.omit) continue;
    if (!isDict(value)) {
      throw new InputError("'environment' must be a mapping", {
        position: task.position,
        fix: 'Write "NAME: value" lines.',
      });
    }
    for (const [name, item] of value) if (item !== execution.run.omit) environment[pyStr(name)] = pyStr(item);
  }
  return environment;
}

/** Settles the connection at first use, so that a task which never touches its host needs no valid settings. */
export function lazyHost(taskRun: TaskRun, delegate: string | undefined, signal: AbortSignal): Host {
  let settled: { host: Host; environment: Record<string, string> } | undefined;
  const settle = (): NonNullable<typeof settled> =>
    (settled ??= { host: taskHost(taskRun, delegate), environment: taskEnvironment(taskRun) });
  const either = (other: AbortSignal | undefined): AbortSignal =>
    other && other !== signal ? AbortSignal.any([signal, other]) : signal;
  const complete = (options: CommandOptions = {}): CommandOptions => ({
    ...options,
    environment: { ...settle().environment, ...options.environment },
    signal: either(options.signal),
  });
  return {
    get isController() {
      return settle().host.isController ?? false;
    },
    read: async (command, options) => settle().host.read(command, complete(options)),
    run: async (command, options) => settle().host.run(command, complete(options)),
    dial: async (address, port, other) => settle().host.dial(address, port, either(other)),
    reconnect: async () => settle().host.reconnect(),
  };
}
