- name: Install the pod network
  tsprov.cluster.pod_network:
  run_once: true
  when: tsprov.cluster.kube_network_plugin in ['calico', 'flannel']

- name: Set up the bridge network
  ansible.builtin.import_tasks: bridge.yml
  # A plan does not know the routes while no API server answers.
  when: tsprov.cluster.kube_network_plugin == 'bridge' and tsprov_nodes.pod_routes is defined

- name: Install CoreDNS
  tsprov.cluster.coredns:
  run_once: true
