- name: Install the missing packages with apt
  ansible.builtin.apt: &install
    name: "{{ tsprov.found.missing_packages }}"
    update_cache: true
    install_recommends: false
    lock_timeout: 1200
  register: tsprov_apt
  failed_when: tsprov_apt is failed and 'dpkg was interrupted' not in tsprov_apt | string

- name: Finish an installation that was cut short
  when: "'dpkg was interrupted' in tsprov_apt | string"
  block:
    - name: Configure what dpkg had unpacked
      ansible.builtin.shell: PATH=$PATH:/usr/sbin:/sbin DEBIAN_FRONTEND=noninteractive dpkg --force-confold --configure -a

    - name: Install the missing packages with apt after that
      ansible.builtin.apt: *install
