- name: Keep swap off at boot
  when: tsprov.found.active_swap or tsprov.found.swap_units or (tsprov.found.swap_turned_off and not tsprov.found.swapoff_unit)
  block:
    - name: Comment out swap in /etc/fstab
      ansible.builtin.replace:
        path: /etc/fstab
        regexp: '^([ \t]*[^#\s]+[ \t]+\S+[ \t]+swap\b.*)$'
        replace: '# \1 # turned off by tsprov'
      register: tsprov_fstab
      failed_when: tsprov_fstab is failed and tsprov_fstab.rc | default(0) != 257 # no such file

    - name: Note that a reset has to unmask swap.target
      ansible.builtin.file:
        path: /var/lib/tsprov/has/swap-off
        state: directory
        mode: "0755"

    # This covers what fstab does not name: zram-generator, swap units and partitions found by their type.
    - name: Mask swap.target
      ansible.builtin.file:
        path: /etc/systemd/system/swap.target
        src: /dev/null
        state: link

    # This covers the services and scripts that run swapon themselves. The kubelet's own files stay as they are.
    - name: Write a unit that turns swap off
      ansible.builtin.copy:
        src: tsprov-swapoff.service
        dest: /etc/systemd/system/
        mode: "0644"

    - name: Run that unit before each start of the kubelet
      ansible.builtin.shell:
        cmd: cd /etc/systemd/system && mkdir -p -m 755 kubelet.service.wants && ln -sf ../tsprov-swapoff.service kubelet.service.wants/
        creates: /etc/systemd/system/kubelet.service.wants/tsprov-swapoff.service

- name: Stop swapping
  ansible.builtin.shell: PATH=$PATH:/usr/sbin:/sbin swapoff -a
  when: tsprov.found.active_swap
