# A plan does not ask the package manager, which would have to fetch its lists first.
- name: Install the missing packages
  ansible.builtin.debug:
    msg: "{{ tsprov.found.missing_packages | join(', ') }}"
  changed_when: true
  when: tsprov.found.missing_packages | length > 0 and ansible_check_mode

- name: Install the missing packages with apt
  ansible.builtin.import_tasks: apt.yml
  environment: "{{ tsprov.host.proxy_environment }}"
  when: tsprov.found.missing_packages | length > 0 and tsprov.found.package_manager == 'apt' and not ansible_check_mode

- name: Install the missing packages with dnf
  ansible.builtin.dnf:
    name: "{{ tsprov.found.missing_packages }}"
    lock_timeout: 1200
  environment: "{{ tsprov.host.proxy_environment }}"
  when: tsprov.found.missing_packages | length > 0 and tsprov.found.package_manager == 'dnf' and not ansible_check_mode

- name: Make the host's names resolve
  ansible.builtin.lineinfile:
    path: "{{ item.path }}"
    line: "{{ item.line }}"
  loop: "{{ tsprov.found.missing_hosts_lines }}"
  loop_control:
    label: "{{ item.path }}: {{ item.line }}"

- name: Rename the host
  ansible.builtin.hostname:
    name: "{{ tsprov.host.node_name }}"
  when: tsprov.host.override_system_hostname and tsprov.found.hostname != tsprov.host.node_name

- name: Set the SELinux mode
  ansible.posix.selinux:
    policy: "{{ tsprov.found.selinux_policy }}"
    state: "{{ tsprov.host.preinstall_selinux_state }}"
  when: tsprov.found.selinux_policy is not none

- name: Prepare the kernel
  ansible.builtin.import_tasks: kernel.yml

- name: Turn swap off
  ansible.builtin.import_tasks: swap.yml
  when: tsprov.host.kubelet_fail_swap_on

- name: Remove the unit that turns swap off for the kubelet
  tags: removes
  ansible.builtin.shell: cd /etc/systemd/system && rm -f tsprov-swapoff.service kubelet.service.wants/tsprov-swapoff.service && systemctl daemon-reload
  when: tsprov.found.swapoff_unit and not tsprov.host.kubelet_fail_swap_on

- name: Keep NetworkManager off the pod network
  ansible.builtin.import_tasks: network-manager.yml
  when: tsprov.found.network_manager
