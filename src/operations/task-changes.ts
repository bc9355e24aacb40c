import type { TaskReport } from '../engine/events.js';
import { pyStr } from '../values/text.js';

/** What a task changed: a cluster module's own sentences, or else the task's name. */
export function changeSentences({ task, host, result }: TaskReport): string[] {
  const steps = result.get('steps');
  return Array.isArray(steps) ? steps.map(pyStr) : [`${host}: ${task.name}`];
}
