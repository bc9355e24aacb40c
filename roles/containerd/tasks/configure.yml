- name: Create containerd's folders
  ansible.builtin.file:
    path: "{{ item }}"
    state: directory
    mode: "0755"
  loop: [/etc/containerd/certs.d, /etc/cni/net.d]

- name: Write containerd's configuration
  ansible.builtin.template:
    src: config.toml.j2
    dest: /etc/containerd/config.toml
    mode: "0640"
  diff: "{{ ansible_diff_mode and not tsprov.host.containerd_registry_auth }}"

- name: Write containerd's proxy settings
  ansible.builtin.copy:
    content: "{{ tsprov.host.proxy_environment_file }}"
    dest: /etc/containerd/containerd.env
    mode: "0600"
  diff: false

- name: Limit the open files of containers
  ansible.builtin.import_tasks: base-spec.yml
  when: tsprov.host.containerd_base_runtime_spec_rlimit_nofile is defined

- name: Create a folder for each mirrored registry
  ansible.builtin.file:
    path: /etc/containerd/certs.d/{{ item.prefix }}
    state: directory
    mode: "0755"
  loop: "{{ tsprov.host.containerd_registries_mirrors }}"
  loop_control:
    label: "{{ item.prefix }}"

- name: Write the registry mirrors
  ansible.builtin.template:
    src: hosts.toml.j2
    dest: /etc/containerd/certs.d/{{ item.prefix }}/hosts.toml
    mode: "0640"
  loop: "{{ tsprov.host.containerd_registries_mirrors }}"
  loop_control:
    label: "{{ item.prefix }}"

- name: Write containerd's unit
  ansible.builtin.template:
    src: containerd.service.j2
    dest: /etc/systemd/system/containerd.service
    mode: "0644"
