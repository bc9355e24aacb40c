import { FindingsError } from '../core/errors.js';
import { outsiderFindings, readRoster } from '../cluster/components/etcd/outsiders.js';
import { surveyCluster } from '../cluster/connect.js';
import { withChanges, type ChangingCluster, type ChangingOutcome } from './changing.js';
import { cleanHosts, lossesOf, notAdopted, readFootprint } from './clean-hosts.js';
import { requireConsent } from './consent.js';
import type { RunOptions } from './open-run.js';
import { logIn, proveIdentity } from './reach.js';

/** Removes what tsprov has installed from every host, with all the cluster's data, and nothing else. */
export function reset(options: RunOptions): Promise<ChangingOutcome> {
  const work = async (open: ChangingCluster): Promise<void> => {
    const { present, absent, findings } = await logIn(open, 'reset');
    if (absent.length > 0) throw new FindingsError(findings);
    const footprints = await Promise.all(present.map(readFootprint));
    open.require(notAdopted(footprints));
    await proveOneWholeCluster(open);
    await requireConsent(options, footprints.flatMap(lossesOf));
    await cleanHosts(open, footprints);
  };
  return withChanges(options, {}, work, ['variable-unsupported']);
}

/** Hosts that are half cleaned, or whose addresses cannot be planned, can still be reset. */
async function proveOneWholeCluster(open: ChangingCluster): Promise<void> {
  const { cluster, unplanned, findings } = await surveyCluster(open.spec, (name) => open.run.hostAsRoot(name), open);
  if (cluster.hosts.length + unplanned.length < open.spec.hosts.length) throw new FindingsError(findings);
  await proveIdentity(open, { cluster, unplanned }, { data: 'discard' });
  if (unplanned.some(({ isEtcd }) => isEtcd)) return;
  // A host that no longer serves in its cluster can be cleaned alone.
  const { peers, isCurrent } = await readRoster(cluster);
  if (isCurrent) open.require(await outsiderFindings(cluster, peers, 'delete members of an etcd that is in use'));
}
