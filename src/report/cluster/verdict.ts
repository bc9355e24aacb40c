import type { Finding } from '../../core/findings.js';
import type { ChangingOutcome } from '../../operations/changing.js';
import { count, oneLine, seconds, type Paint } from '../style.js';

/** One line that counts root causes, since those are what there is to mend. */
export function formatVerdict(findings: readonly Finding[], paint: Paint): string {
  const errors = findings.filter(({ severity }) => severity === 'error');
  const roots = errors.filter(({ causedBy }) => causedBy === null);
  const warnings = errors.length < findings.length ? `; ${count(findings.length - errors.length, 'warning')}` : '';
  if (errors.length === 0) return `${paint('green', 'No errors found')}${warnings}.`;
  const consequences =
    roots.length < errors.length ? ` with ${count(errors.length - roots.length, 'consequence')}` : '';
  return `${paint('red', count(roots.length, 'problem'))}${consequences}${warnings}.`;
}

/** The progress above has them all. */
const MOST_STEPS = 10;

function listed(label: string, sentences: readonly string[]): string[] {
  const more = sentences.length - MOST_STEPS;
  const shown = [...(more > 0 ? [`(${more} more)`] : []), ...sentences.slice(-MOST_STEPS)];
  return shown.map((sentence) => `  ${label.padEnd(10)} ${oneLine(sentence)}`);
}

/** The last lines of a command that changes hosts. */
export function formatEnding(
  { ok, changed, aftermath }: Pick<ChangingOutcome, 'ok' | 'changed' | 'aftermath'>,
  paint: Paint,
  elapsedMs: number,
): string {
  const changes = changed > 0 ? count(changed, 'change') : aftermath ? 'a change was under way' : 'nothing changed';
  const { done = [], unfinished = [], down = [] } = aftermath ?? {};
  return [
    `${ok ? `${paint('green', 'Done')} in` : `${paint('red', 'Stopped')} after`} ${seconds(elapsedMs)}; ${changes}.`,
    ...listed('done', done),
    ...listed('unfinished', unfinished),
    ...listed('now', down),
  ].join('\n');
}
