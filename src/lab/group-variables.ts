import type { LabArtifacts } from './artifacts/index.js';
import type { Endpoint } from './record.js';

export type Variables = Readonly<Record<string, unknown>>;

/** A lab's group_vars. They are settings that any user could make: the product has no lab mode. */
export interface GroupVariables {
  readonly lab: Variables;
  /** What only hosts in containers need. */
  readonly containers?: Variables;
}

/** There the kubelet and kube-proxy may not set the kernel's parameters, nor containerd load an AppArmor profile. */
const inUserNamespace: Variables = {
  kubelet_feature_gates: ['KubeletInUserNamespace=true'],
  kube_proxy_conntrack_tcp_established_timeout: '0s',
  kube_proxy_conntrack_tcp_close_wait_timeout: '0s',
  containerd_disable_apparmor: true,
};

/** `forwardedApi` is where this machine reaches the API server, if not at the host's own address. */
export function groupVariables(
  artifacts: LabArtifacts | undefined,
  hostsAre: 'containers' | 'rootless containers' | 'machines',
  forwardedApi?: Endpoint,
): GroupVariables {
  const waivers = artifacts?.waivers ?? [];
  const lab = {
    ...artifacts?.variables,
    kube_network_plugin: 'bridge',
    tsprov_admin_address: forwardedApi && `${forwardedApi.address}:${forwardedApi.port}`,
    kubeadm_ignore_preflight_errors: waivers,
  };
  if (hostsAre === 'machines') return { lab };
  const containers = {
    kube_proxy_conntrack_max_per_core: 0,
    kubelet_fail_cgroup_v1: false,
    // At its start Felix would look for its BPF programs in the kernel, which is the machine's.
    calico_node_extra_envs: { FELIX_XDPENABLED: 'false', FELIX_DebugSkipCTLBCleanup: 'true' },
    containerd_restrict_oom_score_adj: true,
    containerd_limit_open_file_num: 20000,
    containerd_base_runtime_spec_rlimit_nofile: 16384,
    // This check wants the kernel's build configuration, which a container does not see.
    kubeadm_ignore_preflight_errors: [...waivers, 'SystemVerification'],
    ...(hostsAre === 'rootless containers' && inUserNamespace),
  };
  return { lab: { ...lab, kubeadm_ignore_preflight_errors: undefined }, containers };
}
