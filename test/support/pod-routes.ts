import type { LabHosts } from './lab-hosts.js';

/** A pod network that is none of tsprov's work, as `kube_network_plugin: cni` expects. It lasts until a host restarts. */
export async function routePodsByHand(lab: LabHosts): Promise<void> {
  const range = (index: number) => `10.233.${100 + index}.0/24`;
  for (const [index, { name }] of lab.hosts.entries()) {
    const ipam = { type: 'host-local', subnet: range(index), routes: [{ dst: '0.0.0.0/0' }] };
    const plugins = [{ type: 'bridge', bridge: 'cni0', isGateway: true, hairpinMode: true, ipam }];
    const routes = lab.hosts.flatMap(({ address }, other) =>
      other === index ? [] : [`ip route replace ${range(other)} via ${address}`],
    );
    const configuration = JSON.stringify({ cniVersion: '1.0.0', name: 'by-hand', plugins });
    const write = `mkdir -p /etc/cni/net.d && echo '${configuration}' > /etc/cni/net.d/10-by-hand.conflist`;
    // Debian's containerd looks there unless it is told otherwise.
    await lab.output(name, [write, 'ln -s /opt/cni/bin /usr/lib/cni', ...routes].join(' && '));
  }
}
