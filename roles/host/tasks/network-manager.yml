- name: List the pod network's interfaces as unmanaged
  ansible.builtin.copy:
    src: kubernetes.conf
    dest: /etc/NetworkManager/conf.d/
    mode: "0644"
    directory_mode: "0755"
  register: tsprov_unmanaged

- name: Have NetworkManager read that
  ansible.builtin.shell: if systemctl is-active --quiet NetworkManager; then systemctl reload NetworkManager; fi
  when: tsprov_unmanaged is changed
