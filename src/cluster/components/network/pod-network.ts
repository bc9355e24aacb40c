import { readFile } from 'node:fs/promises';
import { withBundledImages } from '../../kube-api/pod-images.js';
import type { KubeObject } from '../../spec/objects/types.js';
import { yamlDocuments } from '../../spec/objects/yaml.js';
import { manages, type ClusterSpec } from '../../spec/spec.js';
import type { SuppliedHost, Supplies } from '../../supply/supplies.js';
import { configureCalico } from './calico.js';
import { configureFlannel } from './flannel.js';

const CONFIGURERS = { calico: configureCalico, flannel: configureFlannel };

/** The pod network that is tsprov's to install, if any. */
export function installedNetwork(spec: ClusterSpec): 'calico' | 'flannel' | 'cilium' | undefined {
  const plugin = spec.settings.kube_network_plugin;
  return plugin === 'bridge' || plugin === 'cni' || plugin === 'none' || !manages(spec, plugin) ? undefined : plugin;
}

/** The objects of the pod network, from its publisher's manifest. None for a network that has no manifest. */
export async function podNetworkObjects(cluster: ClusterSpec<SuppliedHost>, supplies: Supplies): Promise<KubeObject[]> {
  const plugin = installedNetwork(cluster);
  if (plugin !== 'calico' && plugin !== 'flannel') return [];
  const path = await supplies.store.fetch(supplies.artifact(plugin, cluster.controlPlanes[0]!));
  const objects = yamlDocuments(await readFile(path, 'utf8'), path) as unknown as KubeObject[];
  CONFIGURERS[plugin](cluster, objects);
  return withBundledImages(cluster.settings, objects);
}
