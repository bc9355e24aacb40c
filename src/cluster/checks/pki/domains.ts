import type { Cluster } from '../../cluster.js';
import { etcdTrustDomain } from '../../etcd/trust.js';
import { frontProxyTrustDomain, kubernetesTrustDomain } from '../../kubernetes/trust.js';
import { ETCD_CERT_DIR, etcdLeafPaths, KUBE_DIR, KUBELET_CLIENT_FILE, kubePairPaths } from '../../layout.js';
import { pairStorage, type Leaf, type TrustDomain } from '../../pki/credentials.js';
import { ETCD_MANIFEST, type Installations } from '../installed.js';

export function kubernetesDomains(cluster: Cluster): TrustDomain[] {
  // Without a control-plane host there is no telling which server a kubelet should dial.
  return cluster.controlPlanes.length > 0 ? [kubernetesTrustDomain(cluster), frontProxyTrustDomain(cluster)] : [];
}

/** The trust domains, each with only those leaves that an installed service or tool relies on. */
export function domainsInUse(cluster: Cluster, installations: Installations): TrustDomain[] {
  const runsAsPod = [...installations.values()].some(({ etcd }) => etcd?.file === ETCD_MANIFEST);
  const isInUse = ({ host, storage: { paths } }: Leaf): boolean => {
    const installation = installations.get(host.name);
    if (paths[0] === KUBELET_CLIENT_FILE) return host.survey.installed.kubelet;
    const isOfMember =
      paths[0].startsWith(`${ETCD_CERT_DIR}/`) && paths[0] !== etcdLeafPaths('node', host.name).certificate;
    return Boolean(isOfMember ? installation?.etcd : installation?.apiServer);
  };
  const inUse = (domain: TrustDomain): TrustDomain => ({ ...domain, leaves: domain.leaves.filter(isInUse) });
  const etcd = inUse(etcdTrustDomain(cluster));
  return [runsAsPod ? asKubeadmKeepsIt(cluster, etcd) : etcd, ...kubernetesDomains(cluster).map(inUse)];
}

const KUBEADM_NAMES: Readonly<Record<'member' | 'admin' | 'node', readonly string[]>> = {
  member: ['etcd/server', 'etcd/peer'],
  admin: ['etcd/healthcheck-client'],
  node: ['apiserver-etcd-client'],
};

function asKubeadmKeepsIt({ settings }: Cluster, domain: TrustDomain): TrustDomain {
  const uses = ['member', 'admin', 'node'] as const;
  const leaves = domain.leaves.flatMap((leaf) => {
    const use = uses.find((each) => etcdLeafPaths(each, leaf.host.name).certificate === leaf.storage.paths[0])!;
    return KUBEADM_NAMES[use].map((name) => ({
      ...leaf,
      storage: pairStorage(kubePairPaths(settings.kube_cert_dir, name)),
    }));
  });
  return { ...domain, paths: kubePairPaths(settings.kube_cert_dir, 'etcd/ca'), leaves };
}

/** Only people and tools use it: the cluster works without. */
export function isForAdmins({ host, storage: { paths } }: Leaf): boolean {
  return paths[0] === etcdLeafPaths('admin', host.name).certificate || /(\/|-)admin\.conf$/.test(paths[0]);
}

/** kubeadm writes it on the first control-plane host alone. */
export function isOptional({ storage }: Leaf): boolean {
  return storage.paths[0] === `${KUBE_DIR}/super-admin.conf`;
}
