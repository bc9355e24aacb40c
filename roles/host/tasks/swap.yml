- name: Keep swap off at boot
  when: tsprov.found.active_swap or tsprov.found.swap_units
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

    # This covers what fstab does not name: zram, swap units and partitions found by their type.
    - name: Mask swap.target
      ansible.builtin.file:
        path: /etc/systemd/system/swap.target
        src: /dev/null
        state: link

- name: Stop swapping
  ansible.builtin.shell: PATH=$PATH:/usr/sbin:/sbin swapoff -a
  when: tsprov.found.active_swap
