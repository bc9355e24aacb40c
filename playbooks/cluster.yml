# What `tsprov apply` runs, as root, after preflight. Each play starts as soon as those that it needs have ended.
- name: Claim
  hosts: etcd:kube_control_plane:kube_node
  gather_facts: false
  any_errors_fatal: true
  tags: always
  vars: { tsprov_needs: [] }
  roles: [claim]

- name: etcd
  hosts: etcd:kube_control_plane
  gather_facts: false
  any_errors_fatal: true
  tags: etcd
  vars: { tsprov_needs: [Claim] }
  roles: [etcd_pki, etcd]

- name: Hosts
  hosts: kube_control_plane:kube_node
  gather_facts: false
  any_errors_fatal: true
  tags: kubernetes
  vars: { tsprov_needs: [Claim] }
  roles: [host]

- name: Runtime
  hosts: kube_control_plane:kube_node
  gather_facts: false
  any_errors_fatal: true
  tags: kubernetes
  vars: { tsprov_needs: [Hosts] }
  roles: [containerd]

- name: Kubelets
  hosts: kube_control_plane:kube_node
  gather_facts: false
  any_errors_fatal: true
  tags: kubernetes
  vars: { tsprov_needs: [Claim] }
  roles: [kubernetes_pki, kubelet]

- name: Control plane
  hosts: kube_control_plane
  gather_facts: false
  any_errors_fatal: true
  tags: kubernetes
  vars: { tsprov_needs: [etcd, Runtime, Kubelets] }
  roles: [control_plane]

- name: Nodes
  hosts: kube_control_plane:kube_node
  gather_facts: false
  any_errors_fatal: true
  tags: kubernetes
  vars: { tsprov_needs: [Control plane] }
  roles: [node, network, health]
