- name: Install metrics-server
  tsprov.cluster.add_on:
    name: metrics_server
  run_once: true
  when: tsprov.cluster.metrics_server_enabled

- name: Install the local-path provisioner
  tsprov.cluster.add_on:
    name: local_path_provisioner
  run_once: true
  when: tsprov.cluster.local_path_provisioner_enabled

- name: Install cert-manager
  tsprov.cluster.add_on:
    name: cert_manager
  run_once: true
  when: tsprov.cluster.cert_manager_enabled

- name: Install MetalLB
  tsprov.cluster.add_on:
    name: metallb
  run_once: true
  when: tsprov.cluster.metallb_enabled

- name: Give MetalLB its pools
  tsprov.cluster.metallb_pools:
  run_once: true
  when: tsprov.cluster.metallb_enabled
