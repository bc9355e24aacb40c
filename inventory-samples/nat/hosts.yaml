# A cloud with NAT: log in on the public address, and let the cluster use the private one.
# Set access_ip only if the hosts cannot reach each other privately.
all:
  hosts:
    node1:
      ansible_host: 203.0.113.11
      ip: 10.0.0.11
    node2:
      ansible_host: 203.0.113.12
      ip: 10.0.0.12
    node3:
      ansible_host: 203.0.113.13
      ip: 10.0.0.13
  vars:
    ansible_user: ubuntu
    supplementary_addresses_in_ssl_keys: [203.0.113.11]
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
