- hosts: node1
  gather_facts: false
  ignore_errors: true
  vars:
    compared:
      [
        distribution,
        distribution_major_version,
        distribution_release,
        os_family,
        pkg_mgr,
        service_mgr,
        system,
        hostname,
        nodename,
        user_id,
        user_uid,
        user_dir,
        user_shell,
        userspace_bits,
      ]
  tasks:
    - name: gather
      setup:
      no_log: true
    - name: facts
      debug: { msg: '{{ ansible_facts | dict2items | selectattr("key", "in", compared) | items2dict }}' }
    - name: facts of the network
      debug:
        msg:
          [
            '{{ ansible_eth0.ipv4.address == ip }}',
            '{{ ip in ansible_all_ipv4_addresses }}',
            '{{ ansible_lo.ipv4.netmask }}',
          ]
    - name: as the login user
      copy: { dest: /srv/open/login, content: login }
    - name: as root
      become: true
      copy: { dest: /srv/open/root, content: root, mode: '0600' }
    - name: as another user
      become: true
      become_user: guest
      copy: { dest: /srv/open/guest, content: guest }
    - name: home of another user
      become: true
      become_user: guest
      file: { path: ~/made, state: directory, mode: 'u=rwx,g=rx,o=' }
    - name: by su with a password
      become: true
      become_method: su
      become_user: guest
      vars: { ansible_become_password: guest-password }
      lineinfile: { path: /srv/open/su, line: su, create: true }
    - name: without the right
      copy: { dest: /etc/forbidden, content: forbidden }
    - name: handed over
      become: true
      file: { path: /srv/tree, owner: guest, group: adm, mode: 'g+rwX', recurse: true }
    - name: owner kept through a rewrite
      become: true
      copy: { dest: /srv/owned, content: new }
    - name: set-group-ID folder
      become: true
      copy: { dest: /srv/shared/file, content: shared }
    - name: unknown owner
      become: true
      file: { path: /srv/owned, owner: nobody-at-all }
      check_mode: false
