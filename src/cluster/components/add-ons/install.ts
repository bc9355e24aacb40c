import { readFile } from 'node:fs/promises';
import { NO_CHANGE, type Change } from '../../hosts/change.js';
import type { Cluster } from '../../hosts/cluster.js';
import { inspectObjects } from '../../kube-api/apply-objects.js';
import { withApi } from '../../kube-api/client.js';
import { withBundledImages } from '../../kube-api/pod-images.js';
import { inspectResources } from '../../kube-api/resources.js';
import { ADD_ONS, addOnNamed, type AddOnName } from '../../spec/add-ons/index.js';
import type { KubeObject } from '../../spec/objects/types.js';
import { yamlDocuments } from '../../spec/objects/yaml.js';
import { manages, type ClusterSpec } from '../../spec/spec.js';
import type { SuppliedHost, Supplies } from '../../supply/supplies.js';

/** The publisher's manifest, with the inventory's settings. */
export async function addOnObjects(
  cluster: ClusterSpec<SuppliedHost>,
  supplies: Supplies,
  name: AddOnName,
): Promise<KubeObject[]> {
  const path = await supplies.store.fetch(supplies.artifact(name, cluster.controlPlanes[0]!));
  const objects = yamlDocuments(await readFile(path, 'utf8'), path) as unknown as KubeObject[];
  return withBundledImages(cluster.settings, addOnNamed(name).configure(cluster.settings, objects));
}

function isOurs({ metadata }: KubeObject): boolean {
  return metadata.managedFields?.some(({ manager }) => manager === 'tsprov') ?? false;
}

/** Whether another tool, or the user, has installed it. */
export async function isLeftAlone(cluster: Cluster, name: AddOnName): Promise<boolean> {
  const { deployment, namespace, names, definition } = addOnNamed(name);
  const isManaged = manages(cluster, name);
  if (cluster.settings.tsprov_manage.includes(name) || (isManaged && !definition)) return false;
  // The other tool may have chosen another namespace, where only a telling name can be recognised.
  const scope = names.test(deployment) ? '' : `/namespaces/${namespace}`;
  const path = definition
    ? `/apis/apiextensions.k8s.io/v1/customresourcedefinitions?fieldSelector=metadata.name%3D${definition}`
    : `/apis/apps/v1${scope}/deployments?fieldSelector=metadata.name%3D${deployment}`;
  return withApi(
    cluster,
    async (api) => !(await api.list<KubeObject>(path)).every(isOurs),
    () => !isManaged,
  );
}

export async function inspectAddOn(cluster: Cluster, supplies: Supplies, name: AddOnName): Promise<Change> {
  if (await isLeftAlone(cluster, name)) return NO_CHANGE;
  const objects = await addOnObjects(cluster, supplies, name);
  await addOnNamed(name).addSecrets?.(cluster.settings, objects, (path) =>
    withApi(
      cluster,
      (api) => api.get<KubeObject>(path),
      () => undefined,
    ),
  );
  return inspectObjects(cluster, ADD_ONS[name].label, objects, ADD_ONS[name].names);
}

export async function inspectAddOnResources(cluster: Cluster, name: AddOnName): Promise<Change> {
  const addOn = addOnNamed(name);
  if (!addOn.resources || (await isLeftAlone(cluster, name))) return NO_CHANGE;
  return inspectResources(cluster, addOn, addOn.resources);
}
