# Hosts and controller without internet. Where there is some, first run: tsprov bundle cluster.tar -i hosts.yaml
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
    tsprov_bundle: "{{ inventory_dir }}/cluster.tar"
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
