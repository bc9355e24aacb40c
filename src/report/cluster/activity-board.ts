import type { RunEvent, TaskLabel } from '../../engine/events.js';
import { clip, oneLine } from '../style.js';

type Transfer = Extract<RunEvent, { type: 'transfer' }>;

interface Activity {
  readonly host: string;
  readonly since: number;
  doing: string | Transfer;
}

const WIDEST_BAR = 16;
const MEBIBYTE = 1 << 20;
/** The controller's own work, such as a download. */
const CONTROLLER = 'tsprov';

/** In a narrow terminal the name and the bar give way, and the numbers stay. */
function transferText({ name, bytes, total }: Transfer, width: number): string {
  const amount = `${[bytes, ...(total ? [total] : [])].map((size) => (size / MEBIBYTE).toFixed(0)).join('/')} MiB`;
  const barWidth = Math.min(WIDEST_BAR, Math.floor((width - amount.length) / 3));
  const bar = total && barWidth > 2 && '#'.repeat(Math.round(Math.min(1, bytes / total) * barWidth));
  const tail = typeof bar === 'string' ? ` [${bar.padEnd(barWidth, '.')}] ${amount}` : ` ${amount}`;
  return clip(oneLine(name), width - tail.length) + tail;
}

function keyOf({ host, task }: { host?: string; task?: TaskLabel }): string {
  if (task) return `${task.id} ${host}`;
  return host === undefined ? CONTROLLER : `host ${host}`;
}

/** What each host is doing now. */
export class ActivityBoard {
  private readonly activities = new Map<string, Activity>();

  record(event: RunEvent, now: number): void {
    switch (event.type) {
      case 'play-start':
        this.activities.delete(CONTROLLER);
        break;
      case 'task-start':
        this.activities.set(keyOf(event), { host: event.host, since: now, doing: event.task.name });
        break;
      case 'task-result':
      case 'wait-ended':
        this.activities.delete(keyOf(event));
        break;
      case 'waiting':
        this.update(keyOf(event), `waiting for ${event.pending}`, now, event.host);
        break;
      case 'transfer': {
        // The controller's downloads run side by side, and no task's end takes them off the board.
        const key = event.task ? keyOf(event) : `${CONTROLLER} ${event.name}`;
        if (!event.task && event.bytes === event.total) this.activities.delete(key);
        else this.update(key, event, now);
        break;
      }
      default:
    }
  }

  /** At most `height` lines of at most `width` characters; those that have run longest are kept. */
  lines(now: number, width: number, height: number): string[] {
    const all = [...this.activities.values()];
    const shown = all.length > height ? all.slice(0, height - 1) : all;
    const hostWidth = Math.min(Math.floor(width / 4), Math.max(...shown.map(({ host }) => host.length)));
    const rows = shown
      .sort((left, right) => left.host.localeCompare(right.host, 'en', { numeric: true }))
      .map(({ host, since, doing }) => {
        const age = `${Math.floor((now - since) / 1000)} s`.padStart(5);
        const lead = `${clip(host, hostWidth).padEnd(hostWidth)}  ${age}  `;
        return lead + (typeof doing === 'string' ? oneLine(doing) : transferText(doing, width - lead.length));
      });
    const more = all.length > shown.length ? [`and ${all.length - shown.length} more`] : [];
    return [...rows, ...more].map((line) => clip(line, width));
  }

  private update(key: string, doing: Activity['doing'], now: number, host = CONTROLLER): void {
    this.activities.set(key, { host, since: now, ...this.activities.get(key), doing });
  }
}
