# What `tsprov reset` and `tsprov remove-node` run, as root, on the hosts that they clean.
- name: Reset
  hosts: tsprov_leaving
  gather_facts: false
  roles: [reset]
