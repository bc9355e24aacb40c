import { findModule } from '../../playbook/find-module.js';
import { pyStr } from '../../values/text.js';
import type { Module } from '../module.js';
import { variablesOf } from './connect.js';
import { Keywords } from './keywords.js';
import type { TaskRun } from './task-run.js';

export function moduleOf(taskRun: TaskRun, delegate: string | undefined): Promise<Module> {
  const { task, scope, execution } = taskRun;
  const { action, context, position } = task;
  const { name, program, refusal } =
    typeof action.written === 'string'
      ? action
      : findModule(execution.services, pyStr(scope.templar.resolve(action.written)), context, position);
  if (refusal) throw refusal;
  if (!program) return execution.modules[name!]!();
  const { adapters, config, inventory } = execution.run;
  const target = delegate ?? taskRun.host;
  const listedAs = inventory.host(target)?.name;
  return adapters.fromProgram(program, {
    variable: variablesOf(taskRun, target),
    isImplicitLocalhost: listedAs !== undefined && !inventory.hasHost(listedAs),
    interpreterPython: config.interpreterPython,
    noLog: new Keywords(task, scope).flag('no_log') ?? config.noLog,
  });
}
