import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Readable } from 'node:stream';
import { FindingsError } from '../../core/errors.js';
import { finding, type Finding } from '../../core/findings.js';
import { withProgress } from '../../cluster/artifacts/progress.js';
import { hostNamed, type WritableCluster } from '../../cluster/cluster.js';
import { askEtcd } from '../../cluster/etcd/maintenance.js';
import { observeEtcd } from '../../cluster/etcd/observe.js';
import { discardSalvage, salvage, salvagedBytes } from '../../cluster/etcd/salvage.js';
import { verifySnapshot, type SnapshotFile } from '../../cluster/etcd/snapshot-file.js';
import { identityOf, isHealthy, type EtcdView } from '../../cluster/etcd/view.js';
import { allFinished } from '../../cluster/wait.js';
import { requireConsent } from '../consent.js';
import { withRunningCluster } from '../diagnose.js';
import { savePrivately } from '../local-file.js';
import type { OpenCluster, Outcome } from '../open-cluster.js';
import type { RunOptions } from '../open-run.js';
import { reachForReading } from '../reach.js';

export interface SnapshotOptions extends RunOptions {
  readonly file: string;
}

export interface SavedSnapshot {
  readonly file: string;
  /** The member that it came from. */
  readonly host: string;
  readonly bytes: number;
  readonly sha256: string;
}

export interface SnapshotOutcome extends Outcome {
  /** Null if none was written. */
  readonly snapshot: SavedSnapshot | null;
}

type Save = (bytes: AsyncIterable<Buffer>) => Promise<void>;

/** Saves etcd's data on this machine: from any member that serves, or else from what the survivors have on disk. */
export function snapshotEtcd(options: SnapshotOptions): Promise<SnapshotOutcome> {
  return withRunningCluster(options, { snapshot: null as SavedSnapshot | null }, async (open, details) => {
    const { emit, signal } = open;
    const file = resolve(options.file);
    if (existsSync(file)) await requireConsent(options, [`replace ${file}`]);
    const cluster = await reachForReading(open, open.spec.etcdHosts, ({ hosts }) => hosts.length > 0);
    let saved: SnapshotFile;
    const verify = async (path: string): Promise<SnapshotFile> => (saved = await verifySnapshot(path, signal));
    const save: Save = (bytes) =>
      savePrivately(file, withProgress(bytes, { name: 'snapshot', emit }), { verify, signal });
    const view = await observeEtcd(cluster);
    // One that has just served a quorum read has every write that was acknowledged before.
    const serving = view.hosts.find(isHealthy)?.host;
    const host = serving ? await fromMember(cluster, serving, save) : await fromSurvivors(open, cluster, view, save);
    details.snapshot = { file, host, bytes: saved!.size, sha256: saved!.sha256 };
  });
}

async function* blobsOf(messages: Readable): AsyncGenerator<Buffer> {
  for await (const message of messages) yield (message as { blob: Buffer }).blob;
}

function fromMember(cluster: WritableCluster, host: string, save: Save): Promise<string> {
  return askEtcd(cluster, host, 'send a snapshot', async ({ maintenance }) => {
    const messages = (await maintenance.snapshot()) as unknown as Readable;
    // A stream that is never read fails when its connection closes.
    await save(blobsOf(messages.on('error', () => {})));
    return host;
  });
}

async function fromSurvivors(open: OpenCluster, cluster: WritableCluster, view: EtcdView, save: Save): Promise<string> {
  const survivors = view.hosts.filter(identityOf).map(({ host }) => hostNamed(cluster, host));
  if (survivors.length === 0) throw new FindingsError([noData(view)]);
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
