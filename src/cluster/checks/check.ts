import type { Code } from '../../core/codes/index.js';
import { findingsOf } from '../../core/errors.js';
import type { Finding } from '../../core/findings.js';

/** A named question about the cluster. It changes nothing that lasts. */
export interface Check<Subject> {
  readonly name: string;
  run(subject: Subject): readonly Finding[] | Promise<readonly Finding[]>;
}

export function withoutRepeats(findings: readonly Finding[]): Finding[] {
  return [
    ...new Map(findings.map((found) => [`${found.code} ${found.hosts.join()} ${found.message}`, found])).values(),
  ];
}

/** Runs them all side by side, so that every problem is reported in one go. */
export async function runChecks<Subject>(checks: readonly Check<Subject>[], subject: Subject): Promise<Finding[]> {
  const results = checks.map(async (check) => check.run(subject));
  return withoutRepeats((await Promise.all(results.map((result) => result.catch(findingsOf)))).flat());
}

/** Past one of these, tsprov would build from a default in the place of what the user wrote. */
export const NEVER_WAIVED: readonly Code[] = ['variable-invalid', 'address-invalid', 'role-group-empty'];

/** Turns the errors that the user has waived into warnings. */
export function waive(findings: readonly Finding[], codes: readonly string[]): Finding[] {
  return findings.map((found) =>
    found.severity === 'error' && codes.includes(found.code) && !NEVER_WAIVED.includes(found.code)
      ? { ...found, severity: 'warning', message: `${found.message} (waived)` }
      : found,
  );
}
