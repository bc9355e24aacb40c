import type { AnsibleConfig } from '../../core/ansible-config.js';
import { formatPosition } from '../../core/source.js';
import type { RunEvent, TaskLabel, TaskReport } from '../../engine/events.js';
import { toDict } from '../../values/plain.js';
import { CustomStats } from './custom-stats.js';
import { showDiffs } from './diffs.js';
import { showRecap } from './recap.js';
import { resultAsJson, shownResult } from './results.js';
import type { Screen } from './screen.js';
import { TaskTimes } from './task-times.js';
import { resultAsYaml, showsYaml } from './yaml-result.js';

type EventOf<Type extends RunEvent['type']> = Extract<RunEvent, { type: Type }>;

function hostLabel({ host, delegatedTo }: TaskReport): string {
  return delegatedTo === undefined || delegatedTo === host ? `[${host}]` : `[${host} -> ${delegatedTo}]`;
}

function metaText(action: string, host: string, skipped: boolean): string {
  const goesOn = action === 'end_host' ? `, continuing execution for ${host}` : '';
  if (skipped) return `${action} conditional evaluated to False${goesOn}`;
  return { end_host: `ending play for ${host}`, end_play: 'ending play', end_batch: 'ending batch' }[action] ?? action;
}

/** Prints a run as Ansible's default callback does. */
export class PlaybookReport {
  private headedTask: number | undefined;
  /** The hosts whose current task has reported items, so that its summary would say nothing new. */
  private readonly looping = new Set<string>();
  private readonly stats = new CustomStats();
  private readonly times: TaskTimes;

  constructor(
    private readonly screen: Screen,
    private readonly config: AnsibleConfig,
  ) {
    this.times = new TaskTimes(screen, config);
  }

  readonly emit = (event: RunEvent): void => {
    if ('result' in event && this.config.showCustomStats) this.stats.add(event);
    switch (event.type) {
      case 'play-start':
        this.headedTask = undefined;
        this.screen.banner(event.play ? `PLAY [${event.play}]` : 'PLAY');
        if (event.hosts.length === 0) this.screen.line('skipping: no hosts matched', 'skipped');
        return;
      case 'play-end':
        return;
      case 'no-hosts-left':
        return this.screen.banner('NO MORE HOSTS LEFT');
      case 'task-start':
        if (this.config.displayOkHosts && this.config.displaySkippedHosts) this.head(event.task);
        return this.times.taskStarted(event.task);
      case 'meta':
        return this.showMeta(event);
      case 'included':
        return this.showInclude(event);
      case 'retry':
        return this.showRetry(event);
      case 'item-result':
        return this.showItem(event);
      case 'task-result':
        return this.showResult(event);
      case 'recap':
        showRecap(this.screen, event.counts);
        this.stats.show(this.screen);
        return this.times.showSummary();
      default:
        return this.screen.activity(event);
    }
  };

  private head({ id, name, role, isHandler, position }: TaskLabel): void {
    if (id === this.headedTask) return;
    this.headedTask = id;
    this.screen.banner(`${isHandler ? 'RUNNING HANDLER' : 'TASK'} [${role ? `${role} : ` : ''}${name.trim()}]`);
    if (this.config.verbosity >= 2 && position) this.screen.line(`task path: ${formatPosition(position)}`, 'detail');
  }

  private showMeta({ task, host, action, skipped }: EventOf<'meta'>): void {
    const { displayOkHosts, displaySkippedHosts, verbosity } = this.config;
    if (!displaySkippedHosts || (!skipped && !displayOkHosts)) return;
    this.head(task);
    const text = metaText(action, host, skipped);
    if (verbosity > 1) this.screen.line(`META: ${text}`, 'detail');
    if (!skipped) return;
    const reason = verbosity > 0 ? ` => ${resultAsJson(toDict({ msg: action, skip_reason: text }), false)}` : '';
    this.screen.line(`skipping: [${host}]${reason}`, 'skipped');
  }

  private showInclude({ name, hosts, label }: EventOf<'included'>): void {
    const item = label === undefined ? '' : ` => (item=${label})`;
    this.screen.line(`included: ${name} for ${hosts.join(', ')}${item}`, 'skipped');
  }

  private showRetry({ task, host, retriesLeft }: EventOf<'retry'>): void {
    const name = task.role ? `${task.role} : ${task.name}` : task.name;
    this.screen.line(`FAILED - RETRYING: [${host}]: ${name} (${retriesLeft} retries left).`, 'detail');
  }

  private showItem(report: EventOf<'item-result'>): void {
    this.looping.add(`${report.task.id} ${report.host}`);
    if (report.status !== 'failed' && report.status !== 'unreachable') {
      return this.showSuccess(report, ` => (item=${report.label})${report.status === 'skipped' ? ' ' : ''}`);
    }
    this.head(report.task);
    this.screen.line(`failed: ${hostLabel(report)} (item=${report.label}) => ${this.json(report)}`, 'failed');
  }

  private showResult(report: EventOf<'task-result'>): void {
    const { task, host, status, ignored } = report;
    const hadItems = this.looping.delete(`${task.id} ${host}`) && report.result.has('results');
    if (status !== 'failed' && status !== 'unreachable') {
      if (!hadItems || status === 'skipped') this.showSuccess(report, '');
      return;
    }
    if (!hadItems || status === 'unreachable') {
      this.head(task);
      this.screen.line(`fatal: ${hostLabel(report)}: ${status.toUpperCase()}! => ${this.json(report)}`, status);
    }
    const stack = report.result.get('exception');
    if (typeof stack === 'string' && this.config.verbosity > 2) this.screen.line(stack, status);
    if (ignored) this.screen.line('...ignoring', 'skipped');
  }

  private showSuccess(report: TaskReport, item: string): void {
    const { status, task } = report;
    const { displayOkHosts, displaySkippedHosts, verbosity, diffContext } = this.config;
    if ((status === 'ok' && !displayOkHosts) || (status === 'skipped' && !displaySkippedHosts)) return;
    this.head(task);
    if (status === 'ok' && /^ansible\.builtin\.(include_tasks|include_role)$/.test(task.action)) return;
    if (status === 'changed') showDiffs(this.screen, report.diffs, diffContext);
    const isShown = verbosity > 0 ? task.name !== 'Gathering Facts' : report.isShown;
    const start = status === 'skipped' ? `skipping: [${report.host}]` : `${status}: ${hostLabel(report)}`;
    this.screen.line(`${start}${item}${isShown ? ` => ${this.json(report)}` : ''}`, status);
  }

  private json(report: TaskReport): string {
    if (showsYaml(this.config)) return resultAsYaml(shownResult(report));
    const isIndented = this.config.verbosity > 2 || report.isShown;
    return resultAsJson(shownResult(report, this.config.verbosity), isIndented);
  }
}
