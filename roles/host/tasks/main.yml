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

- name: Set the host name
  when: tsprov.host.override_system_hostname and tsprov.found.hostname != tsprov.host.node_name
  block:
    # sudo looks the name up, and is slow where that fails.
    - name: Make the new host name resolve
      ansible.builtin.lineinfile:
        path: /etc/hosts
        line: "{{ tsprov.host.address }} {{ tsprov.host.node_name }}"

    - name: Rename the host
      ansible.builtin.hostname:
        name: "{{ tsprov.host.node_name }}"

# kube-proxy dials the name that an older kubespray gave the balancer.
- name: Name the API's balancer as the other hosts do
  ansible.builtin.lineinfile:
    path: /etc/hosts
    line: "{{ item }}"
  loop: "{{ tsprov.host.inherited_host_names }}"

- name: Set the SELinux mode
  ansible.posix.selinux:
    policy: targeted
    state: "{{ tsprov.host.preinstall_selinux_state }}"
  when: tsprov.found.selinux

- name: Prepare the kernel
  ansible.builtin.import_tasks: kernel.yml

- name: Turn swap off
  ansible.builtin.import_tasks: swap.yml
  when: tsprov.host.kubelet_fail_swap_on

- name: Keep NetworkManager off the pod network
  ansible.builtin.import_tasks: network-manager.yml
  when: tsprov.found.network_manager
