- name: Read the sum of kube-vip's kubeconfig
  ansible.builtin.stat:
    path: /etc/kubernetes/super-admin.conf
    checksum_algorithm: sha256
  register: tsprov_vip_kubeconfig

- name: Write kube-vip's static pod
  ansible.builtin.copy:
    # It reads its kubeconfig only when it starts.
    content: "{{ tsprov.host.kube_vip_pod | replace('SUM_OF_KUBECONFIG', 'sha256-' ~ tsprov_vip_kubeconfig.stat.checksum | default('')) }}"
    dest: /etc/kubernetes/manifests/kube-vip.yml
    force: "{{ not tsprov.host.is_original or 'kube_vip' in tsprov.cluster.tsprov_manage }}"
    mode: "0600"
  # It may hold the passwords of BGP peers.
  diff: false
  tags: restarts_pods

- name: Restart kubespray's kube-vip if the admin's certificate is new
  ansible.builtin.shell: |
    {{ tsprov.define_pids_of }}
    cd /etc/kubernetes
    [ -n "$(find admin.conf -newer /var/lib/tsprov/has/inherited -newer manifests/kube-vip.yml)" ] || exit 0
    kill $(pids_of kube-vip) 2>/dev/null
    touch manifests/kube-vip.yml && echo restarted
  register: tsprov_vip_restart
  changed_when: tsprov_vip_restart.stdout != ''
  throttle: 1
  when: tsprov.host.is_original and 'kube_vip' not in tsprov.cluster.tsprov_manage and not ansible_check_mode
