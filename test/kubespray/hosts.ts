// The hosts that kubespray's playbooks run on.
import { connectEngine, engineTraits } from '../../src/lab/engine.js';
import type { LabGroups } from '../../src/lab/options.js';
import type { LabHosts } from '../support/lab-hosts.js';
import { temporaryLab } from '../support/lab.js';
import { startGuestPair } from '../vm/guest-pair.js';
import { COMPONENTS } from '../../src/cluster/components/kubelet/static-pod.js';

export const PACKAGES = ['rsync', 'socat', 'openssl', 'iputils-ping', 'e2fsprogs', 'unzip'];

export interface KubesprayHosts {
  readonly lab: LabHosts;
  readonly architecture: string;
  /** The last worker has no other place in the control plane, so it can be added and removed. */
  readonly groups: LabGroups;
  /** What kubespray needs on this kind of host. */
  readonly variables: object;
  /** Lets the hosts reach these ports of the gateway, if they do not anyway. */
  readonly reach?: (ports: readonly string[]) => Promise<unknown>;
  readonly remove: () => Promise<unknown>;
}

/** Quick, but not for Ansible: a machine has gone down while it ran kubespray on hosts that shared its kernel. */
export async function threeContainers(): Promise<KubesprayHosts> {
  const { lab, remove } = await temporaryLab({ kind: 'node', nodes: 3, python: true, packages: PACKAGES });
  const { architecture } = await engineTraits(await connectEngine());
  const groups = { etcd: ['node1', 'node2', 'node3'], controlPlane: ['node1', 'node2'], workers: ['node2', 'node3'] };
  const variables = { kubelet_protect_kernel_defaults: false, kubeadm_ignore_preflight_errors: ['all'] };
  return { lab, architecture, groups, variables, remove };
}

/** A TLS handshake each second fills an emulated processor, and the kubelet then kills what answers late. */
function withRareProbes(name: string) {
  const readiness = name === 'kube-controller-manager' ? {} : { readinessProbe: { periodSeconds: 60 } };
  const probes = { livenessProbe: { periodSeconds: 3600 }, ...readiness };
  return { target: name, type: 'strategic', patch: { spec: { containers: [{ name, ...probes }] } } };
}

export async function twoGuests(): Promise<KubesprayHosts> {
  const lab = await startGuestPair(['python3', 'python3-apt', ...PACKAGES]);
  const groups = { etcd: ['node1'], controlPlane: ['node1'], workers: ['node1', 'node2'] };
  const variables = {
    ...{ kubeadm_init_timeout: '900s', kubeadm_join_timeout: '600s' },
    // An emulated API server is too slow to renew a lease in time, and a leader that loses it exits.
    kube_kubeadm_controller_extra_args: { 'leader-elect': 'false' },
    kube_kubeadm_scheduler_extra_args: { 'leader-elect': 'false' },
    kubeadm_patches: COMPONENTS.map(withRareProbes),
    // On Debian, kubespray would hand CoreDNS the stub of systemd-resolved.
    kube_resolv_conf: '/run/systemd/resolve/resolv.conf',
  };
  return { lab, architecture: 'amd64', groups, variables, reach: lab.reach, remove: lab.down };
}
