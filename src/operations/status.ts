import type { ClusterSummary, KeptSnapshot, WantedReboot } from '../core/public-results.js';
import { chain } from '../cluster/checks/chain.js';
import { waive } from '../cluster/checks/check.js';
import { eachHost } from '../cluster/checks/live.js';
import { readKeptSnapshots } from '../cluster/components/etcd/kept-snapshots.js';
import { readBootState } from '../cluster/hosts/reboot.js';
import { diagnose, withRunningCluster } from './diagnose.js';
import type { Outcome } from './open-cluster.js';
import type { RunOptions } from './open-run.js';
import { summarize } from './summary.js';

export interface StatusOutcome extends Outcome, ClusterSummary {}

export const EMPTY_SUMMARY: ClusterSummary = {
  members: [],
  nodes: [],
  certificates: [],
  versions: [],
  snapshots: [],
  reboots: [],
};

/** Members, nodes and certificates as they are now, with what is wrong with them. */
export function status(options: RunOptions): Promise<StatusOutcome> {
  return withRunningCluster(options, { ...EMPTY_SUMMARY }, async (open, details) => {
    const newest = new Map<string, KeptSnapshot[]>();
    const ofSnapshots = eachHost('snapshots', async (host) => {
      if (host.isEtcd) newest.set(host.name, (await readKeptSnapshots(host)).slice(0, 1));
      return [];
    });
    const wanted = new Map<string, WantedReboot>();
    const ofReboots = eachHost('reboots', async ({ name, remote }) => {
      const { rebootReason: reason } = await readBootState(remote);
      if (reason) wanted.set(name, { host: name, reason });
      return [];
    });
    const diagnosis = await diagnose(open, [ofSnapshots, ofReboots]);
    const { hosts } = diagnosis.cluster;
    Object.assign(details, summarize(diagnosis), {
      snapshots: hosts.flatMap(({ name }) => newest.get(name) ?? []),
      reboots: hosts.flatMap(({ name }) => wanted.get(name) ?? []),
    });
    open.require(chain(waive(diagnosis.findings, open.spec.settings.tsprov_waive), open.spec));
  });
}
