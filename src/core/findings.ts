import type { Code } from './codes/index.js';

/** An error stops the cluster from working or makes a step unsafe; everything else is a warning. */
export type Severity = 'error' | 'warning';

/** The part of a cluster that a finding is about. For a certificate, it is the one whose CA signs it. */
export type Subject =
  | 'etcd'
  | 'kubernetes'
  | 'containerd'
  | 'kubelet'
  | 'kube-apiserver'
  /** The requests to an API server that runs, but is held up. */
  | 'api-requests'
  | 'kube-controller-manager'
  | 'kube-scheduler'
  | 'api-proxy'
  | 'kube-proxy'
  | 'pod-network'
  | 'dns'
  | 'other';

/** These can be about several parts, and what they explain depends on which. */
type SharedCode =
  | 'unit-failed'
  | 'component-down'
  | 'image-unavailable'
  | 'port-in-use'
  | 'partial-bootstrap'
  | 'ca-mismatch'
  | 'pki-files-missing'
  | 'cert-expired'
  | 'cert-san-missing';

/** The codes that need no subject. */
export type PlainCode = Exclude<Code, SharedCode>;

/** One named problem. This is also its JSON form, so fields are never renamed. */
export interface Finding<Codes extends string = Code> {
  readonly code: Codes;
  /** Null where the code says it all. */
  readonly subject: Subject | null;
  readonly severity: Severity;
  /** The hosts at fault, not those that merely suffer from it. */
  readonly hosts: readonly string[];
  readonly message: string;
  readonly evidence: readonly string[];
  readonly fix: string;
  /** `file:line` of the setting to change. */
  readonly source: string | null;
  /** Where the inventory alone shows that one variable's value cannot be used: that variable. */
  readonly variable?: string | undefined;
  /** The code of the finding that this one follows from. */
  readonly causedBy: Codes | null;
}

export type FindingFields = Pick<Finding, 'message' | 'fix'> &
  Partial<Omit<Finding, 'code'>> &
  ({ readonly code: PlainCode } | { readonly code: Code; readonly subject: Subject });

export function finding(fields: FindingFields): Finding {
  return {
    code: fields.code,
    subject: fields.subject ?? null,
    severity: fields.severity ?? 'error',
    hosts: fields.hosts ?? [],
    message: fields.message,
    evidence: fields.evidence ?? [],
    fix: fields.fix,
    source: fields.source ?? null,
    ...(fields.variable && { variable: fields.variable }),
    causedBy: fields.causedBy ?? null,
  };
}

export function hasErrors(findings: readonly Finding[]): boolean {
  return findings.some(({ severity }) => severity === 'error');
}
