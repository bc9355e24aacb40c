import { readFile } from 'node:fs/promises';
import type { ClusterSpec } from '../../spec/spec.js';
import type { SuppliedHost, Supplies } from '../../supplies.js';
import type { KubeObject } from '../objects.js';
import { withBundledImages } from '../pod-images.js';
import { yamlDocuments } from '../yaml.js';
import { configureCalico } from './calico.js';
import { configureFlannel } from './flannel.js';

const CONFIGURERS = { calico: configureCalico, flannel: configureFlannel };

/** The objects of the pod network, from its publisher's manifest. None for a network that has no manifest. */
export async function podNetworkObjects(cluster: ClusterSpec<SuppliedHost>, supplies: Supplies): Promise<KubeObject[]> {
  const plugin = cluster.settings.kube_network_plugin;
  if (plugin !== 'calico' && plugin !== 'flannel') return [];
  const path = await supplies.store.fetch(supplies.artifact(plugin, cluster.controlPlanes[0]!));
  const objects = yamlDocuments(await readFile(path, 'utf8'), path) as unknown as KubeObject[];
  CONFIGURERS[plugin](cluster, objects);
  return withBundledImages(cluster.settings, objects);
}
