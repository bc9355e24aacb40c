// The snapshots that lie on the members: the timer's, and those that upgrades leave.
import type { KeptSnapshot } from '../../../core/public-results.js';
import { sh } from '../../../transport/command.js';
import { nonEmptyLines, readAnswer } from '../../../transport/probe.js';
import { fromFiles } from '../../../transport/question.js';
import type { ClusterHost } from '../../hosts/cluster.js';
import { timestamp } from '../../spec/layout.js';

export const BACKUP_DIR = '/var/backups';
/** Kubespray's folders have another form of the time, and are never removed. */
const OWN_FOLDER = /^\/var\/backups\/etcd-\d{8}T\d{6}Z$/;
const DAY_MS = 24 * 3600 * 1000;

export function upgradeFolder(time: Date): string {
  return `${BACKUP_DIR}/etcd-${timestamp(time)}`;
}

/** The newest first. etcdctl gives a file its name only once it is whole. */
export async function readKeptSnapshots({ name, remote, settings }: ClusterHost): Promise<KeptSnapshot[]> {
  const list = sh`stat -c '%Y %n' ${settings.tsprov_etcd_snapshot_dir}/snapshot-*.db ${BACKUP_DIR}/etcd-*/snapshot.db`;
  return nonEmptyLines(await readAnswer(remote, fromFiles('the snapshots of etcd', list)))
    .flatMap((line) => {
      const [, seconds, path] = /^(\d{1,11}) (.+)/.exec(line) ?? [];
      return path ? { host: name, path, savedAt: new Date(Number(seconds) * 1000).toISOString() } : [];
    })
    .sort((left, right) => right.savedAt.localeCompare(left.savedAt));
}

/**
 * The folders that go once one more is saved `now`. Those of the last day stay: an upgrade may save several, in several
 * runs, and the earliest of them is its way back.
 */
export function surplusFolders(folders: readonly string[], keep: number, now: Date): string[] {
  const dayAgo = upgradeFolder(new Date(now.getTime() - DAY_MS));
  const newestFirst = folders
    .filter((folder) => OWN_FOLDER.test(folder))
    .sort()
    .reverse();
  return newestFirst.slice(Math.max(0, keep - 1)).filter((folder) => folder < dayAgo);
}
