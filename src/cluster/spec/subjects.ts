import type { Subject } from '../../core/findings.js';

const SUBJECTS: Readonly<Record<string, Subject>> = {
  etcd: 'etcd',
  kubernetes: 'kubernetes',
  'front-proxy': 'kubernetes',
  containerd: 'containerd',
  kubelet: 'kubelet',
  'kube-apiserver': 'kube-apiserver',
  'kube-controller-manager': 'kube-controller-manager',
  'kube-scheduler': 'kube-scheduler',
  nginx: 'api-proxy',
  'nginx-proxy': 'api-proxy',
  haproxy: 'api-proxy',
  'kube-proxy': 'kube-proxy',
  'pod-bridge': 'pod-network',
  'calico-node': 'pod-network',
  'calico-kube-controllers': 'pod-network',
  cilium: 'pod-network',
  flannel: 'pod-network',
  'kube-dns': 'dns',
  'node-local-dns': 'dns',
};

/** The part of the cluster that a unit, a program, a pod's app label or a CA belongs to. */
export function subjectNamed(name: string): Subject {
  const stem = name.replace(/\.service$/, '');
  return Object.hasOwn(SUBJECTS, stem) ? SUBJECTS[stem]! : 'other';
}
