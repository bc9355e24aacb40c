- hosts: node1
  become: true
  gather_facts: false
  ignore_errors: true
  tasks:
    - name: new group
      community.general.lvg: { vg: fresh, pvs: [/dev/loop1, /srv/link], pesize: 1 }
    - name: larger group
      lvg: { vg: data, pvs: '/dev/loop3,/dev/loop4', pvresize: true }
    - name: disk of another group
      lvg: { vg: other, pvs: /dev/loop3 }
    - name: group with volumes
      lvg: { vg: data, state: absent }
    - name: smaller group
      lvg: { vg: spare, pvs: /dev/loop5 }
    - name: removed group
      lvg: { vg: doomed, state: absent, force: true }
    - name: new volume
      community.general.lvol: { vg: data, lv: new, size: 10 }
    - name: grown volume
      lvol: { vg: data, lv: grown, size: 24m, resizefs: true }
    - name: volume that would shrink
      lvol: { vg: data, lv: large, size: 8 }
    - name: volume that may not shrink
      lvol: { vg: data, lv: large, size: 8, shrink: false }
    - name: shrunk volume
      lvol: { vg: data, lv: shrunk, size: 8, force: true }
    - name: inactive volume
      lvol: { vg: data, lv: large, active: false }
    - name: snapshot
      lvol: { vg: data, lv: shrunk, snapshot: before, size: 8 }
    - name: thin pool
      lvol: { vg: data, thinpool: pool, size: 16 }
    - name: thin volume
      lvol: { vg: data, thinpool: pool, lv: thin, size: 1g }
      when: not ansible_check_mode
    - name: all that is free
      lvol: { vg: spare, lv: rest, size: 100%FREE, shrink: false }
    - name: removal without force
      lvol: { vg: data, lv: grown, state: absent }
    - name: removed volume
      lvol: { vg: data, lv: doomed, state: absent, force: true }
    - name: mounted file system
      community.general.filesystem: { dev: /dev/data/mounted, fstype: xfs, resizefs: true }
