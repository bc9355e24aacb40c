// What is known of a cluster that kubespray built. Its files stay the basis, and the inventory only edits them.
import type { JsonObject } from './kinds.js';
import { ETCD_ENV_FILE, KUBE_DIR, KUBELET_ENV_FILE, KUBELET_KUBECONFIG, MANIFEST_DIR, STATE_DIR } from './layout.js';

export const KUBESPRAY_FILES = {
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

export type KubesprayFile = keyof typeof KUBESPRAY_FILES;

/** One host's files, and what some commands print there. What it lacks is empty. */
export type AdoptedFiles = Readonly<
  Record<
    KubesprayFile | 'cniFiles' | 'balancerNames' | 'apiCertificate' | 'encryption' | 'versions' | 'programs' | 'edits',
    string
  >
>;

/** How the settings in a file are read, and put back into its text. */
export interface FileFormat {
  parse(text: string): JsonObject;
  print(fields: JsonObject, text: string): string;
}

export const EDITS_FILE = `${STATE_DIR}/edits.json`;

export interface Adoption {
  /** The other tool set up this very host. Otherwise it has joined since, or is about to. */
  readonly isOriginal: boolean;
  readonly own: AdoptedFiles;
  /** Its own without the inventory's edits, and for what it lacks, those of a host in the same role. */
  readonly model: AdoptedFiles;
  /** The variables that the inventory sets. */
  readonly stated: ReadonlySet<string>;
}

// The marks' names are stored on the hosts.
/** Once tsprov has taken a host over, what changes there after this mark's time is not yet in use. */
export const ADOPTED_MARK = '/var/lib/tsprov/has/inherited';
export const ORIGINAL_MARK = '/var/lib/tsprov/has/adopted';
