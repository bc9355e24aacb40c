import { manages, type ClusterSpec, type HostSpec } from './spec.js';

export function runsBgp(cluster: ClusterSpec): boolean {
  const { kube_network_plugin: plugin, calico_network_backend: backend } = cluster.settings;
  return plugin === 'calico' && backend === 'bird' && manages(cluster, plugin);
}

/** Calico keeps a node's own AS number on its Node. */
export function bgpAnnotations(cluster: ClusterSpec, { settings }: HostSpec): Record<string, string> {
  const number = runsBgp(cluster) ? settings.local_as : undefined;
  return number === undefined ? {} : { 'projectcalico.org/ASNumber': String(number) };
}
