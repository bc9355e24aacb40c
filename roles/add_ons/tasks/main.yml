- name: Install the add-ons
  tsprov.cluster.add_ons:
  run_once: true

- name: Give the add-ons their resources
  tsprov.cluster.add_on_resources:
  run_once: true
