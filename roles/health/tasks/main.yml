- name: Check that every node is Ready and reaches cluster DNS
  tsprov.cluster.health:
  run_once: true
