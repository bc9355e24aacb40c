- name: Install the kubelet and the CNI plugins
  tsprov.cluster.programs:
    artifacts: "{{ ['kubelet', 'cni'] + (['kubeadm', 'kubectl'] if tsprov.host.is_control_plane else []) + tsprov.host.tools }}"

- name: Configure the kubelet
  when: not tsprov.cluster.is_adopted
  block:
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

- name: Edit the kubelet's adopted files
  tsprov.cluster.adopted_files:
    part: kubelet
  when: tsprov.cluster.is_adopted

- name: Write the kubelet's unit
  ansible.builtin.template:
    src: kubelet.service.j2
    dest: /etc/systemd/system/kubelet.service
    force: "{{ not tsprov.cluster.is_adopted }}"
    mode: "0600"
