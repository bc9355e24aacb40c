import { FindingsError } from '../../../core/errors.js';
import type { Cluster } from '../../hosts/cluster.js';
import { readFiles } from '../../hosts/read.js';
import { findAuthority, readHoldings } from '../../pki/holdings.js';
import { unfinishedRotation } from '../../pki/rotation.js';
import { suppliedFile } from '../../pki/supplied.js';
import type { SnapshotFile } from '../etcd/snapshot-file.js';
import { etcdTrustDomain } from '../etcd/trust.js';
import { SUPPLIED_ENCRYPTION_KEY } from './encryption/key.js';
import { encryptionFile } from './options.js';
import { SUPPLIED_SERVICE_ACCOUNT_KEY } from './service-account-key.js';
import { frontProxyTrustDomain, kubernetesTrustDomain } from './trust.js';

/** Those of a snapshot's keys that neither the hosts nor `tsprov_pki_dir` have, by their names in that folder. */
export async function missingKeys(cluster: Cluster, { holdsCiphertext }: SnapshotFile): Promise<string[]> {
  const needed = [kubernetesTrustDomain(cluster).supplied.certificate, SUPPLIED_SERVICE_ACCOUNT_KEY];
  const held = await exportedFiles(cluster, { duringRotation: true });
  return [...needed, ...(holdsCiphertext ? [SUPPLIED_ENCRYPTION_KEY] : [])].filter(
    (name) => !held.has(name) && !suppliedFile(cluster.settings.tsprov_pki_dir, name),
  );
}

/** What a cluster on new machines must share with this one, by each file's name in `tsprov_pki_dir`. */
export async function exportedFiles(cluster: Cluster, { duringRotation = false } = {}): Promise<Map<string, string>> {
  const files = new Map<string, string>();
  for (const domain of [etcdTrustDomain(cluster), kubernetesTrustDomain(cluster), frontProxyTrustDomain(cluster)]) {
    const holdings = await readHoldings(domain);
    const unfinished = duringRotation ? [] : unfinishedRotation(domain, holdings);
    if (unfinished.length > 0) throw new FindingsError(unfinished.map((found) => ({ ...found, severity: 'error' })));
    const authority = await findAuthority(domain, holdings);
    if (authority) files.set(domain.supplied.certificate, authority.bundle);
    if (authority?.key) files.set(domain.supplied.key, authority.key);
  }
  const keys = {
    [SUPPLIED_SERVICE_ACCOUNT_KEY]: `${cluster.settings.kube_cert_dir}/sa.key`,
    [SUPPLIED_ENCRYPTION_KEY]: encryptionFile(cluster.settings),
  };
  const copies = await Promise.all(cluster.controlPlanes.map(({ remote }) => readFiles(remote, Object.values(keys))));
  for (const [name, path] of Object.entries(keys)) {
    const key = copies.map((copy) => copy.get(path)).find(Boolean);
    if (key) files.set(name, key);
  }
  return files;
}
