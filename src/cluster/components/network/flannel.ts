import { podRanges } from '../../spec/addresses/endpoints.js';
import { withPassedFields } from '../../spec/declare.js';
import { flannelVxlanFields } from '../../spec/features/network.js';
import { daemonContainer, findObject, useRegistries } from '../../spec/objects/edit.js';
import type { ConfigMap, KubeObject } from '../../spec/objects/types.js';
import type { ClusterSpec } from '../../spec/spec.js';

/** Sets the pod ranges, the node address and the transport in Flannel's own manifest. */
export function configureFlannel(cluster: ClusterSpec, objects: KubeObject[]): void {
  const { settings } = cluster;
  const [ipv4, ipv6] = [4, 6].map((family) => podRanges(cluster).find(({ version }) => version === family));
  const data = findObject<ConfigMap>(objects, 'ConfigMap', 'kube-flannel-cfg').data!;
  const backend = { Type: settings.flannel_backend_type };
  const network = {
    ...(JSON.parse(data['net-conf.json'] ?? '{}') as object),
    EnableIPv4: ipv4 !== undefined,
    Network: ipv4?.toString(),
    EnableIPv6: ipv6 !== undefined,
    IPv6Network: ipv6?.toString(),
    Backend:
      settings.flannel_backend_type === 'vxlan' ? withPassedFields(backend, flannelVxlanFields, settings) : backend,
  };
  data['net-conf.json'] = `${JSON.stringify(network, null, 2)}\n`;

  // The host's address is the kubelet's --node-ip. Flannel's default is the interface of the default route.
  const container = daemonContainer(objects, 'kube-flannel-ds');
  container.env = [
    ...(container.env ?? []),
    { name: 'NODE_IP', valueFrom: { fieldRef: { fieldPath: 'status.hostIP' } } },
  ];
  const { flannel_interface: name, flannel_interface_regexp: pattern } = settings;
  const choice = pattern && !name ? `--iface-regex=${pattern}` : `--iface=${name ?? '$(NODE_IP)'}`;
  container.args = [...(container.args ?? []), choice];
  useRegistries(objects, settings);
}
