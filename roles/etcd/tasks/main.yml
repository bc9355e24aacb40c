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
        force: "{{ not tsprov.cluster.is_adopted }}"
        mode: "0644"
      when: not tsprov.cluster.etcd_in_pods

    - name: Write etcdctl.sh, which knows the endpoint and certificates
      ansible.builtin.template:
        src: etcdctl.sh.j2
        dest: "{{ tsprov.host.bin_dir }}/etcdctl.sh"
        force: "{{ not tsprov.cluster.is_adopted }}"
        mode: "0755"

    - name: Save snapshots on a schedule
      ansible.builtin.import_tasks: snapshot-timer.yml

- name: Run the members
  ansible.builtin.import_tasks: members.yml
  when: not tsprov.cluster.etcd_in_pods

- name: Forget the changes to kubespray's files that have been undone
  tsprov.cluster.adopted_edits:
  when: tsprov.cluster.is_adopted
