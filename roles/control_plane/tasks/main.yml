- name: Run etcd's pods, now that the kubelets can
  ansible.builtin.import_role:
    name: etcd
    tasks_from: members
  when: tsprov.cluster.etcd_in_pods

# kubeadm's shared configuration names one host's etcd client certificate, so every host answers to every name.
- name: Link the other control-plane hosts' etcd client names to this host's own
  ansible.builtin.command:
    argv:
      - ln
      - -sf
      - node-{{ inventory_hostname }}{{ item.1 }}
      - "{{ tsprov.cluster.etcd_cert_dir }}/node-{{ item.0 }}{{ item.1 }}"
    creates: "{{ tsprov.cluster.etcd_cert_dir }}/node-{{ item.0 }}{{ item.1 }}"
  loop: "{{ tsprov.cluster.control_planes | difference([inventory_hostname]) | product(['.pem', '-key.pem']) | list }}"
  when: not tsprov.cluster.etcd_in_pods

- name: Save a snapshot before Kubernetes is upgraded
  tsprov.cluster.snapshot:
    before: kubernetes
  run_once: true

- name: Renew the certificates on a schedule
  ansible.builtin.import_tasks: renewal-timer.yml
  when: not tsprov.cluster.keeps_renewal_timer

- name: Approve the kubelets' requests for serving certificates
  ansible.builtin.import_tasks: approver.yml

- name: Create root's kubeconfig folder
  ansible.builtin.file:
    path: /root/.kube
    state: directory
    mode: "0700"

# A link, so that it follows when the certificate is renewed.
- name: Give root the admin's kubeconfig, unless it has one
  ansible.builtin.command:
    argv: [ln, -sf, /etc/kubernetes/admin.conf, /root/.kube/config]
    creates: /root/.kube/config

- name: Turn kubespray's copy of the admin's kubeconfig into that link
  ansible.builtin.shell: "! cmp -s /etc/kubernetes/admin.conf /root/.kube/config || { cd -P /root/.kube && ln -sf /etc/kubernetes/admin.conf config; }"
  when: tsprov.host.is_original and not tsprov.found.is_marked_adopted
