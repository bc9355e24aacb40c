import { frontProxyTrustDomain, kubernetesTrustDomain } from '../../components/control-plane/trust.js';
import { etcdTrustDomain } from '../../components/etcd/trust.js';
import type { Cluster } from '../../hosts/cluster.js';
import type { Leaf, TrustDomain } from '../../pki/credentials.js';
import { etcdLeafPaths, KUBE_DIR, KUBELET_CLIENT_FILE } from '../../spec/layout.js';
import type { Installations } from '../installed.js';

export function kubernetesDomains(cluster: Cluster): TrustDomain[] {
  // Without a control-plane host there is no telling which server a kubelet should dial.
  return cluster.controlPlanes.length > 0 ? [kubernetesTrustDomain(cluster), frontProxyTrustDomain(cluster)] : [];
}

/** The trust domains, each with only those leaves that an installed service or tool relies on. */
export function domainsInUse(cluster: Cluster, installations: Installations): TrustDomain[] {
  const isInUse = ({ host, storage: { paths } }: Leaf): boolean => {
    const installation = installations.get(host.name);
    if (paths[0] === KUBELET_CLIENT_FILE) return host.survey.installed.kubelet;
    const isOfMember = (['member', 'peer', 'admin'] as const).some(
      (use) => etcdLeafPaths(use, host).certificate === paths[0],
    );
    return Boolean(isOfMember ? installation?.etcd : installation?.apiServer);
  };
  const inUse = (domain: TrustDomain): TrustDomain => ({ ...domain, leaves: domain.leaves.filter(isInUse) });
  return [etcdTrustDomain(cluster), ...kubernetesDomains(cluster)].map(inUse);
}

/** Only people and tools use it: the cluster works without. */
export function isForAdmins({ host, storage: { paths } }: Leaf): boolean {
  return paths[0] === etcdLeafPaths('admin', host).certificate || /(\/|-)admin\.conf$/.test(paths[0]);
}

/** kubeadm writes it on the first control-plane host alone. */
export function isOptional({ storage }: Leaf): boolean {
  return storage.paths[0] === `${KUBE_DIR}/super-admin.conf`;
}
