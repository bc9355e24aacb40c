- hosts: node1
  become: true
  gather_facts: false
  ignore_errors: true
  tasks:
    - name: port now and at boot
      ansible.posix.firewalld: { port: 8000-8010/tcp, permanent: true, immediate: true, state: enabled }
    - name: rich rule for now
      ansible.posix.firewalld:
        { rich_rule: 'rule family="ipv4" source address="192.0.2.0/24" accept', zone: work, state: enabled }
    - name: removed service
      ansible.posix.firewalld: { service: dhcpv6-client, state: disabled }
    - name: target
      ansible.posix.firewalld: { zone: dmz, target: DROP, permanent: true, state: present }
    - name: unknown service
      ansible.posix.firewalld: { service: nothing-known, state: enabled }
