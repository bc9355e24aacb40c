import type { Readable } from 'node:stream';
import type { Etcd3 } from 'etcd3';
import { waitedMs, whenDue } from '../../../core/wait-clock.js';
import type { Cluster } from '../../hosts/cluster.js';
import { askEtcd } from './maintenance.js';

export type SaveBytes = (bytes: AsyncIterable<Buffer>) => Promise<void>;

const SILENCE_SECONDS = 15;

/** Only the time spent waiting for the member counts as silence. */
async function* blobsOf(messages: Readable): AsyncGenerator<Buffer> {
  const watch = (): (() => void) => {
    const dueAt = waitedMs() + SILENCE_SECONDS * 1000;
    return whenDue(
      () => dueAt,
      () => messages.destroy(new Error(`nothing came for ${SILENCE_SECONDS} s`)),
    );
  };
  let cancel = watch();
  try {
    for await (const message of messages) {
      cancel();
      yield (message as { blob: Buffer }).blob;
      cancel = watch();
    }
  } finally {
    cancel();
  }
}

export function streamSnapshot(cluster: Cluster, host: string, save: SaveBytes): Promise<void> {
  cluster.emit({ type: 'waiting', pending: `etcd on ${host} to send a snapshot` });
  const receive = async ({ maintenance }: Etcd3): Promise<void> => {
    const messages = (await maintenance.snapshot()) as unknown as Readable;
    // A stream that is never read fails when its connection closes.
    await save(blobsOf(messages.on('error', () => {})));
  };
  return askEtcd(cluster, host, 'send a snapshot', receive, { pings: false });
}
