- name: Keep the approver
  when: tsprov.cluster.approves_kubelets
  block:
    - name: Write the approver and its timer
      ansible.builtin.template:
        src: "{{ item | basename }}.j2"
        dest: "{{ item }}"
        mode: "0644"
      loop:
        - /etc/kubernetes/approve-kubelets.sh
        - /etc/systemd/system/approve-kubelets.service
        - /etc/systemd/system/approve-kubelets.timer

    - name: Run the approver's timer
      tsprov.cluster.service:
        name: approver

- name: Remove the approver
  tags: removes
  ansible.builtin.shell: |
    set -e
    systemctl disable --quiet --now approve-kubelets.timer
    rm -f /etc/kubernetes/approve-kubelets.sh /etc/systemd/system/approve-kubelets.service /etc/systemd/system/approve-kubelets.timer
    systemctl daemon-reload
  when: tsprov.found.approver_timer and not tsprov.cluster.approves_kubelets
