// A plan with whatever its hosts share said once. The text, the Markdown and the HTML page all show this.
import { groupBy } from '../../core/group-by.js';
import type { Effect } from '../../core/public-results.js';
import { sentenceAt, type StepRecord } from '../../cluster/hosts/change.js';
import { listNames } from '../../cluster/spec/spec.js';
import type { PlanEntry, PlannedDiff } from '../../operations/plan/change-log.js';
import { oneLine } from '../style.js';

export interface ShownStep {
  readonly text: string;
  readonly weight: 'removes' | 'interrupts' | 'plain';
}

export interface ShownDiff {
  readonly heading: string;
  /** Each begins with its mark: `+`, `-`, `@` or a blank. */
  readonly lines: readonly string[];
}

export interface ShownTask {
  readonly name: string;
  readonly steps: readonly ShownStep[];
  readonly diffs: readonly ShownDiff[];
}

export interface SummaryRow {
  readonly kind: Effect['kind'];
  readonly label: string;
  readonly items: readonly string[];
}

const LABELS: Readonly<Record<Effect['kind'], string>> = {
  removal: 'Removes',
  version: 'Versions',
  drain: 'Drains',
  restart: 'Restarts',
  interruption: 'Interrupts',
  certificate: 'Certificates',
};
const MOST_ITEMS = 20;

export const HARMLESS = "tsprov's own steps remove, drain and restart nothing in the cluster.";

export function isHarmless(summary: readonly Effect[]): boolean {
  return summary.every(({ kind }) => kind === 'version' || kind === 'certificate');
}

export function summaryRows(summary: readonly Effect[]): SummaryRow[] {
  return Array.from(
    groupBy(summary, ({ kind }) => kind),
    ([kind, effects]) => {
      const items = effects.map(({ what, hosts }) =>
        oneLine(hosts.length > 0 ? `${what} on ${listNames(hosts)}` : what),
      );
      const more = items.length > MOST_ITEMS ? [`and ${items.length - MOST_ITEMS} more`] : [];
      return { kind, label: LABELS[kind], items: [...items.slice(0, MOST_ITEMS), ...more] };
    },
  );
}

function weightOf({ effect, interrupts }: StepRecord): ShownStep['weight'] {
  if (effect?.kind === 'removal') return 'removes';
  return interrupts ? 'interrupts' : 'plain';
}

function shownSteps(steps: readonly StepRecord[]): ShownStep[] {
  const groups = groupBy(steps, (step) =>
    step.place ? JSON.stringify([step.place.action, step.place.reason, weightOf(step)]) : step,
  );
  return Array.from(groups.values(), (alike) => {
    const { place, sentence } = alike[0]!;
    const text = place ? sentenceAt({ ...place, host: listNames(alike.map((step) => step.place!.host)) }) : sentence;
    return { text: oneLine(text), weight: weightOf(alike[0]!) };
  });
}

/** Each line that differs from the model's at its place, if those are few. Only added lines may differ. */
function departures(model: readonly string[], lines: readonly string[]): string[] | undefined {
  const own = lines.filter((line, index) => line !== model[index]);
  const areMarksAlike = lines.length === model.length && lines.every((line, index) => line[0] === model[index]![0]);
  return areMarksAlike && own.length * 2 < lines.length && own.every((line) => line[0] === '+') ? own : undefined;
}

/** A loop may edit one file several times. */
function joinedByHost(diffs: readonly PlannedDiff[]): PlannedDiff[] {
  return Array.from(groupBy(diffs, (diff) => diff.file?.host ?? diff).values(), (edits) => ({
    ...edits[0]!,
    patch: edits.flatMap(({ patch }) => patch || []).join('\n'),
  }));
}

function shownDiffs(diffs: readonly PlannedDiff[]): ShownDiff[] {
  return [...groupBy(diffs, ({ name, file }) => file?.path ?? name)].flatMap(([path, ofPath]) => {
    let model: { hosts: string; lines: string[] } | undefined;
    return Array.from(
      groupBy(joinedByHost(ofPath), ({ patch }) => patch),
      ([patch, alike]) => {
        const hosts = listNames(alike.flatMap(({ file }) => file?.host ?? []));
        const heading = oneLine(hosts ? `${path} on ${hosts}` : path);
        const lines = patch ? patch.split('\n').map(oneLine) : [' only a secret changes'];
        const own = model && hosts && departures(model.lines, lines);
        if (own) return { heading: `${heading}: as on ${oneLine(model!.hosts)}, but with`, lines: own };
        model = { hosts, lines };
        return { heading, lines };
      },
    );
  });
}

export function outline(entries: readonly PlanEntry[]): ShownTask[] {
  return Array.from(groupBy(entries, ({ taskId }) => taskId).values(), (ofTask) => ({
    name: ofTask[0]!.task,
    steps: shownSteps(ofTask.flatMap(({ steps }) => steps)),
    diffs: shownDiffs(ofTask.flatMap(({ diffs }) => diffs)),
  }));
}
