import { podRanges } from '../../addresses/endpoints.js';
import type { ClusterSpec } from '../../spec/spec.js';
import type { ConfigMap, KubeObject } from '../objects.js';
import { daemonContainer, findObject, useRegistry } from './manifest.js';

/** Sets the pod ranges, the node address and the transport in Flannel's own manifest. */
export function configureFlannel(cluster: ClusterSpec, objects: KubeObject[]): void {
  const { settings } = cluster;
  const [ipv4, ipv6] = [4, 6].map((family) => podRanges(cluster).find(({ version }) => version === family));
  const data = findObject<ConfigMap>(objects, 'ConfigMap', 'kube-flannel-cfg').data!;
  const network = {
    ...(JSON.parse(data['net-conf.json'] ?? '{}') as object),
    EnableIPv4: ipv4 !== undefined,
    Network: ipv4?.toString(),
    EnableIPv6: ipv6 !== undefined,
    IPv6Network: ipv6?.toString(),
    Backend: { Type: settings.flannel_backend_type },
  };
  data['net-conf.json'] = `${JSON.stringify(network, null, 2)}\n`;

  // The host's address is the kubelet's --node-ip. Flannel's default is the interface of the default route.
  const container = daemonContainer(objects, 'kube-flannel-ds');
  container.env = [
    ...(container.env ?? []),
    { name: 'NODE_IP', valueFrom: { fieldRef: { fieldPath: 'status.hostIP' } } },
  ];
  container.args = [...(container.args ?? []), '--iface=$(NODE_IP)'];
  useRegistry(objects, settings.github_image_repo);
}
