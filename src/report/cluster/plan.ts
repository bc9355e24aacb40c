import type { Effect } from '../../core/public-results.js';
import type { Plan, PlanOutcome } from '../../operations/plan.js';
import { count, table, type Paint, type Tone } from '../style.js';
import { HARMLESS, isHarmless, outline, summaryRows, type ShownStep } from './plan-outline.js';

const LINE_TONES: Readonly<Record<string, Tone>> = { '+': 'green', '-': 'red', '@': 'cyan' };
const STEP_TONES: Readonly<Record<ShownStep['weight'], Tone>> = {
  removes: 'red',
  interrupts: 'yellow',
  plain: 'green',
};

export function planVerdict({ ok, changed }: PlanOutcome, paint: Paint): string {
  if (!ok) return `${paint('red', 'The plan is incomplete')}; nothing was changed.`;
  if (changed === 0) return `${paint('green', 'No changes')}: the hosts are as the inventory describes.`;
  return `apply would make ${count(changed, 'change')}.`;
}

/** A plan that has stopped cannot say what `apply` would leave undone. */
export function reassurance({ ok, changed, summary }: PlanOutcome): string[] {
  return ok && changed > 0 && isHarmless(summary) ? [HARMLESS] : [];
}

function summaryLines(summary: readonly Effect[], paint: Paint): string[] {
  const rows = summaryRows(summary).flatMap(({ kind, label, items }) =>
    items.map((item, index) => ({ kind, cells: [index === 0 ? label : '', item] })),
  );
  return table(rows.map(({ cells }) => cells)).map((line, index) =>
    rows[index]!.kind === 'removal' ? paint('red', line) : line,
  );
}

export function formatPlan({ outcome, entries }: Plan, paint: Paint): string[] {
  if (entries.length === 0) return [];
  const heading = outcome.ok ? `Summary of ${count(outcome.changed, 'change')}` : 'Summary, as far as the plan came';
  const lead = [...summaryLines(outcome.summary, paint), ...reassurance(outcome)];
  return [
    ...(lead.length > 0 ? [paint('bold', heading), ...lead.map((line) => `  ${line}`), ''] : []),
    ...outline(entries).flatMap(({ steps, diffs }) => [
      ...steps.map(({ text, weight }) => `${paint(STEP_TONES[weight], weight === 'removes' ? '-' : '*')} ${text}`),
      ...diffs.flatMap(({ heading: name, lines }) =>
        [paint('bold', name), ...lines.map((line) => paint(LINE_TONES[line.charAt(0)] ?? 'dim', line))].map(
          (line) => `    ${line}`,
        ),
      ),
    ]),
  ];
}
