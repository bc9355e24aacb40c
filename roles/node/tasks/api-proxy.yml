- name: Create the proxy's folder
  ansible.builtin.file:
    path: "{{ tsprov.cluster.api_proxy.configuration | dirname }}"
    state: directory
    mode: "0755"

- name: Set aside another nginx's configuration
  ansible.builtin.shell: |
    [ -f /etc/nginx/nginx.conf ] && ! grep -q 'Written by tsprov' /etc/nginx/nginx.conf || exit 0
    mkdir -p /var/lib/tsprov/original/etc/nginx && cp -av /etc/nginx/nginx.conf /var/lib/tsprov/original/etc/nginx
  register: tsprov_set_aside
  changed_when: tsprov_set_aside.stdout != ''
  when: tsprov.cluster.loadbalancer_apiserver_type == 'nginx' and tsprov.host.adopted_api_proxy == 'none' and not ansible_check_mode

- name: Restart the API proxy with the new servers
  ansible.builtin.command: rm -f /etc/kubernetes/manifests/haproxy.yml /etc/kubernetes/manifests/nginx-proxy.yml
  when: tsprov.host.adopted_api_proxy == 'replaced'
  tags: restarts_pods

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
  tags: restarts_pods
