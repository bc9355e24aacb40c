# A restore leaves these out, and puts the data in place first.
- name: Run the members
  tags: etcd_health
  run_once: true
  block:
    - name: Save a snapshot before etcd is upgraded
      tsprov.cluster.snapshot:
        before: etcd

    - name: Bring etcd to health
      tsprov.cluster.etcd:
