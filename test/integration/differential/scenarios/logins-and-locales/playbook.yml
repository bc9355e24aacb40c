- hosts: node1
  become: true
  gather_facts: false
  ignore_errors: true
  tasks:
    # In check mode Ansible's locale_gen foretells no change.
    - name: new locale
      community.general.locale_gen: { name: en_GB }
      register: made
      changed_when: made.changed and not ansible_check_mode
    - name: locale that is there
      locale_gen: { name: C.UTF-8 }
    - name: several locales
      locale_gen: { name: [de_DE, de_DE@euro] }
      register: made
      changed_when: made.changed and not ansible_check_mode
    - name: removed locale
      locale_gen: { name: nl_NL, state: absent }
      register: made
      changed_when: made.changed and not ansible_check_mode
    - name: locale that never was
      locale_gen: { name: fr_FR.UTF-8, state: absent }
    - name: unknown locale
      locale_gen: { name: xx_YY.UTF-8 }
    - name: new limit
      community.general.pam_limits: { domain: '*', limit_type: soft, limit_item: core, value: 0, dest: /srv/limits }
    - name: changed limit
      pam_limits: { domain: ops, limit_type: hard, limit_item: nofile, value: 4096, dest: /srv/limits }
    - name: same limit
      pam_limits: { domain: ops, limit_type: soft, limit_item: nofile, value: 512, dest: /srv/limits }
    - name: larger one stays
      pam_limits: { domain: db, limit_type: hard, limit_item: stack, value: 10, use_max: true, dest: /srv/limits }
    - name: unlimited is larger
      pam_limits: { domain: db, limit_type: soft, limit_item: stack, value: unlimited, use_max: true, dest: /srv/limits }
    - name: smaller one wins
      pam_limits: { domain: db, limit_type: hard, limit_item: memlock, value: 64, use_min: true, dest: /srv/limits }
    - name: negative priority
      pam_limits: { domain: db, limit_type: soft, limit_item: nice, value: -1, use_max: true, dest: /srv/limits }
    - name: limit with a comment
      pam_limits: { domain: '@staff', limit_type: '-', limit_item: nproc, value: unlimited, comment: for builds, dest: /srv/limits }
    - name: new file of limits
      pam_limits: { domain: ops, limit_type: soft, limit_item: cpu, value: 9, dest: /etc/security/limits.d/ops.conf }
    - name: limit in a missing folder
      pam_limits: { domain: ops, limit_type: soft, limit_item: cpu, value: 9, dest: /srv/none/ops.conf }
    - name: limit that is no number
      pam_limits: { domain: ops, limit_type: soft, limit_item: cpu, value: lots, dest: /srv/limits }
    - name: priority out of range
      pam_limits: { domain: ops, limit_type: soft, limit_item: nice, value: 40, dest: /srv/limits }
    - name: both bounds
      pam_limits: { domain: ops, limit_type: soft, limit_item: cpu, value: 1, use_min: true, use_max: true, dest: /srv/limits }
    - name: new control
      community.general.pamd: { path: /srv/pam, name: a, type: auth, control: required, module_path: pam_env.so, new_control: sufficient, backup: true }
    - name: control in brackets
      pamd: { path: /srv/pam, name: a, type: auth, control: '[success=1 default=ignore]', module_path: pam_unix.so, module_arguments: 'try_first_pass' }
    - name: new type and module
      pamd: { path: /srv/pam, name: a, type: account, control: required, module_path: pam_time.so, new_type: session, new_module_path: pam_limits.so }
    - name: rule before
      pamd: { path: /srv/pam, name: b, type: account, control: required, module_path: pam_time.so, new_type: auth, new_control: required, new_module_path: pam_faillock.so, module_arguments: [preauth, deny=3], state: before }
    - name: rule after
      pamd: { path: /srv/pam, name: b, type: auth, control: required, module_path: pam_env.so, new_type: auth, new_control: '[default=die]', new_module_path: pam_wheel.so, module_arguments: use_uid, state: after }
    - name: rule after the last
      pamd: { path: /srv/pam, name: b, type: password, control: requisite, module_path: pam_pwquality.so, new_type: password, new_control: required, new_module_path: pam_deny.so, state: after }
    - name: rule before the first
      pamd: { path: /srv/pam, name: b, type: auth, control: required, module_path: pam_env.so, new_type: auth, new_control: optional, new_module_path: pam_echo.so, state: before }
    - name: added arguments
      pamd: { path: /srv/pam, name: c, type: password, control: requisite, module_path: pam_pwquality.so, module_arguments: 'retry=5 enforce_for_root', state: args_present }
    - name: arguments that are there
      pamd: { path: /srv/pam, name: c, type: auth, control: '[success=1 default=ignore]', module_path: pam_unix.so, module_arguments: nullok, state: args_present }
    - name: removed arguments
      pamd: { path: /srv/pam, name: d, type: password, control: requisite, module_path: pam_pwquality.so, module_arguments: [minlen=8, retry=9], state: args_absent }
    - name: removed rule
      pamd: { path: /srv/pam, name: d, type: session, control: optional, module_path: pam_motd.so, state: absent }
    - name: rule that may lack its module
      pamd: { path: /srv/pam, name: d, type: '-session', control: optional, module_path: pam_systemd.so, module_arguments: debug }
    - name: no such rule
      pamd: { path: /srv/pam, name: e, type: auth, control: optional, module_path: pam_none.so, new_control: required }
    - name: unknown control
      pamd: { path: /srv/pam, name: e, type: auth, control: required, module_path: pam_env.so, new_control: maybe }
    - name: unknown action
      pamd: { path: /srv/pam, name: e, type: auth, control: required, module_path: pam_env.so, new_control: '[success=party]' }
    - name: insertion without a rule
      pamd: { path: /srv/pam, name: e, type: auth, control: required, module_path: pam_env.so, state: before }
    - name: no such service
      pamd: { path: /srv/pam, name: none, type: auth, control: required, module_path: pam_env.so }
