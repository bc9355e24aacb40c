- name: Keep the timer
  when: tsprov.cluster.auto_renew_certificates
  block:
    - name: Write the renewal timer and its script
      ansible.builtin.template:
        src: "{{ item.0 | basename }}.j2"
        dest: "{{ item.0 }}"
        mode: "{{ item.1 }}"
        force: "{{ not tsprov.host.is_original }}"
      loop:
        - ["{{ tsprov.host.bin_dir }}/k8s-certs-renew.sh", "0755"]
        - [/etc/systemd/system/k8s-certs-renew.service, "0644"]
        - [/etc/systemd/system/k8s-certs-renew.timer, "0644"]

    - name: Run the renewal timer
      tsprov.cluster.service:
        name: renewal

- name: Remove the renewal timer
  tags: removes
  ansible.builtin.shell: |
    set -e
    systemctl disable --quiet --now k8s-certs-renew.timer
    rm -f {{ tsprov.host.bin_dir }}/k8s-certs-renew.sh /etc/systemd/system/k8s-certs-renew.service /etc/systemd/system/k8s-certs-renew.timer
    systemctl daemon-reload
  when: tsprov.found.renewal_timer and not tsprov.cluster.auto_renew_certificates
