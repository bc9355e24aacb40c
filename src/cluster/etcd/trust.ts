import { etcdCertificateNames } from '../addresses/endpoints.js';
import type { Cluster, ClusterHost } from '../cluster.js';
import { ETCD_CA, ETCD_CERT_DIR, etcdLeafPaths, type PairPaths } from '../layout.js';
import { shortCommonName } from '../pki/certificates.js';
import { pairStorage, type Leaf, type TrustDomain } from '../pki/credentials.js';
import { readMemberData } from './data.js';

function inFolder({ certificate, key }: PairPaths): PairPaths {
  return { certificate: certificate.replace(ETCD_CERT_DIR, 'etcd'), key: key.replace(ETCD_CERT_DIR, 'etcd') };
}

export function etcdTrustDomain(cluster: Cluster): TrustDomain {
  const { certificates_duration: days, certificates_key_size: rsaBits } = cluster.settings;
  const leaf = (use: 'member' | 'admin' | 'node', host: ClusterHost): Leaf => ({
    host,
    storage: pairStorage(etcdLeafPaths(use, host.name)),
    supplied: inFolder(etcdLeafPaths(use, host.name)),
    profile: {
      commonName: shortCommonName(`etcd-${use}-${host.name.split('.')[0]}`),
      names: use === 'member' ? etcdCertificateNames(host) : [],
      usage: use === 'member' ? 'both' : 'client',
      days,
      keyType: { rsaBits },
    },
  });
  return {
    name: 'etcd',
    label: 'etcd CA',
    commonName: 'etcd-ca',
    days,
    keyType: { rsaBits },
    paths: ETCD_CA,
    folder: cluster.settings.tsprov_pki_dir,
    supplied: inFolder(ETCD_CA),
    signers: cluster.etcdHosts,
    trusters: cluster.hosts.filter(({ isEtcd, isControlPlane }) => isEtcd || isControlPlane),
    leaves: [
      ...cluster.etcdHosts.flatMap((host) => [leaf('member', host), leaf('admin', host)]),
      ...cluster.controlPlanes.map((host) => leaf('node', host)),
    ],
    async dependants() {
      const data = await Promise.all(cluster.etcdHosts.map(readMemberData));
      return cluster.etcdHosts.filter((_, index) => data[index] !== undefined).map(({ name }) => name);
    },
  };
}
