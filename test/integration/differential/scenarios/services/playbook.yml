- hosts: node1
  become: true
  gather_facts: false
  ignore_errors: true
  tasks:
    - name: started and enabled
      systemd_service: { name: idle, state: started, enabled: true }
    - name: stopped and disabled
      systemd: { name: busy.service, state: stopped, enabled: false }
    - name: restarted after a reload
      systemd_service: { name: restarting, state: restarted, daemon_reload: true }
    - name: reloaded while stopped
      service: { name: reloading, state: reloaded }
    - name: only a reload
      systemd_service: { daemon_reload: true }
    - name: masked
      systemd_service: { name: unwanted, masked: true }
    - name: unmasked and started
      systemd_service: { name: hidden, masked: false, enabled: true, state: started }
    - name: instance
      service: { name: worker@one, state: started, enabled: true }
    - name: static unit
      systemd_service: { name: systemd-journald, enabled: true }
    - name: unknown unit
      service: { name: nowhere, state: stopped }
    - name: unit that fails
      systemd_service: { name: broken, state: started }
    - name: init script under systemd
      service: { name: legacy, enabled: true }
    - name: init script
      sysvinit: { name: legacy, state: restarted, sleep: 0 }
