- name: Check that every node is Ready and reaches cluster DNS
  tsprov.cluster.health:
  run_once: true

- name: Point new pods at the name server that now answers
  tsprov.cluster.pod_resolvers:
  run_once: true

- name: Remove a DNS cache that is turned off
  tsprov.cluster.unwanted_dns_cache:
  run_once: true
  when: tsprov.cluster.changes_objects
