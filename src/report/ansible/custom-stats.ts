import type { TaskReport } from '../../engine/events.js';
import { operate } from '../../values/arithmetic.js';
import { mergeDicts } from '../../values/merge.js';
import { typeName } from '../../values/text.js';
import { isDict, type Dict, type Value } from '../../values/value.js';
import { resultAsJson } from './results.js';
import type { Screen } from './screen.js';

const WHOLE_RUN = 'RUN';

function aggregated(earlier: Value | undefined, value: Value): Value {
  if (earlier === undefined || earlier === null) return value;
  if (typeName(earlier) !== typeName(value)) return earlier;
  return isDict(earlier) && isDict(value)
    ? mergeDicts(earlier, value, { recursive: true })
    : operate('+', earlier, value);
}

/** What `set_stats` tasks have reported. */
export class CustomStats {
  private readonly byHost = new Map<string, Dict>();
  private readonly ofRun: Dict = new Map();

  add({ task, host, result }: TaskReport): void {
    const stats = task.action === 'ansible.builtin.set_stats' ? result.get('ansible_stats') : undefined;
    if (!isDict(stats)) return;
    if (stats.get('per_host') && !this.byHost.has(host)) this.byHost.set(host, new Map());
    const figures = stats.get('per_host') ? this.byHost.get(host)! : this.ofRun;
    for (const [name, value] of stats.get('data') as Dict) {
      figures.set(name, stats.get('aggregate') ? aggregated(figures.get(name), value) : value);
    }
  }

  show(screen: Screen): void {
    if (this.byHost.size === 0 && this.ofRun.size === 0) return;
    const row = (name: string, figures: Dict): string => `\t${name}: ${resultAsJson(figures, false)}`;
    screen.banner('CUSTOM STATS:');
    for (const host of [...this.byHost.keys()].sort()) screen.line(row(host, this.byHost.get(host)!));
    if (this.ofRun.size > 0) screen.line(`\n${row(WHOLE_RUN, this.ofRun)}`);
    screen.line('');
  }
}
