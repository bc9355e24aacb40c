- hosts: node1
  become: true
  gather_facts: false
  ignore_errors: true
  tasks:
    - name: mounted
      ansible.posix.mount: { path: /mnt/new place, src: tmpfs, fstype: tmpfs, opts: size=1m, state: mounted }
    - name: changed options
      ansible.posix.mount: { path: /mnt/resized, src: tmpfs, fstype: tmpfs, opts: size=2m, state: mounted }
    - name: only in fstab
      ansible.posix.mount: { path: /mnt/later, src: LABEL=data, fstype: ext4, passno: 2, boot: false, state: present }
    - name: bind mount
      ansible.posix.mount: { path: /mnt/bound, src: /srv/www, fstype: none, opts: bind, state: mounted }
    - name: unmounted
      ansible.posix.mount: { path: /mnt/resting, state: unmounted }
    - name: absent
      ansible.posix.mount: { path: /mnt/doomed, state: absent }
    - name: swap out of fstab
      ansible.posix.mount: { path: none, src: /swap-one, fstype: swap, state: absent_from_fstab }
    - name: ephemeral
      ansible.posix.mount: { path: /mnt/brief, src: tmpfs, fstype: tmpfs, opts: size=3m, state: ephemeral }
    - name: mount that fails
      ansible.posix.mount: { path: /mnt/broken, src: tmpfs, fstype: tmpfs, opts: nonsense=1, state: mounted }
    - name: host name
      hostname: { name: renamed.example }
