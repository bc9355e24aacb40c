import { optional, passedTo, setting } from '../declare.js';
import * as kind from '../kinds.js';
import { duration, featureGates, items, quantity, record, secret } from '../records.js';

const etcd = passedTo("etcd's");
const kubelet = passedTo("The kubelet's");
const containerd = passedTo("containerd's");

const textByName = kind.textMapping(/^[\w.-]+$/, kind.text, 'a mapping of names to values');
const limit: kind.Kind<number> = {
  expected: 'a whole number, or -1 for no limit',
  parse: (value) => (value === -1n || value === '-1' ? -1 : kind.integer(0).parse(value)),
};

export function etcdVariableOf(flag: string): string {
  return `ETCD_${flag.toUpperCase().replaceAll('-', '_')}`;
}

const namedValues = kind.textMapping(
  /^([A-Z_][A-Z0-9_]*|[a-z][a-z0-9-]*)$/,
  kind.text,
  "a mapping of environment variables, or etcd's flags, to values",
);

/** For etcd in pods, kubespray takes the names of flags. */
export const etcdSettings: typeof namedValues = {
  ...namedValues,
  parse(value) {
    const named = namedValues.parse(value);
    return (
      named &&
      Object.fromEntries(
        Object.entries(named).map(([name, text]) => [/^[a-z]/.test(name) ? etcdVariableOf(name) : name, text]),
      )
    );
  },
};

export const etcdEnvironmentVariables = {
  etcd_compaction_retention: etcd('ETCD_AUTO_COMPACTION_RETENTION', kind.word),
  etcd_snapshot_count: etcd('ETCD_SNAPSHOT_COUNT', kind.integer(1)),
  etcd_max_request_bytes: etcd('ETCD_MAX_REQUEST_BYTES', kind.integer(1)),
  etcd_max_snapshots: etcd('ETCD_MAX_SNAPSHOTS', kind.integer(0)),
  etcd_max_wals: etcd('ETCD_MAX_WALS', kind.integer(0)),
  etcd_experimental_initial_corrupt_check: {
    ...etcd('ETCD_EXPERIMENTAL_INITIAL_CORRUPT_CHECK', kind.flag),
    meaning:
      "Have a member compare its data with its peers' as it starts. Unset, it is on from a member's next restart",
  },
  etcd_log_level: etcd('ETCD_LOG_LEVEL', kind.oneOf('debug', 'info', 'warn', 'error', 'panic', 'fatal')),
  etcd_metrics: etcd('ETCD_METRICS', kind.oneOf('basic', 'extensive')),
  etcd_listen_metrics_urls: etcd('ETCD_LISTEN_METRICS_URLS', kind.text),
  etcd_tls_cipher_suites: etcd('ETCD_CIPHER_SUITES', items(kind.word)),
};

export const kubeletFields = {
  kube_read_only_port: kubelet('readOnlyPort', kind.integer(0, 65535)),
  kubelet_pod_pids_limit: kubelet('podPidsLimit', limit),
  kubelet_logfiles_max_nr: kubelet('containerLogMaxFiles', kind.integer(2)),
  kubelet_logfiles_max_size: kubelet('containerLogMaxSize', quantity),
  kubelet_status_update_frequency: kubelet('nodeStatusUpdateFrequency', duration),
  kubelet_event_record_qps: kubelet('eventRecordQPS', kind.integer(0)),
  kubelet_image_gc_high_threshold: kubelet('imageGCHighThresholdPercent', kind.integer(0, 100)),
  kubelet_image_gc_low_threshold: kubelet('imageGCLowThresholdPercent', kind.integer(0, 100)),
  kubelet_shutdown_grace_period: kubelet('shutdownGracePeriod', duration),
  kubelet_shutdown_grace_period_critical_pods: kubelet('shutdownGracePeriodCriticalPods', duration),
  kubelet_streaming_connection_idle_timeout: kubelet('streamingConnectionIdleTimeout', duration),
  kubelet_make_iptables_util_chains: kubelet('makeIPTablesUtilChains', kind.flag),
  kubelet_seccomp_default: kubelet('seccompDefault', kind.flag),
  kubelet_cpu_manager_policy: kubelet('cpuManagerPolicy', kind.oneOf('none', 'static')),
  kubelet_cpu_manager_policy_options: kubelet('cpuManagerPolicyOptions', textByName),
  kubelet_topology_manager_policy: kubelet('topologyManagerPolicy', kind.word),
  kubelet_topology_manager_scope: kubelet('topologyManagerScope', kind.oneOf('container', 'pod')),
  kubelet_swap_behavior: kubelet('memorySwap.swapBehavior', kind.word),
};

export const containerdFields = {
  containerd_max_container_log_line_size: containerd('max_container_log_line_size', limit),
  containerd_enable_unprivileged_ports: containerd('enable_unprivileged_ports', kind.flag),
  containerd_enable_unprivileged_icmp: containerd('enable_unprivileged_icmp', kind.flag),
  containerd_enable_selinux: containerd('enable_selinux', kind.flag),
  containerd_disable_apparmor: containerd('disable_apparmor', kind.flag),
  containerd_image_pull_progress_timeout: containerd('image_pull_progress_timeout', duration),
  enable_cdi: containerd('enable_cdi', kind.flag),
};

