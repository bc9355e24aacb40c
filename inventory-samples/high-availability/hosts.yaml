# Three API servers. Each worker reaches them through a proxy of its own.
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
    node4:
      ansible_host: 198.51.100.14
      ip: 198.51.100.14
  vars:
    ansible_user: ubuntu
    # With a balancer of your own instead:
    # loadbalancer_apiserver: { address: 198.51.100.10, port: 6443 }
  children:
    kube_control_plane:
      hosts:
        node1:
        node2:
        node3:
    kube_node:
      hosts:
        node4:
    etcd:
      hosts:
        node1:
        node2:
        node3:
