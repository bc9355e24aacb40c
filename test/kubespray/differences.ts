// The differences between the two tools' settings that are known. Any other fails the comparison.

const anyOf = (patterns: string) => new RegExp(`^(${patterns.trim().split(/\s+/).join('|')})$`);

/** Other words for the same thing, whatever the inventory says. */
export const EQUIVALENT = anyOf(
  [
    // kubeadm derives these from `networking`, and the server ignores the count.
    'api.service-cluster-ip-range controllers.(cluster-cidr|service-cluster-ip-range) api.apiserver-count',
    // Each tool mounts its own files.
    'api.admission-control-config-file api.volume./etc/kubernetes(/admission-controls|/audit-policy.*)?',
    'scheduler.config scheduler.volume./etc/kubernetes/kubescheduler-config.yaml',
    // tsprov hands etcd its settings itself, and installs CoreDNS itself.
    'etcd.ETCD_INITIAL_CLUSTER kubeadm.dns.*',
    // A link leads to the one socket, kubeadm passes the name to kube-proxy, and no kubelet bootstraps.
    'kubelet.containerRuntimeEndpoint proxy.hostnameOverride kubeletFlag.bootstrap-kubeconfig containerd.version',
    // Without it containerd 2 unpacks for no other snapshotter than its default.
    'containerd.plugins.io.containerd.transfer.v1.local.unpack_config',
    // The kubelet infers it from maxParallelImagePulls, and these are containerd's default folders.
    'kubelet.serializeImagePulls containerd.cdi_spec_dirs',
  ].join(' '),
);

/** One tool spells out what the program, or kubeadm, does anyway. That holds only for the value of an empty inventory. */
export const PROGRAM_DEFAULTS = anyOf(`
  api.(allow-privileged|anonymous-auth|authorization-mode|bind-address|default-.*-toleration-seconds|storage-backend)
  api.(enable-aggregator-routing|endpoint-reconciler-type|etcd-compaction-interval|event-ttl|request-timeout)
  api.service-account-lookup api.volume./usr/share/ca-certificates
  controllers.(configure-cloud-routes|leader-elect-.*|node-monitor-period|terminated-pod-gc-threshold)
  scheduler.leader-elect-.* kubeadm.(caCertificateValidityPeriod|certificateValidityPeriod|encryptionAlgorithm)
  containerd.(cni|debug|grpc|metrics|plugins.io.containerd.nri)\\..* containerd.(\\w+_hugetlb_controller|oom_score|state)
  containerd.(default_runtime_name|disable_apparmor|enable_selinux|image_pull_progress_timeout|snapshotter)
  containerd.(max_container_log_line_size|restrict_oom_score_adj)
  etcd.ETCD_(LOGGER|LOG_LEVEL|MAX_\\w+|METRICS|PROXY)
  kubelet.(containerLogMax\\w+|eventRecordQPS|maxParallelImagePulls|nodeStatusUpdateFrequency|podPidsLimit|readOnlyPort)
  proxy.(clientConnection|conntrack|iptables|ipvs)\\..* proxy.(configSyncPeriod|enableProfiling|\\w+BindAddress|oomScoreAdj)
`);

interface Documented {
  /** How its row in docs/migrating.md starts. */
  readonly subject: string;
  readonly paths: RegExp;
  /** The variables that move these paths under one tool alone. Every other has to move them alike. */
  readonly variables?: RegExp;
}

const row = (subject: string, paths: string, variables?: string): Documented => ({
  subject,
  paths: anyOf(paths),
  ...(variables && { variables: anyOf(variables) }),
});

export const DOCUMENTED: readonly Documented[] = [
  row('`kube_proxy_mode` unset', 'proxy.mode'),
  row('`enable_nodelocaldns` unset', 'kubelet.clusterDNS', 'dns_mode'),
  row('Reserved resources', 'kubelet.(kube|system)Reserved\\..*', '(kube|system)_reserved'),
  row('Cgroups', 'kubelet.\\w+Cgroups? kubeletFlag.runtime-cgroups', '(kube|system)_reserved'),
  row('Swap', 'kubelet.memorySwap.swapBehavior', 'kubelet_fail_swap_on kubelet_swap_behavior'),
  row('`kubelet_protect_kernel_defaults` unset', 'kubelet.protectKernelDefaults'),
  row('The kubelet', 'kubelet.(address|enableProfilingHandler) kubeletFlag.v', 'ip ipv4_stack'),
  row('The controller manager and the scheduler', '(controllers|scheduler).bind-address'),
  row('kube-proxy without IPv4', 'proxy.bindAddress', 'ipv4_stack'),
  row('`etcd_access_address`', 'kubeadm.etcd.external.endpoints', 'etcd_access_address'),
  row('The audit policy', 'api.volume./var/log/audit', 'kubernetes_audit'),
  row('`kube_vip_address` without kube-vip', 'api.name.other', 'kube_vip_address'),
  row('A silent node', 'controllers.node-monitor-grace-period'),
  row('The API server', 'api.(kubelet-preferred-address-types|shutdown-watch-termination-grace-period)'),
  row(
    '`kube_apiserver_service_account_lookup: false`',
    'api.service-account-lookup',
    'kube_apiserver_service_account_lookup',
  ),
  row(
    "The workers' way to the API",
    'kubeadm.controlPlaneEndpoint',
    'ip kube_apiserver_port loadbalancer_apiserver_localhost',
  ),
  row(
    'Pod ranges of nodes',
    'controllers.(allocate-node-cidrs|node-cidr-mask-size-ipv.)',
    'kube_network_\\w+ ipv6_stack enable_dual_stack_networks',
  ),
  row("etcd's members", 'etcd.ETCD_NAME etcdName.etcd(\\.kube-system.*)?', 'cluster_name dns_domain'),
  row("etcd's settings", 'etcd.ETCD_(ENABLE_V2|EXPERIMENTAL_WATCH_\\w+|SNAPSHOT_COUNT)'),
  row(
    'containerd',
    'containerd.(enable_unprivileged_\\w+|discard_unpacked_layers|runtimes.runc.base_runtime_spec)',
    'containerd_version',
  ),
];
