- name: Load the kernel modules at boot
  ansible.builtin.copy:
    dest: /etc/modules-load.d/kubernetes.conf
    content: "{{ tsprov.cluster.kernel_modules | join('\n') }}\n"
    mode: "0644"

- name: Load the missing kernel modules
  community.general.modprobe:
    name: "{{ item }}"
  loop: "{{ tsprov.found.missing_modules }}"
  # A plan is made before modprobe and the modules are installed.
  when: not (ansible_check_mode and tsprov.found.missing_packages | select('match', 'kmod|kernel-') | list)

# The name sorts after 99-sysctl.conf, in which hardened images turn forwarding off.
- name: Set the kernel's network parameters
  ansible.posix.sysctl:
    name: "{{ item.key }}"
    value: "{{ item.value }}"
    sysctl_file: /etc/sysctl.d/99-tsprov.conf
    sysctl_set: true
    reload: false
  loop: "{{ tsprov.cluster.sysctls | combine(of_kubelet, tsprov.host.additional_sysctl | items2dict(key_name='name')) | dict2items }}"
  vars:
    # A kubelet that may not set these refuses to start without them.
    protected:
      kernel.keys.root_maxbytes: "25000000"
      kernel.keys.root_maxkeys: "1000000"
      kernel.panic: "10"
      kernel.panic_on_oops: "1"
      vm.overcommit_memory: "1"
      vm.panic_on_oom: "0"
    of_kubelet: "{{ protected if tsprov.host.kubelet_protect_kernel_defaults | default(false) else {} }}"
  loop_control:
    label: "{{ item.key }}"
  # The bridge's parameters exist only once its module is loaded.
  when: not (ansible_check_mode and 'br_netfilter' in tsprov.found.missing_modules)
