import type { FileDiff } from '../../core/public-events.js';
import { interrupting, type Interruption } from '../../cluster/hosts/change.js';
import type { Forecast } from '../../cluster/hosts/forecast.js';
import type { RunEvent, TaskReport } from '../../engine/events.js';
import type { Diff } from '../../engine/module.js';
import { pyStr } from '../../values/text.js';
import { isDict, type Dict } from '../../values/value.js';
import { redact } from '../redact.js';
import { plannedDiffs } from './diffs.js';

/** What one task would change. This is also its JSON form. */
export interface PlannedChange {
  readonly task: string;
  /** Null for a task that is about the whole cluster; its steps name the hosts. */
  readonly host: string | null;
  /** One sentence each. */
  readonly steps: readonly string[];
  /** Those of the steps that stop or replace something that serves. */
  readonly interruptions: readonly Interruption[];
  readonly diffs: readonly FileDiff[];
}

const FILE_WRITERS = ['ansible.builtin.copy', 'ansible.builtin.template'];
/** Marks a task of a role that replaces or removes a static pod. */
const RESTARTS_PODS = 'restarts_pods';

/** Collects what the tasks of a run in check mode would change, and tells the forecast of their files. */
export class ChangeLog {
  private readonly plays: string[] = [];
  private readonly reports: TaskReport[] = [];
  private readonly items: TaskReport[] = [];

  constructor(private readonly forecast: Forecast) {}

  record(event: RunEvent): void {
    if (event.type === 'play-start') this.plays.push(event.play);
    if (event.type === 'item-result' && event.status === 'changed') this.items.push(event);
    if (event.type !== 'task-result' || !wouldChange(event)) return;
    this.reports.push(event);
    if (rewritesFile(event)) {
      this.forecast.note({ host: event.host, path: pyStr(event.result.get('dest')!), content: event.diffs[0]?.after });
    }
  }

  /** Play by play, although plays overlap as they run. `nodes` are the hosts that have a kubelet already. */
  changes(secrets: readonly string[], nodes: readonly string[]): PlannedChange[] {
    const playOf = ({ task }: TaskReport): number => this.plays.indexOf(task.play);
    const diffsOf = ({ task, host, diffs }: TaskReport): Diff[] => [
      ...diffs,
      ...this.items.filter((item) => item.task.id === task.id && item.host === host).flatMap((item) => item.diffs),
    ];
    return this.reports
      .toSorted(
        (left, right) =>
          playOf(left) - playOf(right) ||
          left.task.id - right.task.id ||
          left.host.localeCompare(right.host, 'en', { numeric: true }),
      )
      .map((report) => ({
        task: redact(report.task.name, secrets),
        host: report.result.get('is_cluster_wide') ? null : report.host,
        steps: stepsOf(report).map((step) => redact(step, secrets)),
        interruptions: interruptionsOf(report, nodes).map((step) => ({
          ...step,
          sentence: redact(step.sentence, secrets),
        })),
        diffs: plannedDiffs(diffsOf(report), secrets),
      }));
  }
}

function wouldChange({ status, result }: TaskReport): boolean {
  // Check mode skips a command that would have run. A false condition or an empty loop does not get as far as naming it.
  return status === 'changed' || (status === 'skipped' && result.has('cmd'));
}

/** These modules describe the file that they found only when they leave its content alone. */
function rewritesFile({ task, result }: TaskReport): boolean {
  return FILE_WRITERS.includes(task.action) && result.has('dest') && !result.has('path');
}

function stepsOf({ task, host, result }: TaskReport): string[] {
  const steps = result.get('steps');
  if (Array.isArray(steps)) return steps.map(pyStr);
  const items = result.get('results');
  const changed = Array.isArray(items) ? items.filter(isDict).filter((item) => item.get('changed')) : [result];
  const subjects = changed.flatMap((each) => subjectOf(each, task.action) ?? []);
  const sentence = task.name.charAt(0).toLowerCase() + task.name.slice(1);
  return [`${sentence}${subjects.length > 0 ? ` (${subjects.join(', ')})` : ''} on ${host}`];
}

function interruptionsOf(report: TaskReport, nodes: readonly string[]): Interruption[] {
  const declared = report.result.get('interruptions');
  if (Array.isArray(declared))
    return declared
      .filter(isDict)
      .map((step) => interrupting(step.get('interrupts') as Interruption['interrupts'], pyStr(step.get('sentence')!)));
  const restarts = report.task.tags.includes(RESTARTS_PODS) && nodes.includes(report.host);
  return restarts ? stepsOf(report).map((sentence) => interrupting('pods', sentence)) : [];
}

function subjectOf(result: Dict, action: string): string | undefined {
  const fields = action === 'ansible.builtin.debug' ? ['msg'] : ['dest', 'path', 'name'];
  return fields.map((field) => result.get(field)).find((value) => typeof value === 'string');
}
