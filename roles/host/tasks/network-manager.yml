- name: List the pod network's interfaces as unmanaged
  ansible.builtin.copy:
    src: kubernetes.conf
    dest: /etc/NetworkManager/conf.d/
    mode: "0644"
    directory_mode: "0755"

# The mark, unlike a handler, outlasts a run that is killed in between.
- name: Have NetworkManager read that
  ansible.builtin.shell:
    cmd: |
      set -e
      if systemctl is-active --quiet NetworkManager; then systemctl reload NetworkManager; fi
      touch /var/lib/tsprov/network-manager.reloaded
    creates: /var/lib/tsprov/network-manager.reloaded
