- hosts: node1
  become: true
  gather_facts: false
  ignore_errors: true
  module_defaults:
    ansible.builtin.dnf: { releasever: '9', use_backend: dnf4 }
  tasks:
    - name: key
      rpm_key: { key: 'http://127.0.0.1:8080/key.asc', fingerprint: '926ACF6061CED2287E6F31AFD3CF9838799B6593' }
    - name: repository
      yum_repository:
        {
          name: extra,
          description: More packages,
          baseurl: ['http://127.0.0.1:8080/extra'],
          gpgcheck: false,
          exclude: [a, b],
          file: test,
        }
    - name: removed repository
      yum_repository: { name: gone, state: absent }
    - name: package with a dependency
      dnf: { name: t-app }
    - name: installed already
      dnf: { name: 't-newer-1.0, t-stale' }
    - name: latest
      dnf: { name: t-stale, state: latest }
    - name: unknown package
      dnf: { name: t-nowhere }
    - name: removed
      dnf: { name: t-doomed*, state: absent }
    - name: package file
      dnf: { name: /srv/www/extra/noarch/t-extra-1.0-1.noarch.rpm, disable_gpg_check: true }
