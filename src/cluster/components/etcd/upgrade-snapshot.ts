import { dirname } from 'node:path/posix';
import { sh } from '../../../transport/command.js';
import { NO_CHANGE, onHost, withEffect, type Change } from '../../hosts/change.js';
import { hostNamed, type Cluster, type ClusterHost } from '../../hosts/cluster.js';
import { allFinished } from '../../hosts/wait.js';
import { mustRun } from '../../hosts/write.js';
import { chosen, listNames } from '../../spec/spec.js';
import type { Supplies } from '../../supply/supplies.js';
import { BACKUP_DIR, readKeptSnapshots, surplusFolders, upgradeFolder } from './kept-snapshots.js';
import { observeEtcd } from './observe.js';

export const UPGRADED_PARTS = ['etcd', 'kubernetes'] as const;

async function isDue(cluster: Cluster, supplies: Supplies, part: (typeof UPGRADED_PARTS)[number]): Promise<boolean> {
  if (part === 'etcd') return (await supplies.upgrades('etcd', cluster.etcdHosts)).size > 0;
  const { kube_version: wanted } = cluster.settings;
  return chosen(cluster.controlPlanes).some(({ survey }) => (survey.installed.apiServerVersion ?? wanted) !== wanted);
}

async function surplusOn(host: ClusterHost, now: Date): Promise<string[]> {
  const { etcd_backup_retention_count: keep } = host.settings;
  if (keep < 0 || host.isHeld) return [];
  return surplusFolders(
    (await readKeptSnapshots(host)).map(({ path }) => dirname(path)),
    keep,
    now,
  );
}

/** Each member saves one for itself: it holds the cluster's secrets, which do not come to the controller unasked. */
export async function inspectUpgradeSnapshot(
  cluster: Cluster,
  supplies: Supplies,
  part: (typeof UPGRADED_PARTS)[number],
): Promise<Change> {
  if (!(await isDue(cluster, supplies, part))) return NO_CHANGE;
  const names = (await observeEtcd(cluster)).hosts.filter(({ answer }) => answer?.hasQuorum).map(({ host }) => host);
  if (names.length === 0) {
    // Refusing would bar the way back from a version that does not start.
    cluster.emit({ type: 'warning', message: 'etcd does not serve, so its version changes without a snapshot.' });
    return NO_CHANGE;
  }
  const now = new Date();
  const folder = upgradeFolder(now);
  const surplus = await allFinished(names.map((name) => surplusOn(hostNamed(cluster, name), now)));
  const removals = names.flatMap((name, index) =>
    surplus[index]!.map((old) => {
      const step = onHost(`remove ${old}/snapshot.db`, name, 'it is beyond etcd_backup_retention_count');
      return withEffect(step, 'removal', `${old}/snapshot.db`, name);
    }),
  );
  return {
    steps: [
      `save a snapshot of etcd under ${BACKUP_DIR} on ${listNames(names)}, before ${part} is upgraded`,
      ...removals,
    ],
    async apply(writable) {
      const { signal } = writable;
      const saves = names.map(async (name, index) => {
        const host = hostNamed(writable, name);
        const save = sh`umask 077; mkdir -p ${folder} && ${host.settings.bin_dir}/etcdctl.sh snapshot save ${folder}/snapshot.db`;
        await mustRun(host, 'save a snapshot', save, { signal });
        // Whatever else someone has put into a folder stays.
        const remove = sh`for old in ${surplus[index]!}; do rm "$old/snapshot.db" || exit; rmdir "$old" 2>/dev/null || :; done`;
        if (surplus[index]!.length > 0) await mustRun(host, 'remove old snapshots', remove, { signal });
      });
      await allFinished(saves);
    },
  };
}
