import { findingsOf } from '../core/errors.js';
import { chain } from '../cluster/checks/chain.js';
import { waive } from '../cluster/checks/check.js';
import { preflightChecks } from '../cluster/checks/preflight.js';
import { diagnose, withRunningCluster } from './diagnose.js';
import type { ClusterOptions, Outcome } from './open-cluster.js';
import { stopsAtEtcd } from './scope.js';
import { writeSupportArchive } from './support/archive.js';

export interface DoctorOptions extends ClusterOptions {
  /** `['etcd']` leaves out what only Kubernetes needs of the hosts. */
  readonly tags?: readonly string[] | undefined;
  /** Where to write a support archive. */
  readonly report?: string | undefined;
}

export interface DoctorOutcome extends Outcome {
  /** The path of the support archive; null if none was written. */
  readonly report: string | null;
}

/** Finds what is wrong with the hosts, the network between them and whatever is installed. It changes nothing. */
export function doctor(options: DoctorOptions): Promise<DoctorOutcome> {
  return withRunningCluster(options, { report: null as string | null }, async (open, details) => {
    const checks = [...preflightChecks, ...open.checks.map((check) => check(open))];
    const diagnosis = await diagnose(open, checks, stopsAtEtcd(options.tags));
    const findings = chain(waive(diagnosis.findings, open.spec.settings.tsprov_waive), open.spec);
    try {
      if (options.report !== undefined)
        details.report = await writeSupportArchive(options.report, open, { ...diagnosis, findings }, options);
    } catch (error) {
      findings.push(...findingsOf(error));
    }
    open.require(findings);
  });
}