const registryLogin = record({ registry: kind.text }, { username: kind.text, password: kind.text, auth: kind.text });
const runtimeName = kind.matching(/^[\w-]+$/, 'letters, digits, dashes and underscores');
// containerd has read neither `engine` nor `root` since its first shim went.
const runtimeFields = {
  options: textByName,
  base_runtime_spec: kind.oneOf('cri-base.json'),
  engine: kind.oneOf(''),
  root: kind.oneOf(''),
};
const runtime = record({ name: runtimeName, type: kind.word }, runtimeFields);
const scalarsByName: kind.Kind<kind.JsonObject> = {
  expected: 'a mapping of fields to texts, numbers or switches',
  parse(value) {
    const fields = kind.mapping.parse(value);
    const isPlain = Object.entries(fields ?? {}).every(
      ([name, field]) => /^(?!sandbox_image$)\w+$/.test(name) && typeof field !== 'object',
    );
    return isPlain ? fields : undefined;
  },
};
const runc = record({ name: kind.oneOf('runc'), type: kind.oneOf('io.containerd.runc.v2') }, runtimeFields);
const sysctl = record({ name: kind.matching(/^[\w./-]+$/, ''), value: kind.text }, {});

export const nodeVariables = {
  ...etcdEnvironmentVariables,
  containerd_registry_auth: setting(
    secret(items(registryLogin)),
    [],
    'Logins: `registry` with `username` and `password`, or with `auth`',
  ),
  ...containerdFields,
  containerd_additional_runtimes: setting(
    items(runtime),
    [],
    'More runtimes, which you install: `name`, `type` and `options`',
  ),
  containerd_runc_runtime: optional(runc, 'The same of runc, whose `options` are added to its own'),
  containerd_extra_runtime_args: setting(scalarsByName, {}, "More fields for containerd's CRI plugin"),
  containerd_snapshotter: setting(kind.word, 'overlayfs', 'Its snapshotter, whose file system you prepare'),
  containerd_default_runtime: setting(runtimeName, 'runc', 'Runtime of the pods that name no class'),
  additional_sysctl: setting(items(sysctl), [], 'More kernel parameters of a node: `name` and `value`'),
  kubelet_protect_kernel_defaults: optional(
    kind.flag,
    'Set the kernel parameters that the kubelet needs, and forbid it to change them',
  ),
  cloud_provider: optional(kind.oneOf('external'), 'Leave a new node to a cloud controller'),
  kubelet_systemd_hardening: setting(kind.flag, false, 'Let the kubelet talk only to `kubelet_secure_addresses`'),
  kubelet_secure_addresses: optional(
    kind.matching(/^[\w.:/ -]+$/, 'addresses and ranges, with spaces between them'),
    "As for systemd's `IPAddressAllow`; those of the nodes, the pods and the API's balancer when unset",
  ),
  kube_reserved: setting(kind.flag, false, "Keep resources from pods for Kubernetes' own programs"),
  kube_cpu_reserved: optional(quantity, '100m with `kube_reserved`'),
  kube_memory_reserved: optional(quantity, '256Mi with `kube_reserved`'),
  kube_ephemeral_storage_reserved: optional(quantity, '500Mi with `kube_reserved`'),
  kube_pid_reserved: optional(quantity, '1000 with `kube_reserved`'),
  kube_master_cpu_reserved: optional(quantity, 'On a control-plane host'),
  kube_master_memory_reserved: optional(quantity, 'On a control-plane host'),
  kube_master_ephemeral_storage_reserved: optional(quantity, 'On a control-plane host'),
  kube_master_pid_reserved: optional(quantity, 'On a control-plane host'),
  system_reserved: setting(kind.flag, false, 'Keep resources from pods for the system'),
  system_cpu_reserved: optional(quantity, '500m with `system_reserved`'),
  system_memory_reserved: optional(quantity, '512Mi with `system_reserved`'),
  system_ephemeral_storage_reserved: optional(quantity, '500Mi with `system_reserved`'),
  system_pid_reserved: optional(quantity, '1000 with `system_reserved`'),
  system_master_cpu_reserved: optional(quantity, 'On a control-plane host'),
  system_master_memory_reserved: optional(quantity, 'On a control-plane host'),
  system_master_ephemeral_storage_reserved: optional(quantity, 'On a control-plane host'),
  system_master_pid_reserved: optional(quantity, 'On a control-plane host'),
  eviction_hard: setting(textByName, {}, 'Thresholds of eviction'),
  eviction_hard_control_plane: setting(textByName, {}, 'Those of a control-plane host, if they differ'),
  kube_log_level: optional(kind.integer(0), "The kubelet's `--v`"),
  kubelet_feature_gates: setting(featureGates, [], 'In place of `kube_feature_gates`'),
  kubelet_max_parallel_image_pulls: setting(kind.integer(1), 1, 'Images that are pulled at once'),
  kubelet_node_config_extra_args: setting(kind.mapping, {}, 'As `kubelet_config_extra_args`, for `kube_node`'),
  kubelet_node_custom_flags: setting(
    kind.listOf(kind.matching(/^--\P{Cc}+$/u, 'a --flag')),
    [],
    'More kubelet flags for `kube_node`',
  ),
  ...kubeletFields,
  kube_vip_interface: optional(kind.word, "Interface of kube-vip's address; that of the default route when unset"),
  kube_vip_services_interface: optional(kind.word, "Interface of the services' addresses"),
  kube_vip_bgp_routerid: optional(kind.ipAddress(4), "kube-vip's BGP router ID; the host's address when unset"),
};
