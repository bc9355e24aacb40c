- name: Create the folder of etcd's certificates
  ansible.builtin.file:
    path: "{{ tsprov.cluster.etcd_cert_dir }}"
    state: directory
    mode: "0700"
  when: not tsprov.cluster.etcd_in_pods

- name: Keep etcd's CA and certificates
  tsprov.cluster.etcd_pki:
  run_once: true

- name: Keep etcd's keys private
  tsprov.cluster.permissions:
    part: etcd
  run_once: true
