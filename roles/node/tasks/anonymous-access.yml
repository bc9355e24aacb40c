# kubeadm makes this binding whenever it sets up its roles.
- name: Look for the binding of the anonymous user
  ansible.builtin.command:
    argv: "{{ tsprov_kubectl + ['get', '--ignore-not-found', '--output=name'] + tsprov_binding }}"
  vars: &names
    tsprov_kubectl: ["{{ tsprov.host.bin_dir }}/kubectl", --kubeconfig=/etc/kubernetes/admin.conf, --request-timeout=30s]
    tsprov_binding: [--namespace=kube-public, "rolebinding/kubeadm:bootstrap-signer-clusterinfo"]
  check_mode: false
  changed_when: false
  # A plan may be made before there is an API to ask.
  failed_when: tsprov_anonymous.rc != 0 and not ansible_check_mode
  register: tsprov_anonymous

- name: Remove the binding of the anonymous user
  tags: removes
  ansible.builtin.command:
    argv: "{{ tsprov_kubectl + ['delete', '--ignore-not-found'] + tsprov_binding }}"
    # This lets a plan show the step.
    removes: /
  vars: *names
  when: tsprov_anonymous.rc != 0 or tsprov_anonymous.stdout != ''
