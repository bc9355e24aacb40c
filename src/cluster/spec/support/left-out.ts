import { words, type Section } from './section.js';

/** Extras and tuning without which the cluster is still the one asked for. */
export const LEFT_OUT: readonly Section[] = [
  {
    advice: 'Calico runs with its own default. Set FELIX_ and CALICO_ variables in calico_node_extra_envs.',
    names: words(`
      calico_apiserver_enabled calico_bpf_log_level calico_node_livenessprobe_timeout calico_node_readinessprobe_timeout
    `),
    defaults: {
      calico_cni_log_file_path: ['/var/log/calico/cni/cni.log'],
      calico_cni_name: ['k8s-pod-network'],
      calico_ds_nodeselector: ['kubernetes.io/os: linux'],
      calico_felix_prometheusgometricsenabled: [true],
      calico_felix_prometheusprocessmetricsenabled: [true],
      calico_felix_reporting_interval: ['0s'],
      calico_healthhost: ['localhost'],
      calico_iptables_lock_timeout_secs: [10],
      calico_loglevel: ['info'],
      calico_node_cpu_limit: [0, '300m'],
      calico_node_cpu_requests: ['150m'],
      calico_node_memory_limit: ['500M'],
      calico_node_memory_requests: ['64M'],
      calico_node_startup_loglevel: ['error'],
      calico_policy_controller_cpu_limit: ['1000m'],
      calico_policy_controller_cpu_requests: ['30m'],
      calico_policy_controller_deployment_nodeselector: ['kubernetes.io/os: linux'],
      calico_policy_controller_log_level: ['info'],
      calico_policy_controller_memory_limit: ['256M'],
      calico_policy_controller_memory_requests: ['64M'],
      calico_pool_name: ['default-pool'],
    },
  },
  {
    advice:
      "tsprov runs the images of the publisher's release. Choose that by its version, and a mirror by kube_image_repo, quay_image_repo, github_image_repo or docker_image_repo.",
    names: words(`
      calico_cni_version calico_policy_version kube_proxy_image_repo kubeadm_image_repo
    `),
    defaults: {
      flannel_cni_version: ['1.7.1-flannel1', '1.1.2', 'v1.1.2'],
      pod_infra_version: ['3.9'],
    },
  },
  {
    advice: "Cilium runs with its chart's default. Set the chart's value in cilium_extra_values.",
    names: words(`
      cilium_certgen_args cilium_hubble_export_dynamic_config_content cilium_hubble_export_dynamic_enabled
      cilium_remove_old_resources
    `),
    defaults: {
      cilium_agent_scrape_port: [9962],
      cilium_cert_dir: ['/etc/cilium/certs'],
      cilium_cpu_limit: ['500m'],
      cilium_cpu_requests: ['100m'],
      cilium_hubble_export_file_max_backups: [5],
      cilium_hubble_export_file_max_size_mb: [10],
      cilium_hubble_scrape_port: [9965],
      cilium_memory_limit: ['500M'],
      cilium_memory_requests: ['64M'],
      cilium_monitor_aggregation_flags: ['all'],
      cilium_operator_api_serve_addr: ['127.0.0.1:9234'],
      cilium_operator_scrape_port: [9963],
      cilium_rolling_restart_wait_retries_count: [30],
      cilium_rolling_restart_wait_retries_delay_seconds: [10],
    },
  },
  {
    advice: "Calico's IPv6 pool follows calico_vxlan_mode. Set that, and remove the line.",
    defaults: { calico_vxlan_mode_ipv6: [] },
  },
  {
    advice: 'Cilium follows ipv4_stack and ipv6_stack. Set those, and remove the line.',
    defaults: { cilium_enable_ipv4: [], cilium_enable_ipv6: [] },
  },
  {
    advice: 'Cilium keeps its identities in Kubernetes, and needs no access to etcd. Remove the line.',
    defaults: { cilium_identity_allocation_mode: [] },
  },
  {
    advice: 'tsprov installs one pod network. Put Cilium into tsprov_charts, or set kube_network_plugin: cilium.',
    names: words(`
      cilium_deploy_additionally
    `),
  },
  {
    advice: 'tsprov does not install that. Install it yourself, from its publisher.',
    names: words(`
      ambassador_enabled aws_ebs_csi_enabled azure_csi_enabled cephfs_provisioner_enabled cinder_csi_enabled
      csi_snapshot_controller_enabled deploy_netchecker gcp_pd_csi_enabled ingress_alb_enabled
      ingress_ambassador_enabled krew_enabled kube_network_plugin_multus node_feature_discovery_enabled nri_enabled
      nvidia_accelerator_enabled persistent_volumes_enabled prometheus_operator_crds_enabled rbd_provisioner_enabled
      registry_enabled scheduler_plugins_enabled upcloud_csi_enabled vsphere_csi_enabled
    `),
  },
  {
    advice: 'tsprov does not manage that on the hosts. Do it in a playbook of your own, with tsprov playbook.',
    names: words(`
      coreos_locksmithd_disable default_searchdomains disable_host_nameservers disable_ipv6_dns epel_enabled
      https_proxy_cert_file kubectl_alias no_proxy_exclude_workers rh_subscription_org_id rh_subscription_username
      skip_http_proxy_on_os_packages system_upgrade ubuntu_kernel_unattended_upgrades_disabled
      ubuntu_stop_unattended_upgrades
    `),
  },
  {
    advice: "tsprov sets only the servers in the time service's configuration. Edit the rest yourself.",
    names: words(`
      ntp_filter_interface ntp_force_sync_immediately ntp_interfaces ntp_tinker_panic
    `),
    defaults: {
      ntp_restrict: [['127.0.0.1', '::1']],
    },
  },
  {
    advice: 'Each node pulls its images from a registry. Where the nodes reach none, use tsprov bundle.',
    names: words(`
      download_run_once
    `),
  },
  {
    advice: 'tsprov makes no cgroups of its own: reserved resources are only kept from pods.',
    defaults: {
      kube_reserved_cgroups: ['/kube.slice'],
      kube_reserved_cgroups_for_service_slice: ['kube.slice'],
      kube_service_cgroups: ['system.slice', 'kube.slice'],
      kubelet_kubelet_cgroups: [
        '/system.slice/kubelet.service',
        '/kube.slice/kubelet.service',
        '/systemd/system.slice',
      ],
      kubelet_runtime_cgroups: [
        '/system.slice/containerd.service',
        '/kube.slice/containerd.service',
        '/systemd/system.slice',
      ],
      system_reserved_cgroups: ['/system.slice'],
      system_reserved_cgroups_for_service_slice: ['system.slice'],
    },
  },
  {
    advice: 'Pass the folder with kubelet_custom_flags and kube_kubeadm_controller_extra_args.',
    defaults: {
      kubelet_flexvolumes_plugins_dir: ['/usr/libexec/kubernetes/kubelet-plugins/volume/exec'],
    },
  },
  {
    advice: "kubeadm mounts the system's CAs. Mount others with apiserver_extra_volumes.",
    names: words(`
      ssl_ca_dirs
    `),
  },
  {
    advice: 'tsprov derives that by itself. Remove the line.',
    names: words(`
      audit_log_mountpath audit_policy_hostpath audit_policy_mountpath kube_apiserver_ip kube_etcd_cert_file
      kube_etcd_key_file kube_major_version
    `),
    defaults: {
      kube_etcd_cacert_file: ['ca.pem'],
      kubeadm_init_phases_skip_default: [['addon/coredns']],
    },
  },
  {
    advice: 'Install the cloud controller yourself. Until it runs, only the pod network and DNS start on a new node.',
    names: words(`
      external_cloud_provider
    `),
  },
  {
    advice:
      "The control plane and a worker's proxy to it are static pods. On workers with no such proxy, set staticPodPath to '' in kubelet_node_config_extra_args.",
    defaults: {
      kubelet_static_pod_path: ['/etc/kubernetes/manifests'],
    },
    isEmptyARequest: true,
  },
  {
    advice: 'Set it in etcd_extra_vars.',
    names: words(`
      etcd_experimental_enable_distributed_tracing
    `),
    defaults: {
      etcd_experimental_distributed_tracing_address: ['localhost:4317'],
      etcd_experimental_distributed_tracing_sample_rate: [100],
      etcd_experimental_distributed_tracing_service_name: ['etcd'],
      etcd_experimental_watch_progress_notify_interval: ['5s'],
    },
  },
  {
    advice:
      'The admin kubeconfig is artifacts/admin.conf beside the inventory; tsprov_admin_address sets what it dials.',
    names: words(`
      artifacts_dir
    `),
  },
  {
    advice: 'The local proxy listens on kube_apiserver_port, and has no other settings.',
    names: words(`
      loadbalancer_apiserver_pod_name
    `),
    defaults: {
      haproxy_config_dir: ['/etc/haproxy'],
      loadbalancer_apiserver_cpu_requests: ['25m'],
      loadbalancer_apiserver_healthcheck_port: [8081],
      loadbalancer_apiserver_keepalive_timeout: ['5m'],
      loadbalancer_apiserver_memory_requests: ['32M'],
      loadbalancer_apiserver_port: [6443],
      nginx_config_dir: ['/etc/nginx'],
    },
  },
  {
    advice: 'Cluster DNS runs without it. coredns_additional_configs adds lines to the main zone.',
    names: words(`
      coredns_pod_disruption_budget enable_nodelocaldns_secondary nodelocaldns_additional_configs
      nodelocaldns_bind_metrics_host_ip
    `),
    defaults: {
      coredns_deployment_nodeselector: ['kubernetes.io/os: linux'],
      coredns_replicas: [2],
      coredns_svc_name: ['coredns'],
      nodelocaldns_cpu_requests: ['100m'],
      nodelocaldns_ds_nodeselector: ['kubernetes.io/os: linux'],
      nodelocaldns_memory_limit: ['200Mi'],
      nodelocaldns_memory_requests: ['70Mi'],
    },
  },
  {
    advice: "The program runs with its publisher's default. Remove the line.",
    names: words(`
      cert_manager_http_proxy cert_manager_https_proxy cert_manager_no_proxy cert_manager_trusted_internal_ca
      containerd_debug_address containerd_debug_format containerd_metrics_address containerd_metrics_grpc_histogram
      containerd_tracing_enabled kube_proxy_client_accept_content_types kube_proxy_client_kubeconfig
      local_path_provisioner_debug local_path_provisioner_resources
    `),
    defaults: {
      cert_manager_leader_election_namespace: ['kube-system'],
      cert_manager_user: [1001],
      containerd_debug_gid: [0],
      containerd_debug_level: ['info'],
      containerd_debug_uid: [0],
      containerd_disable_hugetlb_controller: [true],
      containerd_discard_unpacked_layers: [true],
      containerd_grpc_max_recv_message_size: [16777216],
      containerd_grpc_max_send_message_size: [16777216],
      containerd_limit_core: ['infinity'],
      containerd_limit_mem_lock: ['infinity'],
      containerd_limit_proc_num: ['infinity'],
      containerd_oom_score: [0],
      containerd_tolerate_missing_hugetlb_controller: [true],
      flannel_cpu_limit: ['300m'],
      flannel_cpu_requests: ['150m'],
      flannel_memory_limit: ['500M'],
      flannel_memory_requests: ['64M'],
      k8s_image_pull_policy: ['IfNotPresent'],
      kube_proxy_client_burst: [10],
      kube_proxy_client_content_type: ['application/vnd.kubernetes.protobuf'],
      kube_proxy_client_qps: [5],
      kube_proxy_config_sync_period: ['15m0s'],
      kube_proxy_min_sync_period: ['0s'],
      kube_proxy_oom_score_adj: [-999],
      kube_proxy_sync_period: ['30s'],
      metallb_log_level: ['info'],
    },
  },
  {
    advice:
      'tsprov installs only runc. Install the runtime and its RuntimeClass yourself, and list it in containerd_additional_runtimes.',
    names: words(`
      crun_enabled gvisor_enabled kata_containers_enabled youki_enabled
    `),
  },
  {
    advice: `To install it, write: tsprov_charts: [{ name: local-volumes, namespace: kube-system, repo: "https://kubernetes-sigs.github.io/sig-storage-local-static-provisioner", chart: local-static-provisioner, version: 2.8.0, values: { classes: [{ name: local-storage, hostDir: /mnt/disks, storageClass: true }] } }]`,
    names: words(`
      local_volume_provisioner_enabled
    `),
  },
  {
    advice: "Put Cilium's own resources into tsprov_manifests, and the chart's values into cilium_extra_values.",
    names: words(`
      cilium_gateway_api_enabled
    `),
  },
  {
    advice: 'For static tokens, pass token-auth-file in kube_kubeadm_apiserver_extra_args, and mount your file.',
    names: words(`
      kube_token_auth
    `),
  },
  {
    advice: 'Kubespray no longer reads that either. Write it as containerd_registries_mirrors.',
    names: words(`
      containerd_insecure_registries
    `),
    defaults: {
      containerd_registries: [{ 'docker.io': 'https://registry-1.docker.io' }],
    },
  },
  {
    advice: 'That is the form of older releases. Write it as metallb_config.',
    names: words(`
      metallb_additional_address_pools metallb_auto_assign metallb_avoid_buggy_ips metallb_controller_tolerations
      metallb_ip_range metallb_peers metallb_pool_name
    `),
    defaults: {
      metallb_controller_nodeselector: [{ 'kubernetes.io/os': 'linux' }],
      metallb_protocol: ['layer2'],
      metallb_speaker_nodeselector: [{ 'kubernetes.io/os': 'linux' }],
      metallb_speaker_tolerations: [
        [{ effect: 'NoSchedule', key: 'node-role.kubernetes.io/control-plane', operator: 'Exists' }],
      ],
    },
  },
  {
    advice: "Kubespray no longer reads that either. Set the chart's value in cilium_extra_values.",
    names: words(`
      cilium_agent_custom_args cilium_clusterrole_rules_operator_extra_vars cilium_enable_well_known_identities
      cilium_ipsec_node_encryption cilium_operator_custom_args cilium_wireguard_userspace_fallback
    `),
    defaults: {
      cilium_disable_cnp_status_updates: [true],
      cilium_enable_bpf_clock_probe: [true],
      cilium_enable_remote_node_identity: [true],
      cilium_ip_masq_resync_interval: ['60s'],
    },
  },
  {
    advice:
      'Kubernetes has had no PodSecurityPolicy since 1.25. Its successor is set up by kube_pod_security_use_default.',
    names: words(`
      podsecuritypolicy_enabled
    `),
  },
  {
    advice: 'Kubespray no longer reads that either. Remove the line.',
    names: words(`
      cilium_enable_legacy_services cilium_tofqdns_enable_poller dynamic_kubelet_configuration flannel_public_ip
      kube_apiserver_insecure_port kube_basic_auth
    `),
    defaults: {
      calico_cni_pool: [true],
      calico_cni_pool_ipv6: [true],
    },
  },
];
