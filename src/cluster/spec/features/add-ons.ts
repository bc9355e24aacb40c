import { optional, release, setting } from '../declare.js';
import * as kind from '../kinds.js';
import { duration, items, named, quantity, record, secret } from '../records.js';

const names = kind.listOf(kind.word);
const tolerations = items(kind.mapping);
const placement = record({}, { nodeselector: kind.mapping, tolerations });

const pool = record({ ip_range: kind.listOf(kind.text) }, { auto_assign: kind.flag, avoid_buggy_ips: kind.flag });
const peer = record(
  { peer_address: kind.ipAddress(), peer_asn: kind.autonomousSystem, my_asn: kind.autonomousSystem },
  {
    address_pool: names,
    communities: kind.listOf(kind.text),
    peer_port: kind.port,
    hold_time: duration,
    password: kind.text,
    source_address: kind.ipAddress(),
    router_id: kind.ipAddress(4),
    multihop: kind.flag,
    aggregation_length: kind.integer(0, 32),
    localpref: kind.integer(0),
  },
);
const layer3 = record(
  {},
  {
    defaults: record({}, { peer_port: kind.port, hold_time: duration }),
    communities: named(kind.text),
    metallb_peers: named(peer),
  },
);
const metallb = record(
  {},
  { address_pools: named(pool), layer2: names, layer3, speaker: placement, controller: placement },
);

export const addOnVariables = {
  helm_enabled: setting(kind.flag, false, 'Install Helm on the control-plane hosts'),

  metrics_server_enabled: setting(kind.flag, false, 'Install metrics-server'),
  metrics_server_version: release('metrics_server_version', 'Its release'),
  metrics_server_kubelet_insecure_tls: setting(kind.flag, true, "Accept the kubelets' self-signed certificates"),
  metrics_server_kubelet_preferred_address_types: setting(
    kind.text,
    'InternalIP,ExternalIP,Hostname',
    'How it dials a kubelet',
  ),
  metrics_server_metric_resolution: setting(duration, '15s', 'Time between readings'),
  metrics_server_replicas: setting(kind.integer(1), 1, 'Its pods'),
  metrics_server_requests_cpu: setting(quantity, '100m', 'Of one pod'),
  metrics_server_requests_memory: setting(quantity, '200Mi', 'Of one pod'),
  metrics_server_limits_cpu: optional(quantity, 'Of one pod'),
  metrics_server_limits_memory: optional(quantity, 'Of one pod'),
  metrics_server_nodeselector: setting(kind.mapping, {}, 'Labels of its nodes'),
  metrics_server_extra_tolerations: setting(tolerations, [], 'Taints that it tolerates'),

  metallb_enabled: setting(kind.flag, false, 'Install MetalLB'),
  metallb_version: release('metallb_version', 'Its release'),
  metallb_speaker_enabled: optional(kind.flag, 'Run its speakers; they run when unset'),
  metallb_config: setting(secret(metallb), {}, 'Its `address_pools`, `layer2`, `layer3`, `speaker` and `controller`'),

  cert_manager_enabled: setting(kind.flag, false, 'Install cert-manager'),
  cert_manager_version: release('cert_manager_version', 'Its release'),
  cert_manager_controller_extra_args: setting(items(kind.text), [], 'More flags for its controller'),
  cert_manager_nodeselector: setting(kind.mapping, {}, 'Labels of its nodes'),
  cert_manager_tolerations: setting(tolerations, [], 'Taints that it tolerates'),

  local_path_provisioner_enabled: setting(kind.flag, false, 'Install the local-path provisioner'),
  local_path_provisioner_version: release('local_path_provisioner_version', 'Its release'),
  local_path_provisioner_storage_class: setting(kind.dnsName, 'local-path', 'Name of its StorageClass'),
  local_path_provisioner_is_default_storageclass: setting(kind.flag, true, 'Make that class the default'),
  local_path_provisioner_reclaim_policy: setting(kind.oneOf('Delete', 'Retain'), 'Delete', 'Fate of a released volume'),
  local_path_provisioner_claim_root: setting(kind.folder, '/opt/local-path-provisioner/', 'Folder of the volumes'),
  local_path_provisioner_helper_image_repo: setting(
    kind.repository,
    '{{ docker_image_repo }}/library/busybox',
    'Image that makes and removes them',
  ),
  local_path_provisioner_helper_image_tag: setting(kind.word, 'latest', 'Tag of that image'),
};
