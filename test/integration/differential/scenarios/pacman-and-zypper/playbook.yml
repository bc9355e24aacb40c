- hosts: node1
  become: true
  gather_facts: false
  ignore_errors: true
  tasks:
    - name: fresh lists
      community.general.pacman: { update_cache: true }
    - name: new packages
      pacman: { name: [t-app, t-other] }
    - name: package that is there
      pacman: { name: t-stale }
    - name: newest version
      pacman: { name: t-newer, state: latest }
    - name: a group
      pacman: { name: t-group }
    - name: a file
      pacman: { name: /srv/arch/loose/t-loose-1.0-1-any.pkg.tar.gz }
    - name: by what it provides
      pacman: { name: t-virtual }
    - name: as a dependency
      pacman: { name: t-minor, reason: dependency }
    - name: another reason
      pacman: { name: t-stale, reason: dependency, reason_for: all }
    - name: removed package
      pacman: { name: [t-doomed, t-never], state: absent }
    - name: needed package
      pacman: { name: t-base, state: absent }
    - name: unknown package
      pacman: { name: t-none }
    - name: upgrade
      pacman: { upgrade: true }
    - name: new rpm packages
      community.general.zypper: { name: [t-app, t-other], disable_gpg_check: true }
    - name: rpm that is there
      zypper: { name: t-stale }
    - name: newest rpm
      zypper: { name: t-newer, state: latest, update_cache: true }
    - name: everything
      zypper: { name: '*', state: latest, disable_recommends: false }
    - name: rpm of a version
      zypper: { name: t-pinned=1.0 }
    - name: older rpm
      zypper: { name: t-ahead=1.0 }
    - name: rpm file
      zypper: { name: /srv/suse-loose/noarch/t-loose-1.0-1.noarch.rpm, disable_gpg_check: true }
    - name: removed rpm
      zypper: { name: [t-doomed, t-never], state: absent }
    - name: one in and one out
      zypper: { name: [+t-in, -t-out] }
    - name: unknown rpm
      zypper: { name: t-none }
    - name: upgrade of the distribution
      zypper: { name: t-stale, state: dist-upgrade }
    - name: through package
      package: { name: t-generic, use: community.general.zypper }
