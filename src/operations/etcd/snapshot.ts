import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { FindingsError } from '../../core/errors.js';
import { finding } from '../../core/findings.js';
import { withProgress } from '../../cluster/artifacts/progress.js';
import { askEtcd } from '../../cluster/etcd/maintenance.js';
import { observeEtcd } from '../../cluster/etcd/observe.js';
import { verifySnapshot, type SnapshotFile } from '../../cluster/etcd/snapshot-file.js';
import { isHealthy, type EtcdView, type HostView } from '../../cluster/etcd/view.js';
import { withHosts } from '../../cluster/spec/spec.js';
import { requireConsent } from '../consent.js';
import { withRunningCluster } from '../examine.js';
import { savePrivately } from '../local-file.js';
import type { OpenCluster, Outcome } from '../open-cluster.js';
import type { RunOptions } from '../open-run.js';
import { survey, tolerateAbsences } from '../reach.js';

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

/** Saves etcd's data on this machine, from any member that serves. It changes nothing on the hosts. */
export function snapshotEtcd(options: SnapshotOptions): Promise<SnapshotOutcome> {
  return withRunningCluster(options, { snapshot: null as SavedSnapshot | null }, async (open, details) => {
    const { emit, signal } = open;
    const file = resolve(options.file);
    if (existsSync(file)) await requireConsent(options, [`replace ${file}`]);
    const surveyed = await survey(open, withHosts(open.spec, open.spec.etcdHosts));
    if (surveyed.cluster.hosts.length === 0) throw new FindingsError(surveyed.findings);
    tolerateAbsences(open, surveyed);
    const { host } = sourceOf(open, await observeEtcd(surveyed.cluster));
    let saved: SnapshotFile;
    const verify = async (path: string): Promise<SnapshotFile> => (saved = await verifySnapshot(path, signal));
    await askEtcd(surveyed.cluster, host, 'send a snapshot', async ({ maintenance }) => {
      const messages = (await maintenance.snapshot()) as unknown as AsyncIterable<{ blob: Buffer }>;
      await savePrivately(file, withProgress(blobsOf(messages), { name: 'snapshot', emit }), { verify, signal });
    });
    details.snapshot = { file, host, bytes: saved!.size, sha256: saved!.sha256 };
  });
}

async function* blobsOf(messages: AsyncIterable<{ blob: Buffer }>): AsyncGenerator<Buffer> {
  for await (const { blob } of messages) yield blob;
}

/** One that has just served a quorum read has every write acknowledged before. Failing that, a survivor will do. */
function sourceOf(open: OpenCluster, { hosts }: EtcdView): HostView {
  const source = hosts.find(isHealthy) ?? hosts.find(({ answer }) => answer);
  const evidence = hosts.map(({ host, problem }) => `${host}: ${problem}`);
  if (!source) {
    const [message, fix] = ['no member of etcd answers', 'Run doctor.'];
    throw new FindingsError([
      finding({ code: 'quorum-lost', hosts: hosts.map(({ host }) => host), message, evidence, fix }),
    ]);
  }
  if (!isHealthy(source)) {
    const message = `etcd has no quorum, so the snapshot from ${source.host} may lack the last writes`;
    const fix = 'Bring the other members back if you can, and take another.';
    open.require([finding({ code: 'quorum-lost', severity: 'warning', message, evidence, fix })]);
  }
  return source;
}
