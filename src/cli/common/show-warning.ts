import type { ActivityEvent } from '../../core/events.js';
import { formatPosition } from '../../core/source.js';

export function showWarning(event: ActivityEvent): void {
  if (event.type !== 'warning') return;
  process.stderr.write(`[WARNING]: ${event.position ? `${formatPosition(event.position)}: ` : ''}${event.message}\n`);
}
