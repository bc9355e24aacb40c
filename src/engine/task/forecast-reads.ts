import { bindArguments } from '../arguments.js';
import type { Module } from '../module.js';
import { accessOf } from './connect.js';
import { modesOf } from './invoke.js';
import { Keywords } from './keywords.js';
import { commandsOf, ReadAhead, type Forecast } from './read-ahead.js';
import { resolveArguments } from './task-arguments.js';
import type { TaskRun } from './task-run.js';

/** Undefined unless the module can tell its reads, and the task lets no time pass on purpose. */
export async function readAheadFor(
  { task, execution }: TaskRun,
  length: number,
  itemRun: (item: number) => TaskRun,
): Promise<ReadAhead | undefined> {
  const { name, program, refusal } = task.action;
  const waits = task.loop?.control.has('pause') || task.until.length > 0 || task.retries !== undefined;
  const isTimed =
    task.async !== undefined || task.context.keywords.has('timeout') || execution.run.config.taskTimeout > 0;
  if (name === undefined || program || refusal || waits || isTimed) return undefined;
  const module = await execution.modules[name]?.();
  return module?.firstReads && new ReadAhead(length, (item) => forecastReads(itemRun(item), module));
}

function forecastReads(itemRun: TaskRun, module: Module): Forecast | undefined {
  const { task, scope } = itemRun;
  const keywords = new Keywords(task, scope);
  if (keywords.firstUnmet(task.context.when)) return undefined;
  const delegate = keywords.text('delegate_to');
  const delegated = delegate === undefined ? itemRun : { ...itemRun, scope: scope.delegatedTo(delegate) };
  const { args } = bindArguments(module, resolveArguments(delegated, module).values);
  const modes = modesOf(delegated);
  const dial = (): Promise<never> => new Promise(() => {});
  return {
    access: accessOf(delegated, delegate),
    commands: commandsOf((read) =>
      module.firstReads!(args, { ...modes, host: { name: delegate ?? itemRun.host, read, dial }, emit() {} }),
    ),
  };
}
