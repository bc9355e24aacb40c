import { formatPosition } from '../../core/source.js';
import type { RunEvent } from '../../engine/events.js';
import { changeSentences } from '../../operations/task-changes.js';
import { oneLine, type Paint } from '../style.js';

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
