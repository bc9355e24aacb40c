import type { Cluster, ClusterHost } from '../../hosts/cluster.js';
import { readMemberData } from '../../hosts/member-data.js';
import { shortCommonName } from '../../pki/certificates.js';
import { pairStorage, type Leaf, type TrustDomain } from '../../pki/credentials.js';
import { kubernetesKeyType } from '../../pki/key-type.js';
import { etcdCertificateNames } from '../../spec/addresses/endpoints.js';
import {
  ETCD_CERT_DIR,
  etcdAuthorityPaths,
  etcdLeafPaths,
  type EtcdLeafUse,
  type PairPaths,
} from '../../spec/layout.js';
import { runsEtcdInPods } from '../../spec/spec.js';

function inFolder({ certificate, key }: PairPaths): PairPaths {
  return { certificate: certificate.replace(ETCD_CERT_DIR, 'etcd'), key: key.replace(ETCD_CERT_DIR, 'etcd') };
}

function commonName(use: EtcdLeafUse, { name, nodeName, kubeadmCertDir }: ClusterHost): string {
  if (!kubeadmCertDir) return `etcd-${use}-${name.split('.')[0]}`;
  return {
    member: nodeName,
    peer: nodeName,
    admin: 'kube-etcd-healthcheck-client',
    node: 'kube-apiserver-etcd-client',
  }[use];
}

export function etcdTrustDomain(cluster: Cluster): TrustDomain {
  const { certificates_duration: days, certificates_key_size: rsaBits } = cluster.settings;
  const keyType = runsEtcdInPods(cluster) ? kubernetesKeyType(cluster.settings) : { rsaBits };
  const ofMembers = runsEtcdInPods(cluster) ? (['member', 'peer', 'admin'] as const) : (['member', 'admin'] as const);
  const serves = (use: EtcdLeafUse): boolean => use === 'member' || use === 'peer';
  const leaf = (use: EtcdLeafUse, host: ClusterHost): Leaf => ({
    host,
    storage: pairStorage(etcdLeafPaths(use, host)),
    supplied: inFolder(etcdLeafPaths(use, { name: host.name })),
    profile: {
      commonName: shortCommonName(commonName(use, host)),
      names: serves(use) ? etcdCertificateNames(host) : [],
      usage: serves(use) ? 'both' : 'client',
      days,
      keyType,
    },
  });
  return {
    name: 'etcd',
    label: 'etcd CA',
    commonName: 'etcd-ca',
    days,
    keyType,
    paths: etcdAuthorityPaths(cluster.hosts[0]),
    folder: cluster.settings.tsprov_pki_dir,
    supplied: inFolder(etcdAuthorityPaths()),
    signers: cluster.etcdHosts,
    trusters: cluster.hosts.filter(({ isEtcd, isControlPlane }) => isEtcd || isControlPlane),
    leaves: [
      ...cluster.etcdHosts.flatMap((host) => ofMembers.map((use) => leaf(use, host))),
      ...cluster.controlPlanes.map((host) => leaf('node', host)),
    ],
    async dependants() {
      const data = await Promise.all(cluster.etcdHosts.map(readMemberData));
      return cluster.etcdHosts.filter((_, index) => data[index] !== undefined).map(({ name }) => name);
    },
  };
}
