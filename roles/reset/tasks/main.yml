# `tsprov.has` lists what the claim role noted. Each script can be run again after it was cut short.
- name: Take Kubernetes off the host
  when: "'node' in tsprov.has"
  block:
    - name: End the kubelet, the pods and containerd
      ansible.builtin.command:
        argv: [sh, -c, "{{ tsprov.define_pids_of }}; {{ lookup('file', 'stop-node.sh') }}"]
        expand_argument_vars: false

    - name: Remove the cluster's interfaces, routes and packet rules
      ansible.builtin.script: remove-network.sh

    - name: Delete the node's files and data
      ansible.builtin.script: remove-node-files.sh {{ tsprov.host.containerd_storage_dir | quote }} {{ tsprov.host.bin_dir | quote }}

- name: Stop etcd and delete its data
  ansible.builtin.script: remove-etcd.sh {{ tsprov.host.etcd_data_dir | quote }} {{ tsprov.host.bin_dir | quote }}
  when: "'etcd' in tsprov.has"

- name: Delete etcd's certificates
  ansible.builtin.script: remove-etcd-certificates.sh {{ tsprov.host.etcd_cert_dir | quote }}
  when: tsprov.has | intersect(['etcd', 'kube_control_plane']) | length > 0

- name: Take the search domains and servers out of the resolver
  ansible.builtin.script: "{{ role_path | dirname | quote }}/system/files/resolver.sh write '' ''"
  when: "'resolver' in tsprov.has"

- name: Delete the programs
  ansible.builtin.script: remove-programs.sh {{ tsprov.host.bin_dir | quote }} /opt/cni/bin

- name: Delete what kubespray installed
  ansible.builtin.script: remove-kubespray.sh {{ tsprov.host.bin_dir | quote }} {{ tsprov.has | join(' ') | quote }}
  when: "'adopted' in tsprov.has"

# Last, because a host without it counts as clean, or as another tool's.
- name: Delete tsprov's notes
  ansible.builtin.file:
    path: /var/lib/tsprov
    state: absent
