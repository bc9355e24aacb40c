import { InputError } from '../../core/errors.js';
import { INCLUDE_ROLE } from '../../playbook/module-names.js';
import { isSelected } from '../../playbook/tags.js';
import type { Task } from '../../playbook/tree.js';
import { fnmatch } from '../../values/fnmatch.js';
import { pyStr } from '../../values/text.js';
import { TemplateString } from '../../values/value.js';
import type { TaskLabel } from '../events.js';
import type { Batch } from './batch.js';

/** A task's name for one host, or as written if it cannot be resolved. */
export function taskName(batch: Batch, task: Task, host: string | undefined): string {
  const written = task.name ?? task.action.written;
  if (!(written instanceof TemplateString)) return pyStr(written);
  try {
    return pyStr(batch.scope(host, task.context).templar.resolve(written));
  } catch (error) {
    if (error instanceof InputError) return written.source;
    throw error;
  }
}

export function labelOf(batch: Batch, task: Task, host: string): TaskLabel {
  const isRoleInclude = task.action.name === INCLUDE_ROLE;
  const target =
    isRoleInclude && task.name === undefined
      ? (task.action.args.get('name') ?? task.action.args.get('role'))
      : undefined;
  return {
    id: batch.execution.run.taskIds.next++,
    name: taskName(batch, task, host) + (target === undefined ? '' : ` : ${pyStr(target)}`),
    play: batch.started.name,
    role: isRoleInclude ? undefined : task.context.role?.fullName,
    action: task.action.name ?? pyStr(task.action.written),
    isHandler: task.context.isHandler,
    tags: task.context.tags.map(pyStr),
    position: task.position,
  };
}

export function hasSelectedTags(batch: Batch, { context }: Task): boolean {
  const written = [...context.tags];
  const isPlain = written.every((tag) => typeof tag === 'string');
  const tags = isPlain ? written : [batch.scope(undefined, context).templar.resolveLeniently(written)].flat(2);
  return isSelected(tags.map(pyStr), batch.execution.tags);
}

/** Whether the tags and `--start-at-task` let a task run. */
export function isDue(batch: Batch, task: Task): boolean {
  if (task.context.isHandler) return true;
  if (!hasSelectedTags(batch, task)) return false;
  const { execution } = batch;
  const { startAt } = execution;
  if (startAt === undefined) return true;
  const name = pyStr(task.name ?? task.action.written);
  const names = [name, ...(task.context.role ? [`${task.context.role.fullName} : ${name}`] : [])];
  if (!names.some((candidate) => candidate === startAt || fnmatch(candidate, startAt))) return false;
  execution.startAt = undefined;
  return true;
}
