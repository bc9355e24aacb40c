import type { AnsibleConfig } from '../../core/ansible-config.js';
import type { TaskLabel } from '../../engine/events.js';
import { currentDateTime } from '../../values/datetime.js';
import type { Screen } from './screen.js';

const WIDTH = 79;

function clockTime(milliseconds: number): string {
  return `${Math.floor(milliseconds / 3_600_000)}${new Date(milliseconds).toISOString().slice(13, 23)}`;
}

/** The callbacks `profile_tasks` and `timer`. A task lasts until the next one starts. */
export class TaskTimes {
  private readonly start: number;
  private readonly tasks = new Map<number, { readonly name: string; milliseconds: number }>();
  private current: { readonly id: number; readonly since: number } | undefined;
  private readonly isProfiling: boolean;

  constructor(
    private readonly screen: Screen,
    private readonly config: AnsibleConfig,
    private readonly now: () => number = Date.now,
  ) {
    this.start = now();
    this.isProfiling = this.isEnabled('profile_tasks');
  }

  taskStarted({ id, name, role }: TaskLabel): void {
    if (!this.isProfiling || this.tasks.has(id)) return;
    const since = this.stamp();
    this.tasks.set(id, { name: role ? `${role} : ${name}` : name, milliseconds: 0 });
    this.current = { id, since };
  }

  showSummary(): void {
    if (this.isProfiling) this.showSlowest();
    if (!this.isEnabled('timer')) return;
    const seconds = Math.floor((this.now() - this.start) / 1000);
    const [days, hours, minutes] = [seconds / 86_400, (seconds / 3600) % 24, (seconds / 60) % 60].map(Math.floor);
    this.screen.line(`Playbook run took ${days} days, ${hours} hours, ${minutes} minutes, ${seconds % 60} seconds`);
  }

  private showSlowest(): void {
    const { profileSortOrder, profileOutputLimit } = this.config;
    this.stamp();
    this.current = undefined;
    this.screen.line(`${'='.repeat(WIDTH)} `);
    const direction = { descending: -1, ascending: 1, none: 0 }[profileSortOrder];
    const sorted = [...this.tasks.values()].sort((one, other) => direction * (one.milliseconds - other.milliseconds));
    for (const { name, milliseconds } of sorted.slice(0, profileOutputLimit)) {
      this.screen.line(`${name} `.padEnd(WIDTH - 9, '-') + ` ${(milliseconds / 1000).toFixed(2)}s`.padStart(9, '-'));
    }
  }

  /** Ends the current task, and shows the time. */
  private stamp(): number {
    const now = this.now();
    const elapsed = now - (this.current?.since ?? this.start);
    if (this.current) this.tasks.get(this.current.id)!.milliseconds = elapsed;
    if (this.config.profileSummaryOnly) return now;
    const date = currentDateTime(false).format('%A %d %B %Y  %H:%M:%S');
    const zone = /GMT(\S+)/.exec(new Date(now).toString())![1];
    const text = `${date} ${zone} (${clockTime(elapsed)})       ${clockTime(now - this.start)} `;
    this.screen.line(`${text.padEnd(Math.max(WIDTH, text.length + 3), '*')} `);
    return now;
  }

  private isEnabled(callback: string): boolean {
    return this.config.callbacksEnabled.some((name) => name === callback || name === `ansible.posix.${callback}`);
  }
}
