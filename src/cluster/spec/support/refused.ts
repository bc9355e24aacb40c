import { words, type Section } from './section.js';

/** Settings that ask for another cluster than tsprov would build. Ignoring them would mislead. */
export const REFUSED: readonly Section[] = [
  {
    advice:
      'tsprov installs only containerd and runc. Install another runtime yourself and list it in containerd_additional_runtimes, or stay with kubespray for this cluster.',
    names: words(`
      containerd_base_runtime_specs containerd_default_base_runtime_spec_patch containerd_extra_args
    `),
    defaults: {
      container_manager: ['containerd'],
      containerd_use_systemd_cgroup: [true],
      cri_socket: ['unix:///var/run/containerd/containerd.sock'],
      deploy_container_engine: [true],
      kubelet_cgroup_driver: ['systemd'],
    },
  },
  {
    advice: 'tsprov runs one etcd cluster, with mutual TLS.',
    names: words(`
      etcd_events_cluster_enabled etcd_events_cluster_setup
    `),
    defaults: {
      etcd_cluster_setup: [true],
      etcd_peer_client_auth: [true],
      etcd_secure_client: [true],
    },
  },
  {
    advice: 'tsprov issues the certificates. For your own CAs or certificates, set tsprov_pki_dir.',
    names: words(`
      kube_external_ca_mode
    `),
    defaults: {
      cert_management: ['script'],
      kubelet_rotate_certificates: [true],
    },
  },
  {
    advice: 'Pass the flag in kube_kubeadm_apiserver_extra_args, and mount its file with apiserver_extra_volumes.',
    names: words(`
      kube_apiserver_tracing
    `),
    defaults: {
      kube_apiserver_bind_address: ['::', '0.0.0.0'],
      kube_apiserver_storage_backend: ['etcd3'],
      rbac_enabled: [true],
    },
  },
  {
    advice:
      "Write the scheduler's configuration yourself, and pass it with kube_kubeadm_scheduler_extra_args and scheduler_extra_volumes.",
    names: words(`
      kube_scheduler_client_conn_extra_opts kube_scheduler_config_extra_opts kube_scheduler_extenders
      kube_scheduler_leader_elect_extra_opts kube_scheduler_profiles
    `),
  },
  {
    advice: 'Set the field in kubelet_config_extra_args, and prepare the host for it yourself.',
    names: words(`
      kubelet_tracing
    `),
    defaults: {
      kubelet_authentication_token_webhook: [true],
      kubelet_authorization_mode_webhook: [true],
      kubelet_bind_address: ['::', '0.0.0.0'],
      kubelet_enforce_node_allocatable: ['', '""', 'pods'],
    },
  },
  {
    advice: 'Set ip, access_ip or advertise_ip: tsprov derives every address from those.',
    names: words(`
      etcd_access_addresses etcd_address etcd_client_url etcd_hosts etcd_peer_addresses etcd_peer_url
      first_kube_control_plane_address kube_apiserver_access_address kube_apiserver_endpoint
      kube_apiserver_global_endpoint kubelet_address
    `),
  },
  {
    advice: 'tsprov keeps this at its default. Remove the line.',
    names: words(`
      kube_proxy_port_range kube_vip_bgp_sourceif kube_vip_bgp_sourceip kubeadm_feature_gates kubeadm_init_phases_skip
      kubeadm_join_phases_skip metallb_loadbalancer_class
    `),
    defaults: {
      cert_manager_namespace: ['cert-manager'],
      containerd_bin_dir: ['/usr/local/bin'],
      containerd_cfg_dir: ['/etc/containerd'],
      containerd_state_dir: ['/run/containerd'],
      deploy_coredns: [true],
      kube_manifest_dir: ['/etc/kubernetes/manifests'],
      kube_proxy_bind_address: ['0.0.0.0'],
      kube_proxy_masquerade_bit: [14],
      kube_vip_lb_fwdmethod: ['local'],
      kubelet_healthz_bind_address: ['127.0.0.1'],
      kubelet_healthz_port: [10248],
      local_path_provisioner_namespace: ['local-path-storage'],
      metallb_memberlist_port: [7946],
      metallb_namespace: ['metallb-system'],
      metallb_port: [7472],
      runc_bin_dir: ['/usr/local/bin'],
    },
  },
  {
    advice: 'Write it as calico_ipip_mode.',
    names: words(`
      ipip ipip_mode
    `),
  },
  {
    advice:
      'tsprov sets up Calico with one pool and no route reflectors. Use kube_network_plugin: cni, and install Calico yourself.',
    names: words(`
      calico_bpf_enabled calico_feature_control calico_group_id calico_ipam_strictaffinity calico_rr_id
      calico_use_default_route_src_ipaddr peer_with_calico_rr typha_secure
    `),
    defaults: {
      calico_bgp_listen_port: [179],
      calico_datastore: ['kdd'],
      calico_felix_floating_ips: ['Disabled'],
      calico_ipam_autoallocateblocks: [true],
      calico_ipam_maxblocksperhost: [0],
      calico_ipip_mode_ipv6: ['Never'],
      calico_nftable_mode: ['Disabled'],
      enable_network_policy: [true],
    },
  },
  {
    advice: "Set the chart's value in cilium_extra_values, and apply Cilium's own resources yourself.",
    names: words(`
      cilium_bgp_peering_policies cilium_install_extra_flags cilium_pool_cidr cilium_pool_cidr_ipv6
      cilium_pool_mask_size cilium_pool_mask_size_ipv6
    `),
    defaults: {
      cilium_bpf_map_dynamic_size_ratio: ['0.0025'],
    },
  },
  {
    advice: 'tsprov keeps no key for IPsec. Set cilium_encryption_enabled: true and cilium_encryption_type: wireguard.',
    names: words(`
      cilium_ipsec_enabled cilium_ipsec_key
    `),
  },
];
