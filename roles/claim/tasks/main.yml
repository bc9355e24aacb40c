# Comes before every other write, so that a run which dies is never mistaken for another tool's work.
- name: Mark the host as set up by tsprov
  ansible.builtin.file:
    path: /var/lib/tsprov
    state: directory
    mode: "0755"
