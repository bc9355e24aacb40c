- hosts: node1
  become: true
  gather_facts: false
  ignore_errors: true
  tasks:
    - name: version
      pip: { name: t_one, version: '1.0', virtualenv: /srv/env }
    - name: latest
      pip: { name: t_two, state: latest, virtualenv: /srv/env }
    - name: removed
      pip: { name: t_doomed, state: absent, virtualenv: /srv/env }
