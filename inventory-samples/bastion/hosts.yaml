# Private hosts behind a jump host. Only its SSH port has to be open.
all:
  hosts:
    node1:
      ansible_host: 10.0.0.11
      ip: 10.0.0.11
    node2:
      ansible_host: 10.0.0.12
      ip: 10.0.0.12
    node3:
      ansible_host: 10.0.0.13
      ip: 10.0.0.13
  vars:
    ansible_user: ubuntu
    ansible_ssh_common_args: -o ProxyJump=ubuntu@203.0.113.1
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
