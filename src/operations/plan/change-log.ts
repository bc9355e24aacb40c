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

export interface PlannedStep {
  readonly sentence: string;
  /** The sentence without its host, so that it can be said of several. */
  readonly action?: string | undefined;
  readonly interrupts?: Interruption['interrupts'] | undefined;
}

/** A change with its steps as data. */
export interface PlanEntry extends Omit<PlannedChange, 'steps' | 'interruptions'> {
  readonly steps: readonly PlannedStep[];
}

export function changeOf({ task, host, steps, diffs }: PlanEntry): PlannedChange {
  const interruptions = steps.flatMap(({ sentence, interrupts }) =>
    interrupts ? interrupting(interrupts, sentence) : [],
  );
  return { task, host, steps: steps.map(({ sentence }) => sentence), interruptions, diffs };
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
  entries(secrets: readonly string[], nodes: readonly string[]): PlanEntry[] {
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
        steps: (declaredSteps(report) ?? [taskStep(report, nodes)]).map((step) => redacted(step, report.host, secrets)),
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

function redacted(
  { sentence, action, interrupts }: PlannedStep,
  host: string,
  secrets: readonly string[],
): PlannedStep {
  const mayNameHost = action !== undefined && redact(host, secrets) === host;
  return { sentence: redact(sentence, secrets), action: mayNameHost ? redact(action, secrets) : undefined, interrupts };
}

/** A cluster module's result has the sentences, and in the same order what each step interrupts. */
function declaredSteps({ host, result }: TaskReport): PlannedStep[] | undefined {
  const [steps, interrupts] = [result.get('steps'), result.get('interrupts')];
  if (!Array.isArray(steps)) return undefined;
  const kinds = Array.isArray(interrupts) ? interrupts : [];
  const place = ` on ${host}`;
  return steps.map(pyStr).map((sentence, index) => ({
    sentence,
    action: !result.get('is_cluster_wide') && sentence.endsWith(place) ? sentence.slice(0, -place.length) : undefined,
    interrupts: (kinds[index] ?? undefined) as PlannedStep['interrupts'],
  }));
}

function taskStep({ task, host, result }: TaskReport, nodes: readonly string[]): PlannedStep {
  const items = result.get('results');
  const changed = Array.isArray(items) ? items.filter(isDict).filter((item) => item.get('changed')) : [result];
  const subjects = changed.flatMap((each) => subjectOf(each, task.action) ?? []);
  const name = task.name.charAt(0).toLowerCase() + task.name.slice(1);
  const action = subjects.length > 0 ? `${name} (${subjects.join(', ')})` : name;
  const restartsPods = task.tags.includes(RESTARTS_PODS) && nodes.includes(host);
  return { sentence: `${action} on ${host}`, action, interrupts: restartsPods ? 'pods' : undefined };
}

function subjectOf(result: Dict, action: string): string | undefined {
  const fields = action === 'ansible.builtin.debug' ? ['msg'] : ['dest', 'path', 'name'];
  return fields.map((field) => result.get(field)).find((value) => typeof value === 'string');
}
