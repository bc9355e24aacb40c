/** An error stops the cluster from working or makes a step unsafe; everything else is a warning. */
export type Severity = 'error' | 'warning';

/** One named problem. This is also its JSON form, so fields are never renamed. */
export interface Finding {
  readonly code: string;
  readonly severity: Severity;
  /** The hosts at fault, not those that merely suffer from it. */
  readonly hosts: readonly string[];
  readonly message: string;
  readonly evidence: readonly string[];
  readonly fix: string;
  /** `file:line` of the setting to change. */
  readonly source: string | null;
  /** The code of the finding that this one follows from. */
  readonly causedBy: string | null;
}

export type FindingFields = Pick<Finding, 'code' | 'message' | 'fix'> & Partial<Finding>;

export function finding(fields: FindingFields): Finding {
  return {
    code: fields.code,
    severity: fields.severity ?? 'error',
    hosts: fields.hosts ?? [],
    message: fields.message,
    evidence: fields.evidence ?? [],
    fix: fields.fix,
    source: fields.source ?? null,
    causedBy: fields.causedBy ?? null,
  };
}

export function hasErrors(findings: readonly Finding[]): boolean {
  return findings.some(({ severity }) => severity === 'error');
}
