import { FindingsError } from '../../core/errors.js';
import { defragmentMembers } from '../../cluster/components/etcd/maintenance.js';
import { withHosts } from '../../cluster/spec/spec.js';
import { withChanges, type ChangingOutcome } from '../changing.js';
import { UNBUILDABLE } from '../diagnose.js';
import type { OpenCluster } from '../open-cluster.js';
import type { RunOptions } from '../open-run.js';
import { reachHosts } from '../reach.js';

/** Gives back the free space in each member's database, and clears the alarm of one that was full. */
export function defragmentEtcd(options: RunOptions): Promise<ChangingOutcome> {
  const work = async (open: OpenCluster): Promise<void> => {
    const spec = withHosts(open.spec, open.spec.etcdHosts);
    const { cluster, absent, findings } = await reachHosts({ ...open, spec }, 'etcd defrag');
    if (absent.length > 0) throw new FindingsError(findings);
    await defragmentMembers(cluster);
  };
  return withChanges(options, {}, work, UNBUILDABLE);
}
