- hosts: node1
  become: true
  gather_facts: false
  ignore_errors: true
  tasks:
    - name: ports
      community.general.seport: { ports: [8888, 10000-10010, 80], proto: tcp, setype: http_port_t, ignore_selinux_state: true, reload: false }
    - name: port of another type
      seport: { ports: 21, proto: tcp, setype: ssh_port_t, ignore_selinux_state: true, reload: false }
    - name: removed port
      seport: { ports: 2222, proto: tcp, setype: ssh_port_t, state: absent, ignore_selinux_state: true, reload: false }
