// Stand-ins with the names and the shape of the publishers' manifests, which are never copied into this project.
const labelsOf = (app: string) => ({ [app === 'flannel' ? 'app' : 'k8s-app']: app });

const daemonSet = (name: string, namespace: string, app: string, container: object) => ({
  apiVersion: 'apps/v1',
  kind: 'DaemonSet',
  metadata: { name, namespace },
  spec: {
    selector: { matchLabels: labelsOf(app) },
    template: {
      metadata: { labels: labelsOf(app) },
      spec: { hostNetwork: true, tolerations: [{ operator: 'Exists' }], containers: [{ name: app, ...container }] },
    },
  },
});

const configMap = (name: string, namespace: string, data: object) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { name, namespace },
  data,
});

export const standIns = {
  calico: () => [
    configMap('calico-config', 'kube-system', {
      cni_network_config: '{"mtu": __MTU__, "ipam": {"type": "calico-ipam"}}',
    }),
    daemonSet('calico-node', 'kube-system', 'calico-node', {
      image: 'docker.io/calico/node:v0',
      env: [
        { name: 'KEPT', value: 'yes' },
        { name: 'CALICO_IPV4POOL_VXLAN', value: 'CrossSubnet' },
      ],
    }),
  ],
  flannel: () => [
    { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'kube-flannel' } },
    configMap('kube-flannel-cfg', 'kube-flannel', { 'net-conf.json': '{"Network": "10.244.0.0/16", "Kept": true}' }),
    daemonSet('kube-flannel-ds', 'kube-flannel', 'flannel', {
      image: 'ghcr.io/flannel-io/flannel:v0',
      args: ['--kept'],
    }),
  ],
};
