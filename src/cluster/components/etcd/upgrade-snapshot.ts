import { sh } from '../../../transport/command.js';
import { NO_CHANGE, type Change } from '../../hosts/change.js';
import { hostNamed, type Cluster } from '../../hosts/cluster.js';
import { allFinished } from '../../hosts/wait.js';
import { mustRun } from '../../hosts/write.js';
import { timestamp } from '../../spec/layout.js';
import { chosen, listNames } from '../../spec/spec.js';
import type { Supplies } from '../../supply/supplies.js';
import { observeEtcd } from './observe.js';

export const UPGRADED_PARTS = ['etcd', 'kubernetes'] as const;

async function isDue(cluster: Cluster, supplies: Supplies, part: (typeof UPGRADED_PARTS)[number]): Promise<boolean> {
  if (part === 'etcd') return (await supplies.upgrades('etcd', cluster.etcdHosts)).size > 0;
  const { kube_version: wanted } = cluster.settings;
  return chosen(cluster.controlPlanes).some(({ survey }) => (survey.installed.apiServerVersion ?? wanted) !== wanted);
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
  const folder = `/var/backups/etcd-${timestamp()}`;
  return {
    steps: [`save a snapshot of etcd under /var/backups on ${listNames(names)}, before ${part} is upgraded`],
    async apply(writable) {
      const saves = names.map((name) => {
        const host = hostNamed(writable, name);
        const save = sh`umask 077; mkdir -p ${folder} && ${host.settings.bin_dir}/etcdctl.sh snapshot save ${folder}/snapshot.db`;
        return mustRun(host, 'save a snapshot', save, { signal: writable.signal });
      });
      await allFinished(saves);
    },
  };
}
