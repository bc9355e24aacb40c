import { stat } from 'node:fs/promises';
import { resolve } from 'node:path';
import { savedIdentity, type SavedIdentity } from '../../cluster/components/etcd/saved-keys.js';
import { readDatabase, savedMembers, verifySnapshot } from '../../cluster/components/etcd/snapshot-file.js';
import { savedVersions } from '../../cluster/components/versions/saved.js';
import { minorRelease } from '../../cluster/spec/versions/compare.js';
import { failureFindings } from '../failure-findings.js';
import type { Outcome } from '../open-cluster.js';

export interface VerifiedSnapshot extends SavedIdentity {
  readonly file: string;
  readonly bytes: number;
  readonly sha256: string;
  /** The file's own time, which a copy may have changed. */
  readonly modifiedAt: string;
  readonly members: readonly { readonly name: string; readonly peerUrl: string }[];
  /** Of etcd, only the minor release. */
  readonly versions: readonly { readonly variable: string; readonly version: string }[];
  readonly holdsKubernetes: boolean;
  /** A restore needs the key of encryption at rest. */
  readonly holdsCiphertext: boolean;
}

export interface VerifyOutcome extends Outcome {
  /** Null unless it is sound. */
  readonly snapshot: VerifiedSnapshot | null;
}

/** Reads a snapshot to its end, and tells whose it is. It needs no inventory and no host. */
export async function verifySnapshotFile(name: string, signal: AbortSignal): Promise<VerifyOutcome> {
  try {
    const { path, size, sha256, holdsKubernetes, holdsCiphertext } = await verifySnapshot(resolve(name), signal);
    const versions = Object.entries(await savedVersions(path)).map(([variable, version]) => ({
      variable,
      version: variable === 'etcd_version' ? minorRelease(version) : version,
    }));
    const members = (await savedMembers(path)).map(({ name, peerUrl }) => ({ name, peerUrl }));
    const snapshot = {
      file: path,
      bytes: size,
      sha256,
      modifiedAt: (await stat(path)).mtime.toISOString(),
      ...(await readDatabase(path, savedIdentity)),
      members: members.sort((left, right) => left.name.localeCompare(right.name)),
      versions,
      holdsKubernetes,
      holdsCiphertext,
    };
    return { ok: true, findings: [], snapshot };
  } catch (error) {
    return { ok: false, findings: failureFindings(error, signal), snapshot: null };
  }
}
