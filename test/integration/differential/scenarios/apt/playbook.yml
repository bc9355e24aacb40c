- hosts: node1
  become: true
  gather_facts: false
  ignore_errors: true
  tasks:
    - name: key by URL
      apt_key: { url: 'http://127.0.0.1:8080/key.asc', keyring: /etc/apt/trusted.gpg.d/test.gpg }
    - name: key that is not there
      apt_key: { id: '0x0123456789ABCDEF', state: absent, keyring: /etc/apt/trusted.gpg.d/test.gpg }
    - name: repository
      apt_repository: { repo: 'deb [trusted=yes] http://127.0.0.1:8080/extra ./' }
    - name: removed repository
      apt_repository: { repo: 'deb [trusted=yes] http://127.0.0.1:8080/gone ./', state: absent, update_cache: false }
    - name: not a repository
      apt_repository: { repo: nonsense }
    - name: deb822 source
      deb822_repository:
        {
          name: Test Source,
          uris: 'http://127.0.0.1:8080/off',
          suites: stable,
          components: [main, extra],
          enabled: false,
          signed_by: 'http://127.0.0.1:8080/key.asc',
        }
    - name: fresh cache
      apt: { cache_valid_time: 3600 }
    - name: package with a dependency
      apt: { name: t-app, install_recommends: false, policy_rc_d: 101 }
    - name: package of the new repository
      package: { name: [t-extra, t-library], state: present }
    - name: version by wildcard
      apt: { name: t-pinned=1.* }
    - name: at least a version
      apt: { name: t-minimum>=2.0 }
    - name: downgrade
      apt: { name: t-newer=1.0 }
    - name: latest
      apt: { name: t-stale, state: latest }
    - name: only an upgrade
      apt: { name: t-suggested, state: latest, only_upgrade: true }
    - name: virtual package
      apt: { name: t-virtual }
    - name: unknown package
      apt: { name: t-nowhere }
    - name: purged by wildcard
      apt: { name: t-doomed*, state: absent, purge: true }
    - name: package file
      apt: { deb: /srv/www/loose/t-file_1.0.deb }
    - name: package by URL
      apt: { deb: 'http://127.0.0.1:8080/loose/t-url_1.0.deb' }
    - name: hold
      dpkg_selections: { name: t-held, selection: hold }
    - name: answer
      debconf: { name: t-app, question: t-app/enable, vtype: boolean, value: true }
    - name: unused packages
      apt: { autoremove: true }
