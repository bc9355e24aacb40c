// Restored data takes writes before its restore has ended. The mark lets a second run go on without discarding them.
import { sh, type Command } from '../../../transport/command.js';
import type { Cluster, ClusterHost, WritableCluster } from '../../hosts/cluster.js';
import { readMemberData } from '../../hosts/member-data.js';
import { readFiles } from '../../hosts/read.js';
import { allFinished } from '../../hosts/wait.js';
import { mustRun } from '../../hosts/write.js';
import { majorityOf } from '../../spec/majority.js';
import type { SnapshotFile } from './snapshot-file.js';

/** In the member's folder, so that it comes and goes with the data. */
const MARK = 'member/tsprov-restore';

const markPath = ({ settings }: ClusterHost): string => `${settings.etcd_data_dir}/${MARK}`;

async function readMark(host: ClusterHost): Promise<string | undefined> {
  return (await readFiles(host.remote, [markPath(host)])).get(markPath(host));
}

export function markCommand(dataDir: string, { sha256 }: SnapshotFile): Command {
  return sh`echo ${sha256} > ${dataDir}/${MARK}`;
}

/** Whether a majority has its data from one restore of this snapshot, and no member has data from elsewhere. */
export async function isRestoreUnfinished({ etcdHosts }: Cluster, { sha256 }: SnapshotFile): Promise<boolean> {
  const [marks, data] = await Promise.all([
    Promise.all(etcdHosts.map(readMark)),
    Promise.all(etcdHosts.map(readMemberData)),
  ]);
  const restored = marks.filter((mark) => mark?.trim() === sha256);
  const clusterIds = data.flatMap((each) => (typeof each === 'object' ? [each.clusterId] : (each ?? [])));
  return restored.length >= majorityOf(etcdHosts.length) && new Set(clusterIds).size === 1;
}

/** Once the cluster is whole, a restore of the same snapshot goes back to it again. */
export async function clearRestoreMarks({ etcdHosts }: WritableCluster): Promise<void> {
  await allFinished(
    etcdHosts.map(async (host) => {
      if (!host.isHeld && (await readMark(host)) !== undefined)
        await mustRun(host, 'note that the restore has ended', sh`rm -f ${markPath(host)}`);
    }),
  );
}
