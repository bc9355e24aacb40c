// What is known of a cluster that kubespray built. Its files stay the basis, and the inventory only edits them.
import type { Dict } from '../../values/value.js';
import { ETCD_ENV_FILE, KUBE_DIR, KUBELET_ENV_FILE, KUBELET_KUBECONFIG, MANIFEST_DIR } from './layout.js';

export const INHERITED_FILES = {
  etcd: ETCD_ENV_FILE,
  kubeletFlags: KUBELET_ENV_FILE,
  kubelet: `${KUBE_DIR}/kubelet-config.yaml`,
  kubeletKubeconfig: KUBELET_KUBECONFIG,
  'kube-apiserver': `${MANIFEST_DIR}/kube-apiserver.yaml`,
  'kube-controller-manager': `${MANIFEST_DIR}/kube-controller-manager.yaml`,
  'kube-scheduler': `${MANIFEST_DIR}/kube-scheduler.yaml`,
  scheduler: `${KUBE_DIR}/kubescheduler-config.yaml`,
  containerd: '/etc/containerd/config.toml',
  containerdUnit: '/etc/systemd/system/containerd.service',
  containerdProxy: '/etc/systemd/system/containerd.service.d/http-proxy.conf',
  containerSpec: '/etc/containerd/cri-base.json',
  nginxPod: `${MANIFEST_DIR}/nginx-proxy.yml`,
  nginx: '/etc/nginx/nginx.conf',
  haproxyPod: `${MANIFEST_DIR}/haproxy.yml`,
  haproxy: '/etc/haproxy/haproxy.cfg',
  selinux: '/etc/selinux/config',
} as const;

export type InheritedFile = keyof typeof INHERITED_FILES;

/** One host's files, and what some commands print there. What it lacks is empty. */
export type Belongings = Readonly<
  Record<
    InheritedFile | 'cniFiles' | 'balancerNames' | 'apiCertificate' | 'encryption' | 'versions' | 'foreignPrograms',
    string
  >
>;

export interface Inherited {
  /** The other tool set up this very host. Otherwise it has joined since, or is about to. */
  readonly isAdopted: boolean;
  readonly own: Belongings;
  /** Its own, and for what it lacks, that of a host in the same role. */
  readonly model: Belongings;
  /** The values that run, for the variables that the inventory leaves unset. */
  readonly running: Dict;
  /** The variables that the inventory sets. */
  readonly stated: ReadonlySet<string>;
}

/** Once tsprov has taken a host over, what changes there after this mark's time is not yet in use. */
export const INHERITED_MARK = '/var/lib/tsprov/has/inherited';
export const ADOPTED_MARK = '/var/lib/tsprov/has/adopted';
