# What `tsprov roll --update-packages` runs, as root. In check mode it tells which hosts have updates.
- name: Packages
  hosts: all
  gather_facts: false
  environment: "{{ tsprov.host.proxy_environment }}"
  tasks:
    - name: Refresh apt's lists
      ansible.builtin.apt:
        update_cache: true
        lock_timeout: 1200
      check_mode: false
      changed_when: false
      when: tsprov.found.package_manager == 'apt'

    - name: Finish an installation that was cut short
      ansible.builtin.shell: |
        [ -n "$(dpkg --audit)$(ls /var/lib/dpkg/updates)" ] || exit 0
        PATH=$PATH:/usr/sbin:/sbin DEBIAN_FRONTEND=noninteractive dpkg --force-confold --configure -a && echo finished
      register: tsprov_dpkg
      changed_when: tsprov_dpkg.stdout is search('finished$')
      when: tsprov.found.package_manager == 'apt' and not ansible_check_mode

    # This takes a new kernel, and removes nothing.
    - name: Update the packages with apt
      ansible.builtin.apt:
        upgrade: safe
        lock_timeout: 1200
      when: tsprov.found.package_manager == 'apt'

    - name: Update the packages with dnf
      ansible.builtin.dnf:
        name: "*"
        state: latest
        update_cache: true
        lock_timeout: 1200
      when: tsprov.found.package_manager == 'dnf'

    - name: Refuse another package manager
      ansible.builtin.fail:
        msg: it has neither apt nor dnf. Update its packages with --playbook
      when: tsprov.found.package_manager not in ['apt', 'dnf']
