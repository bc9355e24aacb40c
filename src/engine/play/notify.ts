import { InputError } from '../../core/errors.js';
import { formatPosition } from '../../core/source.js';
import type { Task } from '../../playbook/tree.js';
import { TemplateString } from '../../values/value.js';
import { addTo, type Batch } from './batch.js';
import { taskName } from './selection.js';

/** A role's handler also goes by its name or topic with `ROLE : ` in front. */
function isCalled({ context: { role } }: Task, name: string, wanted: string): boolean {
  return (
    name === wanted ||
    (role !== undefined && [role.name, role.fullName].some((prefix) => `${prefix} : ${name}` === wanted))
  );
}

function answersTo(batch: Batch, handler: Task, wanted: string): boolean {
  const { name: written, listen, position } = handler;
  if (written === undefined) return false;
  const name = taskName(batch, handler, undefined);
  if (written instanceof TemplateString && name === written.source && listen.length === 0) {
    const reason = `its name needs a variable that the play does not have (${formatPosition(position)})`;
    batch.execution.run.templates.warn?.(`Handler '${name}' is unusable because ${reason}`);
  }
  return isCalled(handler, name, wanted);
}

/** The handler of that name, and one of each name among those that listen to it. Later lists hide earlier ones. */
function handlersFor(batch: Batch, wanted: string): Task[] {
  const all = batch.contents.handlers.toReversed().flat();
  const named = all.find((handler) => answersTo(batch, handler, wanted));
  const listeners = new Map<unknown, Task>();
  for (const handler of all.filter((each) => each.listen.some((topic) => isCalled(each, topic, wanted)))) {
    const key = handler.name === undefined ? handler : taskName(batch, handler, undefined);
    if (!listeners.has(key)) listeners.set(key, handler);
  }
  return [...(named ? [named] : []), ...listeners.values()];
}

export function notify(batch: Batch, task: Task, host: string, wanted: string): void {
  const handlers = handlersFor(batch, wanted);
  if (task.context.isHandler) for (const handler of handlers) addTo(batch.notified, handler, host);
  else addTo(batch.notifications, wanted, host);
  if (handlers.length > 0) return;
  const { config, emit } = batch.execution.run;
  const message = `The requested handler '${wanted}' was not found in either the main handlers list nor in the listening handlers list`;
  const { position } = task;
  if (!config.errorOnMissingHandler) return emit({ type: 'warning', message, position });
  throw new InputError(message, { position, code: 'handler-missing', fix: 'Correct the name, or add the handler.' });
}

/** Turns the names that these hosts have asked for into the handlers that are due. */
export function resolveNotifications(batch: Batch, hosts: readonly string[]): void {
  for (const [wanted, asking] of batch.notifications) {
    const due = hosts.filter((host) => asking.delete(host));
    if (due.length === 0) continue;
    for (const handler of handlersFor(batch, wanted)) for (const host of due) addTo(batch.notified, handler, host);
  }
}
