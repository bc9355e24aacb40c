// The keys in a snapshot's database.
import type { BoltFile } from './bolt.js';
import { bytesAt, numberAt } from './protobuf.js';

/** A revision has this length, and one byte more if it deletes its key. */
const REVISION_BYTES = 17;
const RECORD = { key: 1, value: 5 };

const KUBERNETES_MAGIC = 'k8s\0';
const [RAW_OBJECT, METADATA, SPEC] = [2, 1, 2];
const [UID, RENEW_TIME, SECONDS] = [5, 4, 1];
const SYSTEM_NAMESPACE = '/registry/namespaces/kube-system';
const KUBEADM_CONFIG = '/registry/configmaps/kube-system/kubeadm-config';
const LEASES = '/registry/leases/';

export interface SavedKeys {
  readonly revision: number;
  /** Of the wanted keys, as of that revision. */
  readonly values: ReadonlyMap<string, Buffer>;
}

export function savedKeys(database: BoltFile, isWanted: (key: string) => boolean): SavedKeys {
  const values = new Map<string, Buffer>();
  // Compaction may have dropped the last revision's own record.
  const compacted = [...database.entries('meta')].find(([name]) => name.toString() === 'finishedCompactRev');
  let revision = compacted ? Number(compacted[1].readBigUInt64BE()) : 1;
  for (const [place, record] of database.entries('key')) {
    revision = Math.max(revision, Number(place.readBigUInt64BE()));
    const key = bytesAt(record, RECORD.key)?.toString() ?? '';
    if (!isWanted(key)) continue;
    if (place.length > REVISION_BYTES) values.delete(key);
    else values.set(key, bytesAt(record, RECORD.value) ?? Buffer.alloc(0));
  }
  return { revision, values };
}

/** Undefined for one that is encrypted. */
function objectIn(value: Buffer | undefined): Buffer | undefined {
  const isPlain = value?.toString('latin1', 0, KUBERNETES_MAGIC.length) === KUBERNETES_MAGIC;
  return isPlain ? bytesAt(value.subarray(KUBERNETES_MAGIC.length), RAW_OBJECT) : undefined;
}

export interface SavedIdentity {
  readonly revision: number;
  /** These three are Kubernetes' own, and null without it. */
  readonly clusterName: string | null;
  /** The UID of kube-system. */
  readonly clusterUid: string | null;
  /** The last renewal of a lease, which is seconds before the snapshot if Kubernetes ran then. */
  readonly lastActiveAt: string | null;
}

/** etcd stores neither its cluster's name nor any time. */
export function savedIdentity(database: BoltFile): SavedIdentity {
  const isWanted = (key: string): boolean =>
    key === SYSTEM_NAMESPACE || key === KUBEADM_CONFIG || key.startsWith(LEASES);
  const { revision, values } = savedKeys(database, isWanted);
  const renewed = [...values]
    .filter(([key]) => key.startsWith(LEASES))
    .map(([, lease]) => numberAt(bytesAt(objectIn(lease), SPEC, RENEW_TIME), SECONDS) ?? 0)
    .reduce((latest, seconds) => Math.max(latest, seconds), 0);
  return {
    revision,
    clusterName:
      /^clusterName: ["']?([^"'\n]+)/m.exec(objectIn(values.get(KUBEADM_CONFIG))?.toString() ?? '')?.[1] ?? null,
    clusterUid: bytesAt(objectIn(values.get(SYSTEM_NAMESPACE)), METADATA, UID)?.toString() ?? null,
    lastActiveAt: renewed > 0 ? new Date(renewed * 1000).toJSON() : null,
  };
}
