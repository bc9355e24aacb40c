import { words, type Section } from './section.js';

/** Variables whose value makes no difference to what tsprov builds. */
export const NO_EFFECT: readonly Section[] = [
  {
    advice: 'It belongs to a part of Calico that tsprov does not install.',
    pattern: /^typha_/,
    names: words(`
      calico_baremetal_nodename calico_bpf_service_mode calico_cert_dir calico_kubeconfig_wait_timeout
      calico_upgrade_enabled calico_wireguard_packages calico_wireguard_repo
    `),
  },
  {
    advice: 'Under kubespray too, the pool follows calico_ipip_mode alone.',
    names: words(`
      calico_ipv4pool_ipip
    `),
  },
  {
    advice: 'tsprov has its own downloads: see Downloads in docs/cluster.md.',
    pattern:
      /^download_|^image_|_image_(repo|tag)$|_(checksums?|download_url|supported_versions)$|_image_(info|pull)_command$/,
    names: words(`
      argocd_install_url
      calico_apiserver_version calico_ctl_version calico_flexvol_version calico_typha_version cilium_cli_version
      cilium_min_version_required coredns_image_is_namespaced debian_repo dnsautoscaler_version downloads files_repo
      kube_version_min_required kubeadm_image_pull_serial kubeadm_images kubeadm_version local_release_dir
      nerdctl_version registry_host skip_downloads skip_kubeadm_images storage_googleapis_url ubuntu_repo yq_version
      yum_repo
    `),
  },
  {
    advice: 'It counts only with route reflectors.',
    names: words(`
      cluster_id
    `),
  },
  {
    advice: 'cilium_enable_hubble alone brings the relay and its certificates, and cilium_hubble_metrics the metrics.',
    names: words(`
      cilium_enable_hubble_metrics cilium_hubble_install cilium_hubble_tls_generate
    `),
  },
  {
    advice: 'It tunes a DNS autoscaler or a second DNS server, which tsprov does not run.',
    names: words(`
      coredns_ordinal_suffix coredns_pod_disruption_budget_max_unavailable dns_autoscaler_affinity
      dns_autoscaler_cpu_requests dns_autoscaler_deployment_nodeselector dns_autoscaler_extra_tolerations
      dns_autoscaler_memory_requests dns_cores_per_replica dns_nodes_per_replica dns_prevent_single_point_failure
      enable_dns_autoscaler nodelocaldns_second_health_port nodelocaldns_secondary_prometheus_port
      nodelocaldns_secondary_skew_seconds skydns_server_secondary
    `),
  },
  {
    advice:
      "tsprov puts nothing of the cluster into the hosts' resolver or /etc/hosts, so they do not resolve the names of services.",
    names: words(`
      cloud_resolver dns_attempts dns_late dns_servers dns_timeout etc_hosts_localhost_entries kube_dns_servers ndots
      populate_inventory_to_hosts_file populate_loadbalancer_apiserver_to_hosts_file
      populate_localhost_entries_to_hosts_file remove_default_searchdomains resolveconf_cloud_init_conf systemd_resolved_disable_stub_listener
    `),
  },
  {
    advice: 'A host keeps the time service that it has, and otherwise gets chrony.',
    names: words(`
      ntp_driftfile ntp_package
    `),
  },
  {
    advice: 'It is for a kubespray playbook other than cluster.yml.',
    pattern: /^(drain|upgrade)_/,
    names: words(`
      allow_ungraceful_removal cri_stop_containers_grace_period delete_node_delay_seconds delete_node_retries
      etcd_backup_prefix etcd_snapshot flush_iptables kubeadm_upgrade_auto_cert_renewal
      kubeadm_upgrade_node_phases_skip kubeadm_upgrade_node_phases_skip_default node post_upgrade_hooks
      reset_confirmation reset_nodes reset_restart_network reset_restart_network_service_name skip_confirmation
      system_upgrade_reboot
    `),
  },
  {
    advice: 'It belongs to a container runtime that tsprov does not install.',
    pattern: /^(docker|dockerproject|crio|cri_dockerd|podman|kata|gvisor|youki|crun|skopeo|nerdctl|nri)_/,
    names: words(`
      container_manager_on_localhost containerd_debian_repo_base_url containerd_debian_repo_component
      containerd_debian_repo_gpgkey containerd_debian_repo_repokey containerd_fedora_repo_base_url
      containerd_fedora_repo_gpgkey containerd_package containerd_package_info containerd_repo_info
      containerd_ubuntu_repo_base_url containerd_ubuntu_repo_component containerd_ubuntu_repo_gpgkey
      containerd_ubuntu_repo_repokey runc_enabled runc_package_name runc_runtime
    `),
  },
  {
    advice: 'It belongs to a pod network that tsprov does not install.',
    pattern: /^(weave|kube_ovn|kube_router|macvlan|multus|canal|custom_cni)_/,
    names: words(`
      enable_nat_default_gateway mtu
    `),
  },
  {
    advice: 'It belongs to a cloud integration that tsprov does not install.',
    pattern: /^(external_)?(aws|azure|cinder|gcp|gce|vsphere|openstack|upcloud|oci|oracle|hcloud|huawei|huaweicloud)_/,
    names: words(`
      expand_persistent_volumes growpart_azure_enabled restrict_az_provisioning storage_account_type storage_classes
      volume_cross_zone_attachment
    `),
  },
  {
    advice: 'It belongs to an add-on that tsprov does not install.',
    pattern:
      /^(cephfs|rbd|ingress|alb|netchecker|netcheck|dashboard|registry|local_volume|krew|node_feature_discovery|scheduler_plugins|nvidia|csi|snapshot|kubelet_csr_approver|prometheus_operator|rh_subscription)_/,
    names: words(`
      agent_report_interval k8s_namespace namespace
    `),
  },
  {
    advice: 'It belongs to a feature that tsprov does not set up.',
    names: words(`
      containerd_tracing_endpoint containerd_tracing_protocol containerd_tracing_sampling_ratio
      containerd_tracing_service_name default_kubelet_config_dir dynamic_kubelet_configuration_dir
      etcd_events_access_address etcd_events_access_addresses etcd_events_access_addresses_list
      etcd_events_access_addresses_semicolon etcd_events_client_url etcd_events_data_dir etcd_events_peer_addresses
      etcd_events_peer_url etcd_metrics_addresses etcd_metrics_service_labels kube_apiserver_tracing_endpoint
      kube_apiserver_tracing_sampling_rate_per_million kube_node_addresses kube_token_dir kube_users kubelet_config_dir
      kubelet_tracing_endpoint kubelet_tracing_sampling_rate_per_million podsecuritypolicy_privileged_spec
      podsecuritypolicy_restricted_spec
    `),
  },
  {
    advice: 'tsprov makes no cgroups of its own, and sets no limits on services.',
    names: words(`
      etcd_blkio_weight etcd_cpu_limit etcd_memory_limit kubelet_config_extra_args_cgroupfs
      kubelet_kubelet_cgroups_cgroupfs kubelet_runtime_cgroups_cgroupfs
    `),
  },
  {
    advice: 'tsprov makes no accounts: the files belong to root.',
    names: words(`
      adduser addusers cni_bin_owner etcd_cert_dir_mode etcd_cert_group etcd_owner kube_cert_group kube_owner
    `),
  },
  {
    advice: 'artifacts/admin.conf is always written.',
    names: words(`
      kubeconfig_localhost
    `),
  },
  {
    advice: 'tsprov has its own preflight; tsprov_waive passes over one of its checks.',
    names: words(`
      allow_unsupported_distribution_setup containerd_supported_distributions debian_os_family_extensions
      ignore_assert_errors kubeadm_config_validate_enabled minimal_master_memory_mb minimal_node_memory_mb
      ping_access_ip redhat_os_family_extensions supported_os_distributions
    `),
  },
  {
    advice: 'The kubelet runs with its own default. To change that, use kubelet_config_extra_args.',
    names: words(`
      kubelet_systemd_wants_dependencies
    `),
  },
  {
    advice: "It is for Ansible's own modules or connections; tsprov needs no Python on a host.",
    pattern: /^ansible_/,
  },
  {
    advice: "It steers kubespray's own tasks, or is a value that they derive.",
    names: words(`
      _host_architecture_groups _host_os_groups additional_no_proxy_list audit_log_name audit_policy_name bootstrap_os
      centos_fastestmirror_enabled common_required_pkgs conntrack_modules containerd_systemd_dir
      containerd_use_config_path control_plane_health_retries control_plane_node_become_ready_tries coreos_auto_upgrade
      credentials_dir disable_fapolicyd discovery_timeout etcd_node_cert_hosts etcd_retries etcd_script_dir
      fedora_coreos_packages first_kube_control_plane force_certificate_regeneration force_etcd_cert_refresh
      helm_deployment_type host_architecture host_os is_etcd_master is_fedora_coreos is_kube_master
      kube_apiserver_client_cert kube_apiserver_client_key kube_apiserver_count kube_cert_compat_dir
      kube_proxy_ipvs_modules kube_proxy_nodeselector kube_script_dir kubeadm_certificate_key kubeadm_config_api_version
      kubeadm_control_plane kubeadm_init_timeout kubeadm_join_phases_skip_default kubeadm_join_timeout
      kubeadm_patches_dir kubeadm_refresh_token kubeadm_scale_down_coredns_enabled kubeadm_token
      kubeadm_use_file_discovery kubectl kubelet_deployment_type kubernetes_user_manifests_path leave_etc_backup_files
      openeuler_metalink_enabled pkg_install_retries pkg_install_timeout proxy_disable_env proxy_env proxy_env_defaults
      retry_stagger rhel_enable_repos secrets_encryption_query ssh_bastion_config_name ssh_bastion_confing__name
      sysctl_file_path sysctl_ignore_unknown_keys unsafe_show_logs use_oracle_public_repo yum_repo_dir
    `),
  },
];
