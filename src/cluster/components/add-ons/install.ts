import { readFile } from 'node:fs/promises';
import { NO_CHANGE, type Change } from '../../hosts/change.js';
import type { Cluster, WritableCluster } from '../../hosts/cluster.js';
import { Pending } from '../../hosts/wait.js';
import { inspectObjects, removalOf } from '../../kube-api/apply-objects.js';
import { ApiError, withApi, type KubeClient } from '../../kube-api/client.js';
import { findLeftovers } from '../../kube-api/leftovers.js';
import { withBundledImages } from '../../kube-api/pod-images.js';
import { waitForPods } from '../../kube-api/pod-watch.js';
import { isWebhookDown } from '../../../modules/kubernetes/api/refusal.js';
import { describePod } from '../../kube-api/system-pods.js';
import type { Resources } from '../../spec/add-ons/add-on.js';
import { ADD_ONS, addOnNamed, type AddOnName } from '../../spec/add-ons/index.js';
import type { KubeObject, PodObject } from '../../spec/objects/types.js';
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

/** The definitions are not served yet, or the controller's webhook does not answer. */
function isNotReadyYet(error: unknown): error is ApiError {
  return error instanceof ApiError && (error.status === 404 || isWebhookDown(error.reason));
}

/** Removes the resources that have left the inventory, unless one is still in use. */
function inspectLeftovers(cluster: Cluster, namespace: string, resources: Resources): Promise<Change> {
  const find = async (api: KubeClient): Promise<Change> => {
    const kinds = { cluster: [], namespaced: resources.kinds };
    const leftovers = await findLeftovers(api, resources.objects(cluster.settings), /./, kinds, [namespace]);
    const reasons = await resources.whyKept(leftovers, (path) => api.list<KubeObject>(path));
    for (const message of reasons) cluster.emit({ type: 'notice', message });
    return reasons.length > 0 ? NO_CHANGE : removalOf(leftovers);
  };
  return withApi(cluster, find, () => NO_CHANGE);
}

export async function inspectAddOnResources(cluster: Cluster, name: AddOnName): Promise<Change> {
  const { label, namespace, resources } = addOnNamed(name);
  if (!resources || (await isLeftAlone(cluster, name))) return NO_CHANGE;
  const [what, objects] = [resources.label, resources.objects(cluster.settings)];
  const inspect = (target: Cluster): Promise<Change> => inspectObjects(target, what, objects);
  const removal = await inspectLeftovers(cluster, namespace, resources);
  if (objects.length === 0) return removal;
  const steps = await inspect(cluster).then(
    (change) => change.steps,
    (error: unknown) => {
      if (isNotReadyYet(error)) return [`compare ${what} once its controller answers, and mend what differs`];
      throw error;
    },
  );
  const apply = async (target: WritableCluster): Promise<void> => {
    // First, as a controller may admit none that overlaps an old one.
    await removal.apply(target);
    await withApi(target, (api) =>
      waitForPods(target, api, async (watch) => {
        try {
          await (await inspect(target)).apply(target);
          return undefined;
        } catch (error) {
          if (!isNotReadyYet(error)) throw error;
          const pods = await api.list<PodObject>(`/api/v1/namespaces/${namespace}/pods`);
          await watch.check(pods);
          return new Pending(
            `the controller of ${label} to admit ${what}`,
            [],
            [error.reason, ...pods.map(describePod)],
          );
        }
      }),
    );
  };
  // No diffs: one may hold a password.
  return { steps: [...removal.steps, ...steps], apply };
}
