- name: Read the nodes' pod ranges
  tsprov.cluster.pod_routes:
  run_once: true
  register: tsprov_pods

- name: Set up the bridge network
  ansible.builtin.import_tasks: routes.yml
  # A plan does not know the routes while no API server answers.
  when: tsprov_pods.routes is defined
