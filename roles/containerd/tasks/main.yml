- name: Install containerd and runc
  tsprov.cluster.programs:
    artifacts: [containerd, runc]

- name: Configure containerd
  ansible.builtin.import_tasks: configure.yml
  when: not tsprov.host.has_adopted_runtime

- name: Edit containerd's adopted files
  tsprov.cluster.adopted_files:
    part: containerd
  when: tsprov.host.has_adopted_runtime

- name: Run containerd
  tsprov.cluster.runtime_rollout:
  run_once: true

- name: Import the image archives
  tsprov.cluster.images:

- name: Pull the other images ahead
  tsprov.cluster.image_pulls:
