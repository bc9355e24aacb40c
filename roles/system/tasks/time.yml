# A node has got it along with its other packages.
- name: Install chrony
  ansible.builtin.package:
    name: chrony
    update_cache: true
    lock_timeout: 1200
    use: "{{ tsprov.found.package_manager or 'auto' }}"
  environment: "{{ tsprov.host.proxy_environment }}"
  when: tsprov.found.time_service.is_missing and not tsprov.host.is_node and not ansible_check_mode

- name: Install chrony
  ansible.builtin.debug:
    msg: chrony
  changed_when: true
  when: tsprov.found.time_service.is_missing and not tsprov.host.is_node and ansible_check_mode

- name: Run the time service
  # A plan is made before it is installed.
  when: not (ansible_check_mode and tsprov.found.time_service.is_missing)
  vars:
    service: "{{ tsprov.found.time_service }}"
    # The mark, unlike a handler, outlasts a run that is killed in between.
    mark: /var/lib/tsprov/time-service.changed
    source: "(server|pool|sourcedir)[ \t]"
    wanted: "{{ ['server'] | product(tsprov.host.ntp_servers) | map('join', ' ') | list }}"
  block:
    - name: Read its sources
      ansible.builtin.command:
        argv: [sed, -En, "/^{{ source }}/p", "{{ service.file }}"]
      register: tsprov_time_sources
      changed_when: false
      check_mode: false
      when: tsprov.host.ntp_manage_config

    - name: Replace its sources
      when: tsprov.host.ntp_manage_config and tsprov_time_sources.stdout_lines != wanted
      block:
        - name: Note that the time service has to restart
          ansible.builtin.file:
            path: "{{ mark }}"
            state: touch
            mode: "0644"

        - name: Comment out its earlier sources
          ansible.builtin.replace:
            path: "{{ service.file }}"
            regexp: "^(?={{ source }})"
            replace: "# "

        - name: Name the time servers
          ansible.builtin.blockinfile:
            path: "{{ service.file }}"
            marker: "# {mark} of the servers from tsprov"
            block: "{{ wanted | join('\n') }}"

    - name: Restart the time service with its new sources
      ansible.builtin.shell:
        cmd: systemctl try-restart {{ service.unit }} && rm {{ mark }}
        removes: "{{ mark }}"

    - name: Start the time service
      ansible.builtin.systemd_service:
        name: "{{ service.unit }}"
        state: started
        enabled: true

- name: Set the time zone
  community.general.timezone:
    name: "{{ tsprov.host.ntp_timezone }}"
  when: tsprov.host.ntp_timezone is defined
