- name: Install the pod network
  tsprov.cluster.pod_network:
  run_once: true
  when: tsprov.cluster.changes_objects and tsprov.cluster.installs_network

- name: Install CoreDNS
  tsprov.cluster.coredns:
  run_once: true
  when: tsprov.cluster.changes_objects and tsprov.cluster.dns_mode == 'coredns' and not tsprov.cluster.is_adopted
