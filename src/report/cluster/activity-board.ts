import type { RunEvent, TaskLabel } from '../../engine/events.js';
import { oneLine, table } from './style.js';

interface Activity {
  readonly host: string;
  readonly task: string;
  readonly since: number;
  detail: string;
}

const BAR_WIDTH = 16;
const MEBIBYTE = 1 << 20;
/** The controller's own work, such as a download. */
const CONTROLLER = 'tsprov';

function transferDetail(name: string, bytes: number, total: number | undefined): string {
  const done = (bytes / MEBIBYTE).toFixed(0);
  if (!total) return `${name} ${done} MiB`;
  const filled = Math.round((Math.min(bytes, total) / total) * BAR_WIDTH);
  return `${name} [${'#'.repeat(filled).padEnd(BAR_WIDTH, '.')}] ${done}/${(total / MEBIBYTE).toFixed(0)} MiB`;
}

/** What each host is doing now. */
export class ActivityBoard {
  private readonly activities = new Map<string, Activity>();

  record(event: RunEvent, now: number): void {
    const key = ({ host, task }: { host?: string; task?: TaskLabel }): string =>
      task ? `${task.id} ${host}` : CONTROLLER;
    switch (event.type) {
      case 'play-start':
        this.activities.delete(CONTROLLER);
        break;
      case 'task-start':
        this.activities.set(key(event), { host: event.host, task: event.task.name, since: now, detail: '' });
        break;
      case 'task-result':
        this.activities.delete(key(event));
        break;
      case 'waiting':
      case 'transfer': {
        const activity = this.activities.get(key(event)) ?? { host: CONTROLLER, task: '', since: now, detail: '' };
        activity.detail =
          event.type === 'waiting'
            ? `waiting for ${event.pending}`
            : transferDetail(event.name, event.bytes, event.total);
        this.activities.set(key(event), activity);
        break;
      }
      default:
    }
  }

  /** At most `height` lines of at most `width` characters; those that have run longest are kept. */
  lines(now: number, width: number, height: number): string[] {
    const all = [...this.activities.values()];
    const shown = all.length > height ? all.slice(0, height - 1) : all;
    const rows = shown
      .sort((left, right) => left.host.localeCompare(right.host, 'en', { numeric: true }))
      .map(({ host, task, since, detail }) => [
        host,
        `${Math.floor((now - since) / 1000)} s`.padStart(5),
        oneLine(detail || task),
      ]);
    const more = all.length > shown.length ? [`and ${all.length - shown.length} more`] : [];
    return [...table(rows), ...more].map((line) => (line.length > width ? `${line.slice(0, width - 1)}…` : line));
  }
}
