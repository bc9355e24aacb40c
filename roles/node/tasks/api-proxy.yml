- name: Create the proxy's folder
  ansible.builtin.file:
    path: "{{ tsprov.cluster.api_proxy.configuration | dirname }}"
    state: directory
    mode: "0755"

- name: Write the proxy's configuration
  ansible.builtin.template:
    src: "{{ tsprov.cluster.api_proxy.configuration | basename }}.j2"
    dest: "{{ tsprov.cluster.api_proxy.configuration }}"
    mode: "0644"

# Either program's pod is in this one file, so that one replaces the other.
- name: Write the proxy's static pod
  ansible.builtin.template:
    src: "{{ tsprov.cluster.api_proxy.pod }}.yml.j2"
    dest: /etc/kubernetes/manifests/nginx-proxy.yml
    mode: "0640"
