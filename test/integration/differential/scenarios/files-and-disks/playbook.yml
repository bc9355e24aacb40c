- hosts: node1
  become: true
  gather_facts: false
  ignore_errors: true
  collections: [community.general]
  tasks:
    - name: new entry
      ansible.posix.acl: { path: /srv/acl/file, entity: ops, etype: user, permissions: rw, state: present }
    - name: entry that is there
      acl: { path: /srv/acl/shared, entity: ops, etype: user, permissions: r, state: present }
    - name: changed entry
      acl: { path: /srv/acl/shared, entry: 'group:ops:rwx', state: present, recalculate_mask: no_mask }
    - name: default entry
      acl: { path: /srv/acl/tree, entity: ops, etype: group, permissions: rx, default: true, state: present }
    - name: default in the entry
      acl: { path: /srv/acl/tree, entry: 'default:user:ops:rw-', state: present }
    - name: entries of a tree
      acl: { path: /srv/acl/tree, entity: daemon, etype: user, permissions: rX, recursive: true, state: present }
    - name: others
      acl: { path: /srv/acl/file, etype: other, permissions: '-', state: present }
    - name: removed entry
      acl: { path: /srv/acl/shared, entity: daemon, etype: user, state: absent }
    - name: query
      acl: { path: /srv/acl/shared }
    - name: link that is not followed
      acl: { path: /srv/acl/link, entity: bin, etype: user, permissions: r, state: present, follow: false }
      changed_when: false # Ansible reports a change each time, and makes none.
    - name: unknown user
      acl: { path: /srv/acl/file, entity: nobody-here, etype: user, permissions: r, state: present }
    - name: removal with permissions
      acl: { path: /srv/acl/file, entity: ops, etype: user, permissions: r, state: absent }
    - name: entry of nothing
      acl: { path: /srv/acl/none }
    - name: new capability
      community.general.capabilities: { path: /srv/caps/plain, capability: cap_net_raw=ep }
    - name: second capability
      capabilities: { path: /srv/caps/one, capability: cap_net_bind_service=ep }
    - name: capability that is there
      capabilities: { path: /srv/caps/kept, capability: cap_net_raw=ep }
    - name: removed capability
      capabilities: { path: /srv/caps/two, capability: cap_chown, state: absent }
    - name: capability without flags
      capabilities: { path: /srv/caps/plain, capability: cap_chown }
    - name: capability of nothing
      capabilities: { path: /srv/caps/none, capability: cap_chown=ep }
    - name: new diversion
      community.general.dpkg_divert: { path: /srv/divert/a }
    - name: diversion that renames
      dpkg_divert: { path: /srv/divert/b, divert: /srv/divert/b.real, holder: mine, rename: true }
    - name: moved diversion
      dpkg_divert: { path: /srv/divert/c, divert: /srv/divert/c.new, rename: true }
    - name: other holder
      dpkg_divert: { path: /srv/divert/d, holder: theirs }
    - name: removed diversion
      dpkg_divert: { path: /srv/divert/e, state: absent, rename: true }
    - name: rename onto a file
      dpkg_divert: { path: /srv/divert/f, rename: true }
    - name: forced rename
      dpkg_divert: { path: /srv/divert/g, rename: true, force: true }
    - name: one file
      community.general.archive: { path: /srv/in/a.txt }
    - name: one file with xz
      archive: { path: /srv/in/a.txt, dest: /srv/out/a.xz, format: xz, mode: '0600', owner: ops }
    - name: one file in an archive
      archive: { path: /srv/in/a.txt, dest: /srv/out/forced.tgz, force_archive: true }
    - name: one file in a zip
      archive: { path: /srv/in/a.txt, dest: /srv/out/one.zip, format: zip }
    - name: a folder
      archive: { path: /srv/in/tree, dest: /srv/out/tree.tgz }
    - name: a folder with a slash
      archive: { path: /srv/in/tree/, dest: /srv/out/slash.tar, format: tar }
    - name: a folder in a zip
      archive: { path: /srv/in/tree, dest: /srv/out/tree.zip, format: zip }
    - name: wildcards
      archive: { path: [/srv/in/tree/*], exclude_path: [/srv/in/tree/b*], dest: /srv/out/some.tbz, format: bz2 }
    - name: several places
      archive: { path: [/srv/in/a.txt, /srv/in/tree/sub, /srv/in/none], dest: /srv/out/several.txz, format: xz }
    - name: patterns
      archive: { path: /srv/in/tree, dest: /srv/out/patterns.tgz, exclusion_patterns: ['*.log'] }
    - name: removed sources
      archive: { path: /srv/in/old, dest: /srv/out/old.tgz, remove: true }
    - name: removed file
      archive: { path: /srv/in/old.txt, dest: /srv/out/old.txt.gz, remove: true }
    - name: folder without dest
      archive: { path: /srv/in/tree }
    - name: nothing to pack
      archive: { path: /srv/in/none, dest: /srv/out/none.gz }
    - name: new file system
      community.general.filesystem: { dev: /srv/disks/blank, fstype: ext4, opts: -L data }
    - name: same file system
      filesystem: { dev: /srv/disks/kept, fstype: ext2 }
    - name: other file system
      filesystem: { dev: /srv/disks/kept, fstype: ext4 }
    - name: forced file system
      filesystem: { dev: /srv/disks/forced, fstype: ext3, force: true }
    - name: grown file system
      filesystem: { dev: /srv/disks/grown, fstype: ext4, resizefs: true }
    - name: new identity
      filesystem: { dev: /srv/disks/named, fstype: ext4, uuid: 11111111-2222-3333-4444-555555555555 }
      changed_when: false # Ansible sets it each time.
    - name: xfs
      filesystem: { dev: /srv/disks/xfs, fstype: xfs }
    - name: btrfs
      filesystem: { dev: /srv/disks/btrfs, fstype: btrfs }
    - name: vfat
      filesystem: { dev: /srv/disks/vfat, fstype: vfat }
    - name: swap
      filesystem: { dev: /srv/disks/swap, fstype: swap }
    - name: wiped file system
      filesystem: { dev: /srv/disks/wiped, state: absent }
    - name: no such device
      filesystem: { dev: /srv/disks/none, fstype: ext4 }
    - name: no such device to wipe
      filesystem: { dev: /srv/disks/none, state: absent }
