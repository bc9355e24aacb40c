- name: Install the pod network
  tsprov.cluster.pod_network:
  run_once: true
  when: tsprov.cluster.changes_objects and tsprov.cluster.kube_network_plugin in ['calico', 'flannel', 'cilium']

- name: Install CoreDNS
  tsprov.cluster.coredns:
  run_once: true
  when: tsprov.cluster.changes_objects and tsprov.cluster.dns_mode == 'coredns'
