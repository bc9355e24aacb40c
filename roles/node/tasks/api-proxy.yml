- name: Create the proxy's folder
  ansible.builtin.file:
    path: /etc/nginx
    state: directory
    mode: "0755"

- name: Write the proxy's configuration
  ansible.builtin.template:
    src: nginx.conf.j2
    dest: /etc/nginx/nginx.conf
    mode: "0644"

- name: Write the proxy's static pod
  ansible.builtin.template:
    src: nginx-proxy.yml.j2
    dest: /etc/kubernetes/manifests/nginx-proxy.yml
    mode: "0640"
