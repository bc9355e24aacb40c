// Where things are on a host. All but STATE_DIR are kubespray's places.

/** What tsprov notes about a host, such as the files that a service was started with. */
export const STATE_DIR = '/var/lib/tsprov';
export const LEASE_FILE = '/run/tsprov.lock';

export const CONTAINERD_UNIT = 'containerd.service';
export const KUBELET_UNIT = 'kubelet.service';
export const ETCD_ENV_FILE = '/etc/etcd.env';
export const ETCD_UNIT = 'etcd.service';
export const ETCD_UNIT_FILE = `/etc/systemd/system/${ETCD_UNIT}`;
export const SNAPSHOT_TIMER_FILE = '/etc/systemd/system/etcd-snapshot.timer';
export const APPROVER_TIMER_FILE = '/etc/systemd/system/approve-kubelets.timer';
export const RENEWAL_TIMER_FILE = '/etc/systemd/system/k8s-certs-renew.timer';
export const ETCD_CERT_DIR = '/etc/ssl/etcd/ssl';
export const ETCD_CLIENT_PORT = 2379;
export const ETCD_PEER_PORT = 2380;

export const KUBE_DIR = '/etc/kubernetes';
export const MANIFEST_DIR = `${KUBE_DIR}/manifests`;
export const ETCD_MANIFEST = `${MANIFEST_DIR}/etcd.yaml`;
export const API_PROXY_MANIFEST = `${MANIFEST_DIR}/nginx-proxy.yml`;
export const KUBEADM_CONFIG_FILE = `${KUBE_DIR}/kubeadm-config.yaml`;
export const KUBELET_KUBECONFIG = `${KUBE_DIR}/kubelet.conf`;
export const KUBELET_CONFIG_FILE = `${KUBE_DIR}/kubelet-config.yaml`;
export const KUBELET_ENV_FILE = `${KUBE_DIR}/kubelet.env`;
export const KUBELET_CLIENT_FILE = '/var/lib/kubelet/pki/kubelet-client-current.pem';
export const KUBELET_PORT = 10250;
export const CRI_SOCKET = 'unix:///run/containerd/containerd.sock';
export const CNI_BIN_DIR = '/opt/cni/bin';

export interface PairPaths {
  readonly certificate: string;
  readonly key: string;
}

export type EtcdLeafUse = 'member' | 'peer' | 'admin' | 'node';

/** A host, as far as it decides where etcd's certificates are. */
export interface EtcdPlace {
  readonly name: string;
  /** Set where etcd runs in kubeadm's pods: the folder of Kubernetes' certificates. */
  readonly kubeadmCertDir?: string | undefined;
  /** Where they are otherwise, if the inventory says so. */
  readonly etcdCertDir?: string | undefined;
}

/** For members that systemd runs. */
export function etcdCertificateDir({ etcdCertDir = ETCD_CERT_DIR }: Omit<EtcdPlace, 'name'> = {}): string {
  return etcdCertDir;
}

export function etcdAuthorityPaths(place: Omit<EtcdPlace, 'name'> = {}): PairPaths {
  if (place.kubeadmCertDir) return kubePairPaths(place.kubeadmCertDir, 'etcd/ca');
  return { certificate: `${etcdCertificateDir(place)}/ca.pem`, key: `${etcdCertificateDir(place)}/ca-key.pem` };
}

const KUBEADM_NAMES: Readonly<Record<EtcdLeafUse, string>> = {
  member: 'etcd/server',
  peer: 'etcd/peer',
  admin: 'etcd/healthcheck-client',
  node: 'apiserver-etcd-client',
};

/** `member` serves clients, and outside pods also peers. `admin` is for etcdctl, and `node` is the API server's. */
export function etcdLeafPaths(use: EtcdLeafUse, place: EtcdPlace): PairPaths {
  if (place.kubeadmCertDir) return kubePairPaths(place.kubeadmCertDir, KUBEADM_NAMES[use]);
  const base = `${etcdCertificateDir(place)}/${use === 'peer' ? 'member' : use}-${place.name}`;
  return { certificate: `${base}.pem`, key: `${base}-key.pem` };
}

export function kubePairPaths(certificateDir: string, name: string): PairPaths {
  return { certificate: `${certificateDir}/${name}.crt`, key: `${certificateDir}/${name}.key` };
}

/** For the name of something that is set aside. */
export function timestamp(time: Date = new Date()): string {
  return time.toISOString().replace(/[-:]|\.\d+/g, '');
}

export function rotationFile({ name }: { readonly name: string }): string {
  return `${STATE_DIR}/rotation/${name}.json`;
}
