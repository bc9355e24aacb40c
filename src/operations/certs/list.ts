import type { CertificateStatus } from '../../core/public-results.js';
import { readInstallations } from '../../cluster/checks/installed.js';
import { observePki } from '../../cluster/checks/pki/observe.js';
import { pkiFindings } from '../../cluster/checks/pki/rules.js';
import { withRunningCluster } from '../diagnose.js';
import type { Outcome } from '../open-cluster.js';
import type { RunOptions } from '../open-run.js';
import { survey } from '../reach.js';
import { certificatesOf } from '../summary.js';

export interface CertificatesOutcome extends Outcome {
  readonly certificates: readonly CertificateStatus[];
}

/** Every certificate on the hosts that answer, and what is wrong with them. */
export function listCertificates(options: RunOptions): Promise<CertificatesOutcome> {
  return withRunningCluster(options, { certificates: [] as CertificateStatus[] }, async (open, details) => {
    const { cluster, absent, findings } = await survey(open);
    const pki = await observePki(cluster, await readInstallations(cluster));
    details.certificates = certificatesOf(pki);
    open.require([...findings, ...pkiFindings(pki, absent.length === 0)]);
  });
}
