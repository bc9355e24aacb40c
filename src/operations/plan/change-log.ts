import type { FileDiff } from '../../core/public-events.js';
import { interrupting, onHost, withEffect, type Interruption, type StepRecord } from '../../cluster/hosts/change.js';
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

export interface PlannedDiff extends FileDiff {
  /** Undefined for an object of the cluster. */
  readonly file?: Diff['file'];
}

/** A change with its steps as data. */
export interface PlanEntry extends Pick<PlannedChange, 'task' | 'host'> {
  readonly taskId: number;
  readonly steps: readonly StepRecord[];
  readonly diffs: readonly PlannedDiff[];
}

export function changeOf({ task, host, steps, diffs }: PlanEntry): PlannedChange {
  const interruptions = steps.flatMap(({ sentence, interrupts }) =>
    interrupts ? interrupting(interrupts, sentence) : [],
  );
  const patches = diffs.map(({ name, patch }) => ({ name, patch }));
  return { task, host, steps: steps.map(({ sentence }) => sentence), interruptions, diffs: patches };
}

const FILE_WRITERS = ['ansible.builtin.copy', 'ansible.builtin.template'];
/** Marks a task of a role that replaces or removes a static pod. */
const RESTARTS_PODS = 'restarts_pods';
/** Marks a task of a role whose command removes something. */
const REMOVES = 'removes';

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
      .map((report) => {
        const host = report.result.get('is_cluster_wide') ? null : report.host;
        return {
          task: redact(report.task.name, secrets),
          taskId: report.task.id,
          host,
          steps: redacted(declaredSteps(report) ?? taskSteps(report, nodes), secrets),
          diffs: diffsOf(report).flatMap((diff) => placedDiffs(diff, host, secrets)),
        };
      });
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

function placedDiffs(diff: Diff, host: string | null, secrets: readonly string[]): PlannedDiff[] {
  return plannedDiffs([diff], secrets).map((planned) => {
    const file = diff.file ?? (host === null ? undefined : { host, path: planned.name });
    return { ...planned, file: file && { host: redact(file.host, secrets), path: redact(file.path, secrets) } };
  });
}

function redacted(steps: readonly StepRecord[], secrets: readonly string[]): StepRecord[] {
  const safe = (text: string): string => redact(text, secrets);
  return steps.map(({ sentence, place, interrupts, effect }) => ({
    sentence: safe(sentence),
    place: place && { action: safe(place.action), host: safe(place.host), reason: place.reason && safe(place.reason) },
    interrupts,
    effect: effect && { kind: effect.kind, what: safe(effect.what), hosts: effect.hosts.map(safe) },
  }));
}

/** A cluster module's result holds its steps as JSON. */
function declaredSteps({ task, result }: TaskReport): StepRecord[] | undefined {
  const records = result.get('step_records');
  return task.action.startsWith('tsprov.cluster.') && typeof records === 'string'
    ? (JSON.parse(records) as StepRecord[])
    : undefined;
}

function taskSteps({ task, host, result }: TaskReport, nodes: readonly string[]): StepRecord[] {
  const items = result.get('results');
  const changed = Array.isArray(items) ? items.filter(isDict).filter((item) => item.get('changed')) : [result];
  const subjectsOf = (some: readonly Dict[]): string =>
    some.flatMap((each) => subjectOf(each, task.action) ?? []).join(', ');
  const name = task.name.charAt(0).toLowerCase() + task.name.slice(1);
  const interrupts = task.tags.includes(RESTARTS_PODS) && nodes.includes(host) ? 'pods' : undefined;
  const step = (action: string): StepRecord => ({ ...onHost(action, host), interrupts });
  const gone = changed.filter((each) => each.get('state') === 'absent' && subjectOf(each, task.action));
  const removals =
    gone.length > 0 ? [withEffect(step(`remove ${subjectsOf(gone)}`), 'removal', subjectsOf(gone), host)] : [];
  if (gone.length > 0 && gone.length === changed.length) return removals;
  const subjects = subjectsOf(changed.filter((each) => !gone.includes(each)));
  const action = subjects ? `${name} (${subjects})` : name;
  return [task.tags.includes(REMOVES) ? withEffect(step(action), 'removal', action, host) : step(action), ...removals];
}

function subjectOf(result: Dict, action: string): string | undefined {
  const fields = action === 'ansible.builtin.debug' ? ['msg'] : ['dest', 'path', 'name'];
  return fields.map((field) => result.get(field)).find((value) => typeof value === 'string');
}
