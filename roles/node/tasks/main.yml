- name: Run a proxy to the API servers on each worker
  ansible.builtin.import_tasks: api-proxy.yml
  when: tsprov.host.uses_local_proxy and tsprov.host.adopted_api_proxy != 'kept'

- name: Upgrade the kubelets
  tsprov.cluster.kubelet_upgrade:
  run_once: true

- name: Run the kubelet
  tsprov.cluster.service:
    name: kubelet

- name: Set up kube-proxy and kubeadm's objects
  tsprov.cluster.kubeadm_objects:
  run_once: true
  when: tsprov.cluster.changes_objects

- name: Remove the API proxy where it is not wanted
  ansible.builtin.file:
    path: /etc/kubernetes/manifests/nginx-proxy.yml
    state: absent
  when: not tsprov.host.uses_local_proxy and tsprov.host.adopted_api_proxy == 'none'
  tags: restarts_pods

- name: Register the nodes, with their labels and taints
  tsprov.cluster.nodes:
  run_once: true
