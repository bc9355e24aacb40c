import { chain } from '../cluster/checks/chain.js';
import { waive } from '../cluster/checks/check.js';
import { diagnose, withRunningCluster } from './diagnose.js';
import type { Outcome } from './open-cluster.js';
import type { RunOptions } from './open-run.js';
import { summarize, type ClusterSummary } from './summary.js';

export interface StatusOutcome extends Outcome, ClusterSummary {}

/** Members, nodes and certificates as they are now, with what is wrong with them. */
export function status(options: RunOptions): Promise<StatusOutcome> {
  const nothing: ClusterSummary = { members: [], nodes: [], certificates: [], versions: [] };
  return withRunningCluster(options, nothing, async (open, details) => {
    const diagnosis = await diagnose(open, []);
    Object.assign(details, summarize(diagnosis));
    open.require(chain(waive(diagnosis.findings, open.spec.settings.tsprov_waive)));
  });
}
