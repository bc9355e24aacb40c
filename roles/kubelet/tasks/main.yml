- name: Install the kubelet and the CNI plugins
  tsprov.cluster.programs:
    artifacts: "{{ ['kubelet', 'cni'] + (['kubeadm', 'kubectl'] if tsprov.host.is_control_plane else []) + tsprov.host.tools }}"

- name: Write the kubelet's configuration
  ansible.builtin.copy:
    content: "{{ tsprov.kubelet.configuration }}"
    dest: /etc/kubernetes/kubelet-config.yaml
    mode: "0600"

- name: Write the kubelet's flags
  ansible.builtin.copy:
    content: "{{ tsprov.kubelet.environment_file }}"
    dest: /etc/kubernetes/kubelet.env
    mode: "0600"

- name: Write the kubelet's unit
  ansible.builtin.template:
    src: kubelet.service.j2
    dest: /etc/systemd/system/kubelet.service
    mode: "0644"
