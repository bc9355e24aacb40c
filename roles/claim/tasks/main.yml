# These come before every other write, so that a run which dies is never mistaken for another tool's work, and so that
# a reset knows what is ours.
- name: Mark the host as set up by tsprov
  ansible.builtin.file:
    path: /var/lib/tsprov/has/{{ item }}
    state: directory
    mode: "0755"
  loop: "{{ group_names | intersect(['etcd', 'kube_control_plane']) | sort }}"
  tags: always

- name: Set aside what a node's files will replace
  ansible.builtin.script:
    cmd: claim-node.sh {{ tsprov.host.containerd_storage_dir | quote }}
    creates: /var/lib/tsprov/has/node
  when: tsprov.host.is_node
  tags: kubernetes
