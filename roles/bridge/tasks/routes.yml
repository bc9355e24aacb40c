- name: Write the routes to the other nodes' pods
  ansible.builtin.template:
    src: pod-bridge.sh.j2
    dest: /etc/kubernetes/pod-bridge.sh
    mode: "0644"

- name: Write the unit that sets those routes
  ansible.builtin.template:
    src: pod-bridge.service.j2
    dest: /etc/systemd/system/pod-bridge.service
    mode: "0644"

- name: Set the routes
  tsprov.cluster.service:
    name: bridge

# Last, because the node is Ready once this file exists.
- name: Write the CNI configuration
  ansible.builtin.template:
    src: bridge.conflist.j2
    dest: /etc/cni/net.d/10-bridge.conflist
    mode: "0644"
