// The versions that a snapshot's cluster ran.
import { newest } from '../../spec/versions/compare.js';
import { headOf } from '../../spec/versions/lookup.js';
import type { Versions } from '../../spec/versions/table.js';
import { known, versionOfTag } from '../../spec/versions/tags.js';
import type { BoltFile } from '../etcd/bolt.js';
import { savedKeys } from '../etcd/saved-keys.js';
import { readDatabase } from '../etcd/snapshot-file.js';
import { WORKLOADS } from './workloads.js';

const API_SERVER_KEY = '/registry/pods/kube-system/kube-apiserver-';
const WORKLOAD_KEYS = new Map(Array.from(WORKLOADS, ([variable, place]) => [`/registry/${place.join('/')}`, variable]));
/** In protocol buffers a container's image is its second field, after one or two bytes of length. */
// oxlint-disable-next-line no-control-regex
const FIRST_IMAGE = /\x12[^]{1,2}[\w./:-]+:(v?\d+\.\d+\.\d+[\w.-]*)/;

/** By key: the version of the first image in each object of interest, as of the last revision. */
function imageVersions(database: BoltFile): Map<string, string | undefined> {
  const { values } = savedKeys(database, (key) => WORKLOAD_KEYS.has(key) || key.startsWith(API_SERVER_KEY));
  return new Map(
    Array.from(values, ([key, value]) => [key, versionOfTag(FIRST_IMAGE.exec(value.toString('latin1'))?.[1])]),
  );
}

function versionsIn(database: BoltFile): Versions {
  const images = [...imageVersions(database)];
  const etcd = [...database.entries('cluster')].find(([key]) => key.toString() === 'clusterVersion')?.[1].toString();
  return known({
    ...Object.fromEntries(Array.from(WORKLOAD_KEYS, ([key, variable]) => [variable, new Map(images).get(key)])),
    kube_version: newest(images.filter(([key]) => key.startsWith(API_SERVER_KEY)).map(([, version]) => version)),
    // etcd records only its minor release.
    etcd_version: etcd && headOf('etcd_version', etcd)?.version,
  });
}

export function savedVersions(snapshotPath: string): Promise<Versions> {
  return readDatabase(snapshotPath, versionsIn);
}
