# What `tsprov apply` runs, as root, after preflight. Each play starts as soon as those that it needs have ended.
# `tsprov_chosen` are the hosts within --limit, and `tsprov_nodes` all the nodes that answer.
- name: Claim
  hosts: tsprov_chosen
  gather_facts: false
  any_errors_fatal: true
  vars: { tsprov_needs: [] }
  roles: [claim]

- name: etcd
  hosts: etcd:kube_control_plane:&tsprov_chosen
  gather_facts: false
  any_errors_fatal: true
  tags: etcd
  vars: { tsprov_needs: [Claim] }
  roles:
    - role: system
      when: not tsprov.host.is_node
    - etcd_pki
    - etcd

- name: Hosts
  hosts: tsprov_nodes:&tsprov_chosen
  gather_facts: false
  any_errors_fatal: true
  tags: kubernetes
  vars: { tsprov_needs: [Claim] }
  roles: [host, system]

- name: Runtime
  hosts: tsprov_nodes:&tsprov_chosen
  gather_facts: false
  any_errors_fatal: true
  tags: kubernetes
  vars: { tsprov_needs: [Hosts] }
  roles: [containerd]

- name: Kubelets
  hosts: tsprov_nodes:&tsprov_chosen
  gather_facts: false
  any_errors_fatal: true
  tags: kubernetes
  vars: { tsprov_needs: [Claim] }
  roles: [kubernetes_pki, kubelet]

- name: Control plane
  hosts: kube_control_plane:&tsprov_chosen
  gather_facts: false
  any_errors_fatal: true
  tags: kubernetes
  vars: { tsprov_needs: [etcd, Runtime, Kubelets] }
  roles: [control_plane]

- name: Nodes
  hosts: tsprov_nodes:&tsprov_chosen
  gather_facts: false
  any_errors_fatal: true
  tags: kubernetes
  vars: { tsprov_needs: [Control plane] }
  roles: [node]

# On every node, whatever the limit: without a route from each, a new node's pods are cut off.
- name: Routes
  hosts: tsprov_nodes
  gather_facts: false
  any_errors_fatal: true
  tags: kubernetes
  vars: { tsprov_needs: [Nodes] }
  roles:
    - role: bridge
      when: tsprov.cluster.kube_network_plugin == 'bridge'

- name: Network
  hosts: tsprov_nodes:&tsprov_chosen
  gather_facts: false
  any_errors_fatal: true
  tags: [kubernetes, network]
  vars: { tsprov_needs: [Routes] }
  roles:
    - network
    - health
    - encryption
    - role: add_ons
      when: tsprov.cluster.changes_objects
