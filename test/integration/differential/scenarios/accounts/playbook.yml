- hosts: node1
  become: true
  gather_facts: false
  ignore_errors: true
  tasks:
    - name: new group
      group: { name: web, gid: 3000 }
    - name: system group in a range
      group: { name: daemons, system: true, gid: 400 }
    - name: renumbered group
      group: { name: old, gid: 3101 }
    - name: shared gid
      group: { name: twin, gid: 3000, non_unique: true }
    - name: removed group
      group: { name: doomed, state: absent }
    - name: group that is somebody's own
      group: { name: carol, state: absent }
    - name: new user
      user:
        {
          name: alice,
          uid: 3001,
          comment: "Alice O'Hara & `co`",
          shell: /bin/bash,
          groups: [web, adm],
          password: '$6$salt$hash',
          expires: 2000000000,
          password_expire_max: 90,
        }
    - name: user whose group exists
      user: { name: web, uid: 3002, home: /srv/deep/web, system: true, create_home: false }
    - name: user with a key
      user:
        {
          name: bob,
          uid: 3003,
          group: web,
          home: /srv/homes/bob,
          generate_ssh_key: true,
          ssh_key_type: ed25519,
          ssh_key_passphrase: open sesame,
        }
    - name: changed user
      user:
        {
          name: carol,
          groups: web,
          append: true,
          shell: /bin/dash,
          home: /home/carol2,
          move_home: true,
          password_lock: true,
          expires: -1,
        }
    - name: fewer groups and a lost home
      user: { name: dave, groups: '', password: '$6$new$hash', update_password: on_create }
    - name: unknown group
      user: { name: dave, group: nowhere }
    - name: removed user
      user: { name: erin, state: absent, remove: true }
    - name: entry
      getent: { database: passwd, key: dave }
    - name: missing entry allowed
      getent: { database: group, key: nowhere, fail_key: false }
    - name: missing entry
      getent: { database: group, key: nowhere }
    - name: authorized key
      ansible.posix.authorized_key:
        {
          user: dave,
          key: 'ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIMbXhTiMteXCETE+qUvoAMaXtHRaHMi6vg/RYf6ifsk/ laptop',
          key_options: 'no-pty,command="echo a,b"',
        }
    - name: exclusive keys
      ansible.posix.authorized_key:
        {
          user: frank,
          key: "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIMbXhTiMteXCETE+qUvoAMaXtHRaHMi6vg/RYf6ifsk/ one\nssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAILEv/Xi1gqlkiIeyimSgnC0CI9rlniyhZhlbF3e5A1Rq",
          exclusive: true,
        }
    - name: key at another path
      ansible.posix.authorized_key:
        {
          user: frank,
          key: 'ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIKD2UiGnjgjj6p3o3eTVR8xyIsz1K4M8cY6XUknxftzb x',
          comment: renamed,
          path: /etc/ssh/keys-frank,
          manage_dir: false,
        }
    - name: removed key
      ansible.posix.authorized_key:
        {
          user: root,
          key: 'ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIKD2UiGnjgjj6p3o3eTVR8xyIsz1K4M8cY6XUknxftzb',
          state: absent,
        }
    - name: not a key
      ansible.posix.authorized_key: { user: frank, key: nonsense }
