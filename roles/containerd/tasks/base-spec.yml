- name: Read containerd's default container specification
  ansible.builtin.command:
    argv: ["{{ tsprov.host.bin_dir }}/ctr", oci, spec]
  register: tsprov_default_spec
  changed_when: false
  check_mode: false
  # A plan is made before ctr is installed.
  failed_when: tsprov_default_spec is failed and not ansible_check_mode

- name: Write that specification with the limit
  ansible.builtin.template:
    src: cri-base.json.j2
    dest: /etc/containerd/cri-base.json
    mode: "0644"
  when: tsprov_default_spec.rc == 0
