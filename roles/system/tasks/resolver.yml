- name: Compare the resolver's settings
  ansible.builtin.command:
    argv: [sh, -c, "{{ lookup('file', 'resolver.sh') }}", sh, compare, "{{ domains }}", "{{ servers }}"]
    expand_argument_vars: false
  vars: &wanted
    domains: "{{ tsprov.host.searchdomains | join(' ') }}"
    servers: "{{ tsprov.host.nameservers | join(' ') }}"
  register: tsprov_resolver
  changed_when: false
  check_mode: false

- name: Give the resolver its search domains and servers
  ansible.builtin.command:
    argv: [sh, -c, "{{ lookup('file', 'resolver.sh') }}", sh, write, "{{ domains }}", "{{ servers }}"]
    expand_argument_vars: false
    # This lets a plan show the step.
    removes: /
  vars: *wanted
  when: tsprov_resolver.stdout != ''
