import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { open } from 'node:fs/promises';
import { basename } from 'node:path';
import { InputError, messageOf } from '../../../core/errors.js';
import { BoltFile } from './bolt.js';
import type { Peer } from './outsiders.js';

/** A snapshot on this machine that has been read to its end. */
export interface SnapshotFile {
  readonly name: string;
  readonly path: string;
  readonly size: number;
  /** Of the whole file. */
  readonly sha256: string;
  readonly holdsKubernetes: boolean;
  /** Some objects are encrypted at rest. */
  readonly holdsCiphertext: boolean;
}

// etcd sends its bbolt database, in whole pages, and then the SHA-256 of that.
const SUM_BYTES = 32;
const SECTOR_BYTES = 512;
const BOLT_MAGIC = 0xed0cdaed;
const MAGIC_OFFSET = 16;
const KUBERNETES_KEY = '/registry/namespaces/kube-system';
const CIPHERTEXT_PREFIXES = ['secretbox', 'aescbc', 'aesgcm'].map((cipher) => `k8s:enc:${cipher}:v1:`);

function refuse(path: string, problem: string, fix: string = 'Use another snapshot.'): InputError {
  return new InputError(problem, { position: { file: path }, code: 'snapshot-invalid', fix });
}

async function readEnds(path: string): Promise<{ size: number; head: Buffer; tail: Buffer }> {
  const [head, tail] = [Buffer.alloc(SUM_BYTES), Buffer.alloc(SUM_BYTES)];
  try {
    const file = await open(path);
    try {
      const { size } = await file.stat();
      await file.read(head, 0, SUM_BYTES, 0);
      await file.read(tail, 0, SUM_BYTES, Math.max(0, size - SUM_BYTES));
      return { size, head, tail };
    } finally {
      await file.close();
    }
  } catch (error) {
    throw refuse(path, `the snapshot cannot be read: ${(error as Error).message}`, 'Correct the path.');
  }
}

export async function verifySnapshot(path: string, signal?: AbortSignal): Promise<SnapshotFile> {
  const { size, head, tail } = await readEnds(path);
  if (head.readUInt32LE(MAGIC_OFFSET) !== BOLT_MAGIC)
    throw refuse(
      path,
      'this is not a snapshot of etcd',
      'Name a file made by etcd snapshot, and unpack it if it is compressed.',
    );
  if (size % SECTOR_BYTES !== SUM_BYTES)
    throw refuse(path, 'the snapshot has no checksum: it is cut short, or was copied out of a data folder');
  const hash = createHash('sha256');
  const unseen = new Set([KUBERNETES_KEY, ...CIPHERTEXT_PREFIXES]);
  let overlap = Buffer.alloc(0);
  for await (const chunk of createReadStream(path, { end: size - SUM_BYTES - 1, highWaterMark: 1 << 20, signal })) {
    hash.update(chunk as Buffer);
    const joined = Buffer.concat([overlap, chunk as Buffer]);
    for (const text of unseen) if (joined.includes(text)) unseen.delete(text);
    overlap = joined.subarray(-KUBERNETES_KEY.length);
  }
  if (!hash.copy().digest().equals(tail)) throw refuse(path, 'the snapshot is damaged: its checksum does not match');
  return {
    name: basename(path),
    path,
    size,
    sha256: hash.update(tail).digest('hex'),
    holdsKubernetes: !unseen.has(KUBERNETES_KEY),
    holdsCiphertext: CIPHERTEXT_PREFIXES.some((prefix) => !unseen.has(prefix)),
  };
}

export async function readDatabase<T>(path: string, read: (database: BoltFile) => T): Promise<T> {
  const file = await open(path);
  try {
    return read(new BoltFile(file.fd));
  } catch (error) {
    throw refuse(path, `the snapshot's database cannot be read: ${messageOf(error)}`);
  } finally {
    await file.close();
  }
}

/** The members of the cluster that the snapshot was taken of. */
export function savedMembers(path: string): Promise<Peer[]> {
  return readDatabase(path, (database) =>
    Array.from(database.entries('members'), ([id, record]) => {
      const { name = '', peerURLs } = JSON.parse(record.toString()) as { name?: string; peerURLs: string[] };
      return { id: String(BigInt(`0x${id.toString()}`)), name, peerUrl: peerURLs.join(',') };
    }),
  );
}
