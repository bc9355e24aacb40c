- hosts: node1
  become: true
  gather_facts: false
  ignore_errors: true
  tasks:
    - name: ufw rule
      community.general.ufw: { rule: allow, port: 22, proto: tcp, comment: log in }
    - name: deleted ufw rule
      community.general.ufw: { rule: deny, port: 23, from_ip: 192.0.2.0/24, delete: true }
    - name: ufw stays off
      community.general.ufw: { state: disabled }
    - name: stored service
      ansible.posix.firewalld: { service: http, permanent: true, offline: true, state: enabled }
    - name: removed service
      ansible.posix.firewalld: { service: dhcpv6-client, zone: public, permanent: true, offline: true, state: disabled }
    - name: stored zone
      ansible.posix.firewalld: { zone: custom, permanent: true, offline: true, state: present }
    - name: running port with no daemon
      ansible.posix.firewalld: { port: 81/tcp, state: enabled }
