// Objects of kinds that a controller in the cluster defines and admits.
import { isWebhookDown } from '../../modules/kubernetes/api/refusal.js';
import { NO_CHANGE, type Change } from '../hosts/change.js';
import type { Cluster, WritableCluster } from '../hosts/cluster.js';
import { Pending } from '../hosts/wait.js';
import type { AddOn, Resources } from '../spec/add-ons/add-on.js';
import type { KubeObject, PodObject } from '../spec/objects/types.js';
import { inspectObjects, removalOf } from './apply-objects.js';
import { ApiError, withApi, type KubeClient } from './client.js';
import { findLeftovers } from './leftovers.js';
import { waitForPods } from './pod-watch.js';
import { describePod } from './system-pods.js';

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

/** Applying them waits for their controller. */
export async function inspectResources(
  cluster: Cluster,
  { label, namespace }: Pick<AddOn, 'label' | 'namespace'>,
  resources: Resources,
): Promise<Change> {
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
