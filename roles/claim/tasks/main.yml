# These come before every other write, so that a run which dies is never mistaken for another tool's work, and so that
# a reset knows what is ours.
- name: Note that kubespray built this cluster
  ansible.builtin.command:
    argv: "{{ ['mkdir', '-p', '-m', '755'] + ['/var/lib/tsprov/has/'] | product(marks) | map('join') | list }}"
  vars:
    # What kubespray put on a node is the cluster's, and so is not set aside.
    marks: "{{ ['inherited'] + ['adopted'] * tsprov.host.is_original + ['node'] * tsprov.found.kubelet }}"
  when: tsprov.cluster.is_adopted and not tsprov.found.is_marked_adopted
  tags: always

- name: Mark the host as set up by tsprov
  ansible.builtin.file:
    path: /var/lib/tsprov/has/{{ item }}
    state: directory
    mode: "0755"
  loop: "{{ group_names | intersect(['etcd', 'kube_control_plane']) | sort }}"
  tags: always

- name: Note what the inventory changes in kubespray's files
  tsprov.cluster.adopted_edits:
  when: tsprov.cluster.is_adopted
  tags: always

- name: Set aside what a node's files will replace
  ansible.builtin.script:
    cmd: claim-node.sh {{ tsprov.host.containerd_storage_dir | quote }}
    creates: /var/lib/tsprov/has/node
  when:
    - tsprov.host.is_node and not (tsprov.host.is_original and tsprov.found.kubelet)
    # The keys of etcd's pods go below /etc/kubernetes.
    - tsprov.cluster.etcd_in_pods or 'etcd' not in ansible_run_tags
  tags: [kubernetes, etcd]

- name: Keep the files that the node serves with
  tsprov.cluster.earlier_files:
  when: tsprov.host.is_node and tsprov.found.kubelet
  tags: kubernetes
