// A plan as a pull request's comment. Whatever an inventory or a host has said stands in code, where it stays text.
import type { Plan } from '../../operations/plan.js';
import { clip, count, oneLine, unpainted } from '../style.js';
import { formatFindings } from './findings.js';
import { outline, summaryRows } from './plan-outline.js';
import { planVerdict, reassurance } from './plan.js';

/** GitHub takes 65,536 characters. The rest is left for fences, and for a line of the job's own. */
const MOST_BYTES = 60_000;
const MOST_FINDING_BYTES = 12_000;
const LONGEST_ITEM = 200;
const LONGEST_LINE = 1000;

function fenceFor(text: string, shortest: number): string {
  return '`'.repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), shortest));
}

function inline(text: string): string {
  const shown = clip(oneLine(text), LONGEST_ITEM);
  const [fence, gap] = [fenceFor(shown, 1), shown.includes('`') ? ' ' : ''];
  return fence + gap + shown + gap + fence;
}

/** As many of the lines as fit. */
function block(language: string, lines: readonly string[], room: number): string[] {
  let left = room;
  const shown = lines
    .map((line) => clip(line, LONGEST_LINE))
    .filter((line) => (left -= Buffer.byteLength(line) + 1) >= 0);
  const fence = fenceFor(shown.join('\n'), 3);
  const cut = lines.length - shown.length;
  const note = cut > 0 ? [`Left out: ${count(cut, 'line')}, which \`tsprov plan\` shows.`, ''] : [];
  return [fence + language, ...shown, fence, '', ...note];
}

function folded(title: string, lines: readonly string[], above: readonly string[]): string[] {
  if (lines.length === 0) return [];
  const room = MOST_BYTES - Buffer.byteLength(above.join('\n'));
  return [`<details><summary>${title}</summary>`, '', ...block('diff', lines, room), '</details>', ''];
}

export function planMarkdown({ outcome, entries, clusterName }: Plan): string {
  const findings = formatFindings(outcome.findings, unpainted).flatMap((text) => text.split('\n'));
  const rows = summaryRows(outcome.summary).flatMap(({ label, items }) => [
    `- **${label}**`,
    ...items.map((item) => `  - ${inline(item)}`),
  ]);
  const lines = [
    `### tsprov plan${clusterName === undefined ? '' : ` for ${inline(clusterName)}`}`,
    '',
    [planVerdict(outcome, unpainted), ...reassurance(outcome)].join(' '),
    '',
    ...(rows.length > 0 ? [...rows, ''] : []),
    ...(findings.length > 0 ? block('text', findings, MOST_FINDING_BYTES) : []),
  ];
  const tasks = outline(entries);
  const marks = { removes: '-', interrupts: '!', plain: '*' };
  const steps = tasks.flatMap((task) => task.steps.map(({ text, weight }) => `${marks[weight]} ${text}`));
  const diffs = tasks.flatMap((task) => task.diffs.flatMap((diff) => [`# ${diff.heading}`, ...diff.lines]));
  lines.push(...folded(count(steps.length, 'step'), steps, lines));
  lines.push(...folded('Diffs', diffs, lines));
  return lines.join('\n');
}
