# One host does everything. Its address is discovered.
all:
  hosts:
    node1:
      ansible_host: 198.51.100.11
  vars:
    ansible_user: ubuntu
  children:
    kube_control_plane:
      hosts:
        node1:
    kube_node:
      hosts:
        node1:
    etcd:
      hosts:
        node1:
