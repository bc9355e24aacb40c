import { findModule } from '../../playbook/find-module.js';
import type { Action } from '../../playbook/tree.js';
import { pyStr } from '../../values/text.js';
import type { Value } from '../../values/value.js';
import type { Module } from '../module.js';
import { variablesOf } from './connect.js';
import { factModuleNames, gatheringWith } from './fact-modules.js';
import { Keywords } from './keywords.js';
import { resolveDefaults } from './task-arguments.js';
import type { TaskRun } from './task-run.js';

export async function moduleOf(taskRun: TaskRun, delegate: string | undefined): Promise<Module> {
  const { task, scope, execution } = taskRun;
  const { action, context, position } = task;
  const named = (name: Value): Promise<Module> =>
    load(taskRun, delegate, findModule(execution.services, pyStr(name), context, position));
  const module = await (typeof action.written === 'string'
    ? load(taskRun, delegate, action)
    : named(scope.templar.resolve(action.written)));
  if (!task.isGathering && module.name !== 'ansible.builtin.gather_facts') return module;
  const names = factModuleNames(variablesOf(taskRun, delegate ?? taskRun.host), execution.run.config);
  if (names.length === 1 && names[0] === 'setup') return module;
  const sources = names.map(async (name) => {
    const source = await named(name);
    return { module: source, options: resolveDefaults(taskRun, source, name) };
  });
  return gatheringWith(module, await Promise.all(sources));
}

function load(
  taskRun: TaskRun,
  delegate: string | undefined,
  { name, program, refusal }: Pick<Action, 'name' | 'program' | 'refusal'>,
): Promise<Module> {
  const { task, scope, execution } = taskRun;
  if (refusal) throw refusal;
  if (!program) return execution.modules[name!]!();
  const { adapters, config, inventory } = execution.run;
  const target = delegate ?? taskRun.host;
  return adapters.fromProgram(program, {
    variable: variablesOf(taskRun, target),
    isImplicitLocalhost: inventory.isImplicit(target),
    interpreterPython: config.interpreterPython,
    noLog: new Keywords(task, scope).flag('no_log') ?? config.noLog,
  });
}
