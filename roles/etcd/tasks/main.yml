- name: Set up the members' hosts
  when: inventory_hostname in groups.etcd
  block:
    - name: Install etcd
      tsprov.cluster.programs:
        artifacts: [etcd]

    - name: Create etcd's data folder
      ansible.builtin.file:
        path: "{{ tsprov.host.etcd_data_dir }}"
        state: directory
        mode: "0700"

    - name: Write etcd's unit
      ansible.builtin.template:
        src: etcd.service.j2
        dest: /etc/systemd/system/etcd.service
        mode: "0644"

    - name: Write etcdctl.sh, which knows the endpoint and certificates
      ansible.builtin.template:
        src: etcdctl.sh.j2
        dest: "{{ tsprov.host.bin_dir }}/etcdctl.sh"
        mode: "0755"

- name: Bring etcd to health
  tsprov.cluster.etcd:
  run_once: true
