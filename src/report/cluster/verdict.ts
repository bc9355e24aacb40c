import type { Finding } from '../../core/findings.js';
import type { Paint } from './style.js';

function count(number: number, noun: string): string {
  return `${number} ${noun}${number === 1 ? '' : 's'}`;
}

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
