import type { FileDiff } from '../../core/public-events.js';
import { listNames } from '../../cluster/spec/spec.js';
import type { PlannedChange } from '../../operations/plan/change-log.js';
import { oneLine, type Paint, type Tone } from '../style.js';

const LINE_TONES: Readonly<Record<string, Tone>> = { '+': 'green', '-': 'red', '@': 'cyan' };

function diffLines({ name, patch }: FileDiff, paint: Paint): string[] {
  const lines = patch ? patch.split('\n') : [' only a secret changes'];
  return [
    paint('bold', oneLine(name)),
    ...lines.map((line) => paint(LINE_TONES[line.charAt(0)] ?? 'dim', oneLine(line))),
  ].map((line) => `    ${line}`);
}

/** Hosts on which a task would do the very same are shown once. */
function merged(changes: readonly PlannedChange[]): Pick<PlannedChange, 'steps' | 'diffs'>[] {
  const groups = new Map<string, PlannedChange[]>();
  for (const change of changes) {
    const key = JSON.stringify([change.task, stepsOn(change, ''), change.diffs]);
    groups.set(key, [...(groups.get(key) ?? []), change]);
  }
  return Array.from(groups.values(), (group) => ({
    steps: stepsOn(group[0]!, listNames(group.map(({ host }) => host ?? ''))),
    diffs: group[0]!.diffs,
  }));
}

function stepsOn({ host, steps }: PlannedChange, hosts: string): readonly string[] {
  // A restart keeps a line of its own for each host.
  const isShared = (step: string): boolean => host !== null && step.endsWith(` on ${host}`);
  return steps.map((step) => (isShared(step) ? step.slice(0, -host!.length) + hosts : step));
}

export function formatPlan(changes: readonly PlannedChange[], paint: Paint): string[] {
  const stepLine = (step: string): string =>
    `${paint(step.startsWith('restart') ? 'yellow' : 'green', '*')} ${oneLine(step)}`;
  return merged(changes).flatMap(({ steps, diffs }) => [
    ...steps.map(stepLine),
    ...diffs.flatMap((diff) => diffLines(diff, paint)),
  ]);
}
