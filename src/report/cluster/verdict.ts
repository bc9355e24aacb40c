import type { Finding } from '../../core/findings.js';
import { count, seconds, type Paint } from '../style.js';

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

/** The last line of a command that changes hosts. */
export function formatEnding(
  { ok, changed }: { ok: boolean; changed: number },
  paint: Paint,
  elapsedMs: number,
): string {
  const changes = changed === 0 ? 'nothing changed' : count(changed, 'change');
  return `${ok ? `${paint('green', 'Done')} in` : `${paint('red', 'Stopped')} after`} ${seconds(elapsedMs)}; ${changes}.`;
}
