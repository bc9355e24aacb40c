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
function grouped(changes: readonly PlannedChange[]): PlannedChange[][] {
  const groups = new Map<string, PlannedChange[]>();
  for (const change of changes) {
    const key = JSON.stringify([change.task, stepsOn(change, ''), change.diffs]);
    groups.set(key, [...(groups.get(key) ?? []), change]);
  }
  return [...groups.values()];
}

function stepsOn(
  { host, steps, interruptions }: PlannedChange,
  hosts: string,
): { text: string; interrupts: boolean }[] {
  return steps.map((step) => ({
    text: host !== null && step.endsWith(` on ${host}`) ? step.slice(0, -host.length) + hosts : step,
    interrupts: interruptions.some(({ sentence }) => sentence === step),
  }));
}

export function formatPlan(changes: readonly PlannedChange[], paint: Paint): string[] {
  return grouped(changes).flatMap((group) => [
    ...stepsOn(group[0]!, listNames(group.map(({ host }) => host ?? ''))).map(
      ({ text, interrupts }) => `${paint(interrupts ? 'yellow' : 'green', '*')} ${oneLine(text)}`,
    ),
    ...group[0]!.diffs.flatMap((diff) => diffLines(diff, paint)),
  ]);
}
