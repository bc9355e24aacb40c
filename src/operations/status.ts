import type { ClusterSummary, KeptSnapshot } from '../core/public-results.js';
import { chain } from '../cluster/checks/chain.js';
import { waive } from '../cluster/checks/check.js';
import { eachHost } from '../cluster/checks/live.js';
import { readKeptSnapshots } from '../cluster/components/etcd/kept-snapshots.js';
import { diagnose, withRunningCluster } from './diagnose.js';
import type { Outcome } from './open-cluster.js';
import type { RunOptions } from './open-run.js';
import { summarize } from './summary.js';

export interface StatusOutcome extends Outcome, ClusterSummary {}

/** Members, nodes and certificates as they are now, with what is wrong with them. */
export function status(options: RunOptions): Promise<StatusOutcome> {
  const nothing: ClusterSummary = { members: [], nodes: [], certificates: [], versions: [], snapshots: [] };
  return withRunningCluster(options, nothing, async (open, details) => {
    const newest = new Map<string, KeptSnapshot[]>();
    const ofSnapshots = eachHost('snapshots', async (host) => {
      if (host.isEtcd) newest.set(host.name, (await readKeptSnapshots(host)).slice(0, 1));
      return [];
    });
    const diagnosis = await diagnose(open, [ofSnapshots]);
    const snapshots = diagnosis.cluster.hosts.flatMap(({ name }) => newest.get(name) ?? []);
    Object.assign(details, summarize(diagnosis), { snapshots });
    open.require(chain(waive(diagnosis.findings, open.spec.settings.tsprov_waive)));
  });
}
