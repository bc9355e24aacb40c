- name: Keep the timer
  when: tsprov.host.tsprov_etcd_snapshot_schedule is defined
  block:
    - name: Write the snapshot timer and its script
      ansible.builtin.template:
        src: "{{ item.0 | basename }}.j2"
        dest: "{{ item.0 }}"
        mode: "{{ item.1 }}"
      loop:
        - [/etc/systemd/system/etcd-snapshot.timer, "0644"]
        - [/etc/systemd/system/etcd-snapshot.service, "0644"]
        - ["{{ tsprov.host.bin_dir }}/etcd-snapshot.sh", "0755"]

    - name: Run the snapshot timer
      tsprov.cluster.service:
        name: snapshots

- name: Remove the snapshot timer
  tags: removes
  ansible.builtin.shell: |
    set -e
    systemctl disable --quiet --now etcd-snapshot.timer
    rm -f {{ tsprov.host.bin_dir }}/etcd-snapshot.sh /etc/systemd/system/etcd-snapshot.service /etc/systemd/system/etcd-snapshot.timer
    systemctl daemon-reload
  when: tsprov.host.tsprov_etcd_snapshot_schedule is not defined and tsprov.found.snapshot_timer
