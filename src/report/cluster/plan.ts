import type { FileDiff } from '../../core/public-events.js';
import { listNames } from '../../cluster/spec/spec.js';
import type { PlanEntry } from '../../operations/plan/change-log.js';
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
function grouped(changes: readonly PlanEntry[]): PlanEntry[][] {
  const groups = new Map<string, PlanEntry[]>();
  for (const change of changes) {
    const key = JSON.stringify([change.task, stepsOn(change, ''), change.diffs]);
    groups.set(key, [...(groups.get(key) ?? []), change]);
  }
  return [...groups.values()];
}

function stepsOn({ steps }: PlanEntry, hosts: string): { text: string; interrupts: boolean }[] {
  return steps.map(({ sentence, action, interrupts }) => ({
    text: action === undefined ? sentence : `${action} on ${hosts}`,
    interrupts: interrupts !== undefined,
  }));
}

export function formatPlan(changes: readonly PlanEntry[], paint: Paint): string[] {
  return grouped(changes).flatMap((group) => [
    ...stepsOn(group[0]!, listNames(group.map(({ host }) => host ?? ''))).map(
      ({ text, interrupts }) => `${paint(interrupts ? 'yellow' : 'green', '*')} ${oneLine(text)}`,
    ),
    ...group[0]!.diffs.flatMap((diff) => diffLines(diff, paint)),
  ]);
}
