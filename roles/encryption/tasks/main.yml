# Last, because admission webhooks have to answer when the objects are stored anew.
- name: Finish turning encryption at rest on or off
  tsprov.cluster.encryption:
  run_once: true
