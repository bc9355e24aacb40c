- name: Bring the control plane and the nodes to their files
  tsprov.cluster.rollout:
  run_once: true

- name: Set up kube-proxy and kubeadm's objects
  tsprov.cluster.kubeadm_objects:
  run_once: true
  when: tsprov.cluster.changes_objects

- name: Close cluster-info to requests without credentials
  ansible.builtin.import_tasks: anonymous-access.yml
  when: tsprov.cluster.remove_anonymous_access and tsprov.cluster.changes_objects and inventory_hostname == tsprov.cluster.control_planes[0]

- name: Remove the API proxy where it is not wanted
  ansible.builtin.file:
    path: /etc/kubernetes/manifests/nginx-proxy.yml
    state: absent
  when: not tsprov.host.uses_local_proxy and not tsprov.host.has_adopted_api_proxy
  tags: restarts_pods

- name: Register the nodes, with their labels and taints
  tsprov.cluster.nodes:
  run_once: true

- name: Forget the changes to kubespray's files that have been undone
  tsprov.cluster.adopted_edits:
  when: tsprov.cluster.is_adopted
