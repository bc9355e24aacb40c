import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { FindingsError } from '../../core/errors.js';
import { finding, type Finding } from '../../core/findings.js';
import type { SavedSnapshot } from '../../core/public-results.js';
import { keepers } from '../../cluster/components/etcd/departure.js';
import { observeEtcd } from '../../cluster/components/etcd/observe.js';
import { deniedAccess } from '../../cluster/components/etcd/refusals.js';
import { discardSalvage, salvage, salvagedBytes } from '../../cluster/components/etcd/salvage.js';
import { verifySnapshot, type SnapshotFile } from '../../cluster/components/etcd/snapshot-file.js';
import { streamSnapshot, type SaveBytes } from '../../cluster/components/etcd/snapshot-stream.js';
import { identityOf, isHealthy, type EtcdView } from '../../cluster/components/etcd/view.js';
import { hostNamed, type WritableCluster } from '../../cluster/hosts/cluster.js';
import { allFinished } from '../../cluster/hosts/wait.js';
import { withProgress } from '../../core/http/progress.js';
import { requireConsent } from '../consent.js';
import { withRunningCluster } from '../diagnose.js';
import { savePrivately } from '../local-file.js';
import type { OpenCluster, Outcome } from '../open-cluster.js';
import type { RunOptions } from '../open-run.js';
import { reachForReading, tolerateAbsences } from '../reach.js';

export interface SnapshotOptions extends RunOptions {
  readonly file: string;
}

export interface SnapshotOutcome extends Outcome {
  /** Null if none was written. */
  readonly snapshot: SavedSnapshot | null;
}

/** Saves etcd's data on this machine: from any member that serves, or else from what the survivors have on disk. */
export function snapshotEtcd(options: SnapshotOptions): Promise<SnapshotOutcome> {
  return withRunningCluster(options, { snapshot: null as SavedSnapshot | null }, async (open, details) => {
    const { emit, signal } = open;
    const file = resolve(options.file);
    if (existsSync(file)) await requireConsent(options, [`replace ${file}`]);
    const cluster = await reachForReading(open, keepers(open.spec.hosts), ({ etcdHosts }) => etcdHosts.length > 0);
    let saved: SnapshotFile;
    const verify = async (path: string): Promise<SnapshotFile> => (saved = await verifySnapshot(path, signal));
    const save: SaveBytes = (bytes) =>
      savePrivately(file, withProgress(bytes, { name: 'snapshot', emit }), { verify, signal });
    const view = await observeEtcd(cluster);
    // One that has just served a quorum read has every write that was acknowledged before.
    const serving = view.hosts.filter(isHealthy).map(({ host }) => host);
    const host =
      serving.length > 0
        ? await fromMembers(open, cluster, serving, save)
        : await fromSurvivors(open, cluster, view, save);
    details.snapshot = { file, host, bytes: saved!.size, sha256: saved!.sha256 };
  });
}

/** A member that fails on the way is named, and the next one is asked. */
async function fromMembers(
  open: OpenCluster,
  cluster: WritableCluster,
  hosts: string[],
  save: SaveBytes,
): Promise<string> {
  const failures: Finding[] = [];
  for (const host of hosts) {
    try {
      await streamSnapshot(cluster, host, save);
      tolerateAbsences(open, { findings: failures });
      return host;
    } catch (error) {
      if (!(error instanceof FindingsError)) throw error;
      failures.push(...error.findings);
    }
  }
  throw new FindingsError(failures);
}

async function fromSurvivors(
  open: OpenCluster,
  cluster: WritableCluster,
  view: EtcdView,
  save: SaveBytes,
): Promise<string> {
  const survivors = view.hosts.filter(identityOf).map(({ host }) => hostNamed(cluster, host));
  const refused = survivors.length === 0 ? noData(view) : deniedAccess(view);
  if (refused) throw new FindingsError([refused]);
  try {
    const revisions = await allFinished(survivors.map((host) => salvage(host, open.signal)));
    const newest = survivors[revisions.findIndex((revision) => revisions.every((other) => other <= revision))]!;
    await save(salvagedBytes(newest));
    const message = `etcd has no quorum, so the snapshot from ${newest.name} may lack the last writes`;
    const evidence = survivors.map(({ name }, index) => `${name}: revision ${revisions[index]}`);
    const fix = 'Bring the other members back if you can, and take another.';
    open.require([finding({ code: 'quorum-lost', severity: 'warning', message, evidence, fix })]);
    return newest.name;
  } finally {
    await allFinished(survivors.map(discardSalvage));
  }
}

function noData({ hosts }: EtcdView): Finding {
  const message = 'no host of the etcd group that answers holds any data';
  return finding({ code: 'etcd-data-missing', hosts: hosts.map(({ host }) => host), message, fix: 'Run doctor.' });
}
