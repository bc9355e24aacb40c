# What the inventory asks of the system of any host, node or not.
- name: Set up the resolver
  ansible.builtin.include_tasks: resolver.yml
  # Kubespray has put these into the resolver of the hosts that it set up.
  when: not tsprov.host.is_original and (tsprov.host.searchdomains or tsprov.host.nameservers or tsprov.found.resolver_additions) is truthy

- name: Keep the clock set
  ansible.builtin.include_tasks: time.yml
  when: tsprov.host.ntp_enabled
