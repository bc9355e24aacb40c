- name: Install the add-ons
  tsprov.cluster.add_ons:
  run_once: true
  when: tsprov.cluster.has_add_ons

- name: Give the add-ons their resources
  tsprov.cluster.add_on_resources:
  run_once: true
  when: tsprov.cluster.has_add_ons or tsprov.cluster.installs_cilium

- name: Apply the inventory's manifests and charts
  tsprov.cluster.own_add_ons:
  run_once: true
  when: tsprov.cluster.has_own_add_ons

- name: Remove the add-ons that the inventory no longer has
  tsprov.cluster.unwanted_add_ons:
  run_once: true
  when: tsprov.cluster.may_remove_add_ons
