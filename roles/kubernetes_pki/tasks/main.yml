- name: Create Kubernetes' folders
  ansible.builtin.file:
    path: "{{ item }}"
    state: directory
    mode: "0755"
  loop: [/etc/kubernetes/manifests, "{{ tsprov.cluster.kube_cert_dir }}"]

- name: Look for kubeadm's usual certificate folder
  ansible.builtin.stat:
    path: /etc/kubernetes/pki
  register: tsprov_pki_folder

- name: Link that folder to the certificates
  ansible.builtin.file:
    path: /etc/kubernetes/pki
    src: "{{ tsprov.cluster.kube_cert_dir }}"
    state: link
    force: true
  when: not tsprov_pki_folder.stat.exists

- name: Keep Kubernetes' CAs, certificates and kubeconfigs
  tsprov.cluster.kubernetes_pki:
  run_once: true

- name: Renew the kubelets' serving certificates
  tsprov.cluster.kubelet_certificates:
  run_once: true

- name: Keep Kubernetes' keys private
  tsprov.cluster.permissions:
    part: kubernetes
  run_once: true
