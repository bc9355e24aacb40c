import { FindingsError } from '../core/errors.js';
import { withChanges, type ChangingCluster, type ChangingOutcome } from './changing.js';
import { cleanHosts, foreignHosts, lossesOf, readFootprint } from './clean-hosts.js';
import { requireConsent } from './consent.js';
import type { RunOptions } from './open-run.js';
import { logIn } from './reach.js';

/** Removes what tsprov has installed from every host, with all the cluster's data, and nothing else. */
export function reset(options: RunOptions): Promise<ChangingOutcome> {
  const work = async (open: ChangingCluster): Promise<void> => {
    const { present, absent, findings } = await logIn(open, 'reset');
    if (absent.length > 0) throw new FindingsError(findings);
    const footprints = await Promise.all(present.map(readFootprint));
    open.require(foreignHosts(footprints));
    await requireConsent(options, footprints.flatMap(lossesOf));
    await cleanHosts(open, footprints);
  };
  return withChanges(options, {}, work, ['variable-unsupported']);
}
