import { InputError } from '../../core/errors.js';
import type { Task } from '../../playbook/tree.js';
import { addTo, type Batch } from './batch.js';
import { taskName } from './selection.js';

function answersTo(batch: Batch, handler: Task, wanted: string): boolean {
  if (handler.name === undefined) return false;
  const name = taskName(batch, handler, undefined);
  const { role } = handler.context;
  return (
    name === wanted ||
    (role !== undefined && [role.name, role.fullName].some((prefix) => `${prefix} : ${name}` === wanted))
  );
}

/** The handler of that name, and one of each name among those that listen to it. Later lists hide earlier ones. */
function handlersFor(batch: Batch, wanted: string): Task[] {
  const all = batch.contents.handlers.toReversed().flat();
  const named = all.find((handler) => answersTo(batch, handler, wanted));
  const listeners = new Map<unknown, Task>();
  for (const handler of all.filter(({ listen }) => listen.includes(wanted))) {
    const key = handler.name === undefined ? handler : taskName(batch, handler, undefined);
    if (!listeners.has(key)) listeners.set(key, handler);
  }
  return [...(named ? [named] : []), ...listeners.values()];
}

export function notify(batch: Batch, task: Task, host: string, wanted: string): void {
  const handlers = handlersFor(batch, wanted);
  for (const handler of handlers) addTo(batch.notified, handler, host);
  if (handlers.length > 0) return;
  const { config, emit } = batch.execution.run;
  const message = `The requested handler '${wanted}' was not found in either the main handlers list nor in the listening handlers list`;
  const { position } = task;
  if (!config.errorOnMissingHandler) return emit({ type: 'warning', message, position });
  throw new InputError(message, { position, code: 'handler-missing', fix: 'Correct the name, or add the handler.' });
}
