- hosts: node1
  become: true
  gather_facts: false
  ignore_errors: true
  tasks:
    - name: new job
      cron: { name: backup, minute: 5, hour: '2,14', job: 'tar c /etc > "/tmp/a b"' }
    - name: changed job
      cron: { name: report, user: ops, special_time: daily, job: report, backup: true }
    - name: removed job
      cron: { name: obsolete, user: ops, state: absent }
    - name: variable
      cron: { name: MAILTO, env: true, user: ops, job: root, insertafter: SHELL }
    - name: job in a file
      cron: { name: sweep, cron_file: sweep, user: root, job: sweep, disabled: true }
    - name: last job of a file
      cron: { name: only, cron_file: emptied, state: absent }
    - name: both kinds of time
      cron: { name: odd, special_time: daily, hour: 1, job: odd }
    - name: new host key
      known_hosts:
        {
          name: new.example,
          key: 'new.example ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIMbXhTiMteXCETE+qUvoAMaXtHRaHMi6vg/RYf6ifsk/',
          path: /etc/ssh/ssh_known_hosts,
        }
    - name: replaced host key
      known_hosts:
        {
          name: '[moved.example]:2222',
          key: '[moved.example]:2222 ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIKD2UiGnjgjj6p3o3eTVR8xyIsz1K4M8cY6XUknxftzb',
          path: /etc/ssh/ssh_known_hosts,
        }
    - name: hashed host key
      known_hosts:
        {
          name: secret.example,
          key: 'secret.example ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAILEv/Xi1gqlkiIeyimSgnC0CI9rlniyhZhlbF3e5A1Rq',
          hash_host: true,
          path: /etc/ssh/ssh_known_hosts,
        }
    - name: forgotten host
      known_hosts: { name: gone.example, state: absent, path: /etc/ssh/ssh_known_hosts }
    - name: key of another host
      known_hosts:
        {
          name: a.example,
          key: 'b.example ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIMbXhTiMteXCETE+qUvoAMaXtHRaHMi6vg/RYf6ifsk/',
          path: /etc/ssh/ssh_known_hosts,
        }
    - name: sysctl
      ansible.posix.sysctl: { name: net.ipv4.tcp_syncookies, value: false, sysctl_file: /etc/sysctl.d/test.conf }
    - name: sysctl with two values
      ansible.posix.sysctl:
        {
          name: net.ipv4.ip_local_port_range,
          value: 20000 50000,
          sysctl_set: true,
          reload: false,
          sysctl_file: /etc/sysctl.d/test.conf,
        }
    - name: sysctl that only the kernel lacks
      ansible.posix.sysctl: { name: net.ipv4.tcp_fin_timeout, value: 33, sysctl_file: /etc/sysctl.d/drifted.conf }
    - name: removed sysctl
      ansible.posix.sysctl: { name: net.ipv4.ip_default_ttl, state: absent, sysctl_file: /etc/sysctl.d/test.conf }
    - name: value that the kernel refuses
      ansible.posix.sysctl:
        { name: net.ipv4.tcp_retries1, value: many, sysctl_set: true, sysctl_file: /etc/sysctl.d/test.conf }
    - name: time zone
      community.general.timezone: { name: Europe/Lisbon }
    - name: unknown time zone
      community.general.timezone: { name: Europe/Atlantis }
    - name: new alternative
      community.general.alternatives:
        {
          name: tool,
          link: /usr/local/bin/tool,
          path: /bin/true,
          subcommands: [{ name: helper, link: /usr/local/bin/helper, path: /bin/echo }],
        }
    - name: alternative beside it
      community.general.alternatives:
        { name: tool, link: /usr/local/bin/tool, path: /bin/false, priority: 90, state: present }
    - name: alternative left to priority
      community.general.alternatives: { name: viewer, path: /bin/cat, state: auto }
    - name: removed alternative
      community.general.alternatives: { name: viewer, path: /bin/ls, state: absent }
    - name: packet rule
      iptables:
        {
          chain: INPUT,
          protocol: tcp,
          destination_port: 8081,
          source: '!192.0.2.0/24',
          ctstate: NEW,
          jump: ACCEPT,
          comment: web traffic,
        }
    - name: new chain
      iptables: { chain: EXTRA, chain_management: true }
    - name: inserted rule
      iptables:
        { chain: EXTRA, chain_management: true, action: insert, protocol: udp, reject_with: icmp-port-unreachable }
    - name: removed rule
      iptables: { chain: INPUT, protocol: tcp, destination_port: 23, jump: DROP, state: absent }
    - name: policy
      iptables: { chain: FORWARD, policy: DROP }
