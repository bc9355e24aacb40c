# IPv6 only. For dual stack, leave ipv4_stack on and give each host an ip too.
all:
  hosts:
    node1:
      ansible_host: 2001:db8::11
      ip6: 2001:db8::11
    node2:
      ansible_host: 2001:db8::12
      ip6: 2001:db8::12
    node3:
      ansible_host: 2001:db8::13
      ip6: 2001:db8::13
  vars:
    ansible_user: ubuntu
    ipv4_stack: false
    ipv6_stack: true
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
