import { FindingsError } from '../../core/errors.js';
import { finding } from '../../core/findings.js';
import { converge, withChanges, type ChangingOutcome } from '../changing.js';
import type { RunOptions } from '../open-run.js';
import { preflight } from '../preflight.js';
import { reachHosts } from '../reach.js';

/** An `apply` in which every leaf is issued anew, also one that has expired. */
export function renewCertificates(options: RunOptions): Promise<ChangingOutcome> {
  return withChanges(options, {}, async (open) => {
    const reached = await reachHosts(open, 'certs renew');
    const { cluster, absent } = reached;
    if (absent.length === 0 && !cluster.etcdHosts.some(({ survey }) => survey.installed.etcd)) {
      const message = 'the hosts have no cluster, and so no certificates to renew';
      throw new FindingsError([finding({ code: 'pki-files-missing', subject: 'other', message, fix: 'Run apply.' })]);
    }
    await converge(open, await preflight(open, { ...reached, cluster: { ...cluster, renews: true } }));
  });
}
