- name: Create the proxy's folder
  ansible.builtin.file:
    path: /etc/{{ tsprov.cluster.loadbalancer_apiserver_type }}
    state: directory
    mode: "0755"

- name: Write the proxy's configuration
  ansible.builtin.template:
    src: "{{ file }}.j2"
    dest: /etc/{{ tsprov.cluster.loadbalancer_apiserver_type }}/{{ file }}
    mode: "0644"
  vars:
    file: "{{ 'nginx.conf' if tsprov.cluster.loadbalancer_apiserver_type == 'nginx' else 'haproxy.cfg' }}"

- name: Write the proxy's static pod
  ansible.builtin.template:
    src: "{{ tsprov.cluster.api_proxy_pod }}.yml.j2"
    dest: /etc/kubernetes/manifests/{{ tsprov.cluster.api_proxy_pod }}.yml
    mode: "0640"
