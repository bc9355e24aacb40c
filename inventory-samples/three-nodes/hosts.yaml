# One control-plane host, two workers, and etcd on all three.
all:
  hosts:
    node1:
      ansible_host: 198.51.100.11
      ip: 198.51.100.11
    node2:
      ansible_host: 198.51.100.12
      ip: 198.51.100.12
    node3:
      ansible_host: 198.51.100.13
      ip: 198.51.100.13
  vars:
    ansible_user: ubuntu
  children:
    kube_control_plane:
      hosts:
        node1:
    kube_node:
      hosts:
        node2:
        node3:
    etcd:
      hosts:
        node1:
        node2:
        node3:
