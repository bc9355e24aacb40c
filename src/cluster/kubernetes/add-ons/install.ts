import { readFile } from 'node:fs/promises';
import type { AddOnName } from '../../artifacts/releases.js';
import { NO_CHANGE, type Change } from '../../change.js';
import type { Cluster, WritableCluster } from '../../cluster.js';
import { manages, type ClusterSpec } from '../../spec/spec.js';
import type { ClusterSettings } from '../../spec/variables.js';
import type { SuppliedHost, Supplies } from '../../supplies.js';
import { Pending } from '../../wait.js';
import { inspectObjects } from '../apply-objects.js';
import { ApiError, withApi } from '../client.js';
import type { KubeObject, PodObject } from '../objects.js';
import { withBundledImages } from '../pod-images.js';
import { waitForPods } from '../pod-watch.js';
import { describePod } from '../system-pods.js';
import { yamlDocuments } from '../yaml.js';
import { configureCertManager } from './cert-manager.js';
import { configureLocalPath } from './local-path.js';
import { configureMetalLb, METALLB_NAMESPACE, metalLbResources } from './metallb.js';
import { inspectMetalLbLeftovers } from './metallb-leftovers.js';
import { configureMetricsServer } from './metrics-server.js';

export const ADD_ONS: Readonly<
  Record<
    AddOnName,
    {
      label: string;
      namespace: string;
      names: RegExp;
      configure(settings: ClusterSettings, objects: KubeObject[]): KubeObject[];
    }
  >
> = {
  metrics_server: {
    label: 'metrics-server',
    namespace: 'kube-system',
    names: /metrics-(server|reader)|metrics\.k8s\.io/,
    configure: configureMetricsServer,
  },
  local_path_provisioner: {
    label: 'the local-path provisioner',
    namespace: 'local-path-storage',
    names: /local-path/,
    configure: configureLocalPath,
  },
  cert_manager: {
    label: 'cert-manager',
    namespace: 'cert-manager',
    names: /cert-manager/,
    configure: configureCertManager,
  },
  metallb: { label: 'MetalLB', namespace: METALLB_NAMESPACE, names: /metallb/, configure: configureMetalLb },
};

export function enabledAddOns(settings: ClusterSettings): AddOnName[] {
  return (Object.keys(ADD_ONS) as AddOnName[]).filter((name) => settings[`${name}_enabled`]);
}

/** The publisher's manifest, with the inventory's settings. */
export async function addOnObjects(
  cluster: ClusterSpec<SuppliedHost>,
  supplies: Supplies,
  name: AddOnName,
): Promise<KubeObject[]> {
  const path = await supplies.store.fetch(supplies.artifact(name, cluster.controlPlanes[0]!));
  const objects = yamlDocuments(await readFile(path, 'utf8'), path) as unknown as KubeObject[];
  return withBundledImages(cluster.settings, ADD_ONS[name].configure(cluster.settings, objects));
}

/** Whether another tool has installed it. */
export async function isLeftAlone(cluster: Cluster, name: AddOnName): Promise<boolean> {
  if (manages(cluster, name)) return false;
  const deployment = name === 'metallb' ? 'controller' : name.replaceAll('_', '-');
  const scope = name === 'metallb' ? `/namespaces/${METALLB_NAMESPACE}` : '';
  const path = `/apis/apps/v1${scope}/deployments?fieldSelector=metadata.name%3D${deployment}`;
  const isOurs = ({ metadata }: KubeObject): boolean =>
    metadata.managedFields?.some(({ manager }) => manager === 'tsprov') ?? false;
  return withApi(
    cluster,
    async (api) => !(await api.list<KubeObject>(path)).every(isOurs),
    () => true,
  );
}

export async function inspectAddOn(cluster: Cluster, supplies: Supplies, name: AddOnName): Promise<Change> {
  if (await isLeftAlone(cluster, name)) return NO_CHANGE;
  return inspectObjects(cluster, ADD_ONS[name].label, await addOnObjects(cluster, supplies, name), ADD_ONS[name].names);
}

/** The definitions are not served yet, or the controller's webhook does not answer. */
function isNotReadyYet(error: unknown): error is ApiError {
  return (
    error instanceof ApiError &&
    (error.status === 404 || /failed calling webhook|conversion webhook/.test(error.reason))
  );
}

export async function inspectMetalLbPools(cluster: Cluster): Promise<Change> {
  const what = "MetalLB's pools";
  const inspect = (target: Cluster): Promise<Change> =>
    inspectObjects(target, what, metalLbResources(cluster.settings.metallb_config));
  if (await isLeftAlone(cluster, 'metallb')) return NO_CHANGE;
  const removal = await inspectMetalLbLeftovers(cluster);
  if (metalLbResources(cluster.settings.metallb_config).length === 0) return removal;
  const steps = await inspect(cluster).then(
    (change) => change.steps,
    (error: unknown) => {
      if (isNotReadyYet(error)) return [`compare ${what} once its controller answers, and mend what differs`];
      throw error;
    },
  );
  const apply = async (target: WritableCluster): Promise<void> => {
    // First, as the controller admits no pool that overlaps another.
    await removal.apply(target);
    await withApi(target, (api) =>
      waitForPods(target, api, async (watch) => {
        try {
          await (await inspect(target)).apply(target);
          return undefined;
        } catch (error) {
          if (!isNotReadyYet(error)) throw error;
          const pods = await api.list<PodObject>(`/api/v1/namespaces/${METALLB_NAMESPACE}/pods`);
          await watch.check(pods);
          return new Pending(`MetalLB's controller to admit its pools`, [], [error.reason, ...pods.map(describePod)]);
        }
      }),
    );
  };
  // No diffs: a peer has its password.
  return { steps: [...removal.steps, ...steps], apply };
}
