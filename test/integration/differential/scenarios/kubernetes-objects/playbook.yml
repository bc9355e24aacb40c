- hosts: node1
  module_defaults:
    group/kubernetes.core.k8s: { kubeconfig: "{{ kubeconfig }}" }
    group/kubernetes.core.helm: { kubeconfig: "{{ kubeconfig }}", binary_path: "{{ helm }}" }
  gather_facts: false
  ignore_errors: true
  tasks:
    - name: namespace
      kubernetes.core.k8s: { kind: Namespace, name: shop }
    - name: new object
      k8s: { definition: { apiVersion: v1, kind: ConfigMap, metadata: { name: new, namespace: default }, data: { a: '1', b: Zoë } } }
    - name: patched object
      k8s: { kind: ConfigMap, name: given, namespace: default, definition: { data: { a: '2', gone: null } } }
    - name: same object
      k8s: { kind: cm, name: same, namespace: default, definition: "data: {a: '1'}" }
    - name: replaced object
      k8s: { kind: ConfigMap, name: replaced, namespace: default, force: true, definition: { data: { only: this } } }
    - name: secret as text
      k8s: { kind: Secret, name: login, namespace: default, definition: { stringData: { user: me } }, hidden_fields: [data.user] }
    - name: documents of a file
      k8s: { src: '{{ playbook_dir }}/objects.yml', namespace: default }
    - name: template
      kubernetes.core.k8s: { template: map.yml.j2 }
      vars: { title: rendered }
    - name: list
      k8s: { namespace: default, definition: { apiVersion: v1, kind: ConfigMapList, items: [{ metadata: { name: listed-1 } }, { metadata: { name: listed-2 } }] } }
    - name: kind of another group
      k8s: { kind: Deployment, name: web, namespace: default, definition: { spec: { template: { spec: { containers: [{ name: side, image: side }] } } } } }
    - name: only if it is there
      k8s: { kind: ConfigMap, name: none, namespace: default, state: patched, definition: { data: { a: b } } }
    - name: name with a hash
      k8s: { kind: ConfigMap, name: hashed, namespace: default, append_hash: true, definition: { data: { a: b } } }
    - name: secret with a hash
      k8s: { kind: Secret, name: hashed, namespace: default, append_hash: true, definition: { type: Opaque, data: { a: Yg== } } }
    - name: applied
      k8s: { apply: true, definition: { apiVersion: v1, kind: ConfigMap, metadata: { name: applied, namespace: default }, data: { kept: new } } }
    - name: applied anew
      k8s: { apply: true, definition: { apiVersion: v1, kind: Service, metadata: { name: applied, namespace: default }, spec: { clusterIP: None, ports: [{ port: 80 }] } } }
    - name: applied by the server
      k8s: { apply: true, server_side_apply: { field_manager: me, force_conflicts: true }, definition: { apiVersion: v1, kind: ConfigMap, metadata: { name: shared, namespace: default }, data: { a: mine } } }
    - name: definition of a kind
      k8s: { src: '{{ playbook_dir }}/kind.yml', wait: true, wait_sleep: 1, wait_condition: { type: Established } }
    - name: object of that kind
      k8s: { definition: { apiVersion: zoo.example/v1, kind: Cat, metadata: { name: tom, namespace: default }, lives: 9 } }
    - name: filtered by label
      k8s: { kind: ConfigMap, name: filtered, namespace: default, label_selectors: ['tier in (a, b)'], definition: { metadata: { labels: { tier: c } } } }
    - name: removed object
      k8s: { kind: ConfigMap, name: doomed, namespace: default, state: absent, wait: true }
    - name: removed by label
      k8s: { kind: ConfigMap, namespace: default, state: absent, label_selectors: [old=yes] }
    - name: no namespace
      k8s: { kind: ConfigMap, name: homeless }
    - name: unknown kind
      k8s: { kind: Nothing, name: a }
    - name: invalid object
      k8s: { kind: ConfigMap, name: Not_Valid, namespace: default }
    - name: never ready
      k8s: { api_version: apps/v1, kind: Deployment, name: web, namespace: default, wait: true, wait_timeout: 1, wait_sleep: 1 }
    - name: wrong token
      k8s: { kind: Namespace, name: other, kubeconfig: { current-context: a, contexts: [{ name: a, context: { cluster: a, user: a } }], clusters: [{ name: a, cluster: { server: '{{ server }}', insecure-skip-tls-verify: true } }], users: [{ name: a, user: { token: wrong } }] } }
    - name: as someone without rights
      k8s: { kind: Namespace, name: other, impersonate_user: nobody }
    - name: one object
      kubernetes.core.k8s_info: { kind: ConfigMap, name: same, namespace: default }
    - name: by label
      k8s_info: { kind: ConfigMap, label_selectors: [tier = front], field_selectors: [metadata.namespace=default] }
    - name: nothing of that name
      k8s_info: { kind: ConfigMap, name: none, namespace: default }
    - name: nothing of that kind
      k8s_info: { api_version: none.example/v1, kind: Nothing }
    - name: waiting in vain
      k8s_info: { kind: Deployment, name: web, namespace: default, wait: true, wait_timeout: 1, wait_sleep: 1 }
    - name: new release
      kubernetes.core.helm: { name: new, namespace: apps, create_namespace: true, chart_ref: '{{ charts }}/shop', values: { colour: red, count: 3 } }
    - name: release that is there
      kubernetes.core.helm: { name: same, namespace: default, chart_ref: '{{ charts }}/shop', values: { colour: red } }
    - name: other values
      kubernetes.core.helm: { name: changed, namespace: default, chart_ref: '{{ charts }}/shop', values_files: ['{{ charts }}/values.yml'], wait: true }
    - name: newer chart
      kubernetes.core.helm: { name: older, namespace: default, chart_ref: '{{ charts }}/next/shop', values: { colour: red } }
    - name: removed release
      kubernetes.core.helm: { name: doomed, namespace: default, state: absent }
    - name: no such chart
      kubernetes.core.helm: { name: none, namespace: default, chart_ref: '{{ charts }}/none' }
      when: not ansible_check_mode
