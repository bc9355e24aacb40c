import { formatPosition } from '../../core/source.js';
import type { RunEvent, TaskReport } from '../../engine/events.js';
import { pyStr } from '../../values/text.js';
import { oneLine, type Paint } from '../style.js';

/** What a task changed: a cluster module's own sentences, or else the task's name. */
function changeSentences({ task, host, result }: TaskReport): string[] {
  const steps = result.get('steps');
  return Array.isArray(steps) ? steps.map(pyStr) : [`${host}: ${task.name}`];
}

/** The lines of an event that stay on the screen, in a terminal and in a pipe alike. */
export function lastingLines(event: RunEvent, paint: Paint): string[] {
  switch (event.type) {
    case 'notice':
      return [`${paint('cyan', 'notice ')} ${oneLine(event.message)}`];
    case 'changed':
      return [`${paint('green', 'changed')} ${oneLine(event.message)}`];
    case 'warning':
      return [
        `${paint('yellow', 'warning')} ${oneLine(event.message)}${event.position ? ` (${formatPosition(event.position)})` : ''}`,
      ];
    case 'task-result':
      if (event.status === 'changed')
        return changeSentences(event).map((text) => `${paint('green', 'changed')} ${oneLine(text)}`);
      if (event.status === 'ok' || event.status === 'skipped' || event.ignored) return [];
      return [`${paint('red', 'failed ')} ${event.task.name}`];
    default:
      return [];
  }
}
