// A pod reads the cluster's CA once, when it starts.
import { createHash } from 'node:crypto';
import { parseCertificates } from '../../core/pem.js';
import { publishClusterInfo } from '../components/control-plane/cluster-info.js';
import { awaitHealthyCluster } from '../components/dns/health.js';
import { listNodes } from '../components/kubelet/nodes.js';
import type { Cluster } from '../hosts/cluster.js';
import { Pending, waitFor } from '../hosts/wait.js';
import { withApi, type KubeClient } from '../kube-api/client.js';
import { isNodeAlive } from '../kube-api/drain.js';
import { waitForPods } from '../kube-api/pod-watch.js';
import { appOf, describePod, listSystemPods, SYSTEM_NAMESPACES } from '../kube-api/system-pods.js';
import { ADD_ONS, enabledAddOns } from '../spec/add-ons/index.js';
import {
  controllerOf,
  isReady,
  podPath,
  type ConfigMap,
  type Metadata,
  type PodObject,
} from '../spec/objects/types.js';
import { listNames } from '../spec/spec.js';

const LIMIT_SECONDS = 300;
const TRUST_ANNOTATION = 'tsprov/trust';
const AGGREGATION_TRUST = '/api/v1/namespaces/kube-system/configmaps/extension-apiserver-authentication';

interface Template {
  metadata: Metadata;
  spec: { template: { metadata: Partial<Metadata> } };
}

function ourNamespaces({ settings }: Cluster): string[] {
  return [...new Set([...SYSTEM_NAMESPACES, ...enabledAddOns(settings).map((name) => ADD_ONS[name].namespace)])];
}

/** The same for any order, so that switching the signer restarts nothing. */
function digestOf(bundle: string | undefined): string {
  const fingerprints = parseCertificates(bundle).map(({ fingerprint256 }) => fingerprint256);
  return createHash('sha256').update(fingerprints.sort().join()).digest('hex');
}

/** Restarts the system namespaces' pods with the bundle that the hosts now have, and waits for our own. */
export async function spreadTrust(cluster: Cluster, bundle: string): Promise<void> {
  const digest = digestOf(bundle);
  await withApi(cluster, async (api) => {
    await publishClusterInfo(cluster, api, bundle);
    for (const namespace of ourNamespaces(cluster)) await restartWorkloads(cluster, api, namespace, digest);
    await waitForPods(cluster, api, async (watch) => {
      const pods = await listSystemPods(api);
      await watch.check(pods);
      const old = pods.filter(({ metadata }) => metadata.annotations?.[TRUST_ANNOTATION] !== digest);
      const apps = listNames([...new Set(old.map(appOf))].sort());
      return old.length > 0
        ? new Pending(`${old.length} of the pods of ${apps} to restart`, [], old.map(describePod))
        : undefined;
    });
  });
  await awaitHealthyCluster(cluster);
}

function awaitPublication(cluster: Cluster, api: KubeClient, namespace: string, digest: string): Promise<void> {
  return waitFor(cluster, LIMIT_SECONDS, async () => {
    const root = await api.get<ConfigMap>(`/api/v1/namespaces/${namespace}/configmaps/kube-root-ca.crt`);
    return digestOf(root?.data?.['ca.crt']) === digest
      ? undefined
      : new Pending('the controller manager to publish the CA');
  });
}

/** After a restore the system pods have the snapshot's CA, which may have been rotated since, or its nodes. */
export async function replaceSystemPods(cluster: Cluster, bundle: string): Promise<void> {
  await withApi(cluster, async (api) => {
    await publishClusterInfo(cluster, api, bundle);
    await awaitVerdictOnNodes(cluster, api);
    for (const namespace of ourNamespaces(cluster)) {
      const pods = await api.list<PodObject>(`/api/v1/namespaces/${namespace}/pods`);
      const replaceable = pods.filter((pod) => ['DaemonSet', 'ReplicaSet'].includes(controllerOf(pod)?.kind ?? ''));
      if (replaceable.length > 0) await awaitPublication(cluster, api, namespace, digestOf(bundle));
      for (const pod of replaceable) await api.delete(podPath(pod));
    }
  });
  cluster.emit({ type: 'changed', message: 'restart the system pods' });
}

/** A node that is gone is still Ready in the snapshot, and would be given new pods. */
function awaitVerdictOnNodes(cluster: Cluster, api: KubeClient): Promise<void> {
  return waitFor(cluster, LIMIT_SECONDS, async () => {
    const ready = [...(await listNodes(api))].filter(([, node]) => isReady(node)).map(([name]) => name);
    const alive = await Promise.all(ready.map((name) => isNodeAlive(cluster, api, name)));
    const gone = ready.filter((_, index) => !alive[index]);
    return gone.length > 0 ? new Pending(`Kubernetes to notice that ${listNames(gone)} is gone`) : undefined;
  });
}

async function restartWorkloads(cluster: Cluster, api: KubeClient, namespace: string, digest: string): Promise<void> {
  for (const kind of ['daemonsets', 'deployments']) {
    const path = `/apis/apps/v1/namespaces/${namespace}/${kind}`;
    for (const { metadata, spec } of await api.list<Template>(path)) {
      if (spec.template.metadata.annotations?.[TRUST_ANNOTATION] === digest) continue;
      await awaitPublication(cluster, api, namespace, digest);
      await api.patch(`${path}/${metadata.name}`, {
        spec: { template: { metadata: { annotations: { [TRUST_ANNOTATION]: digest } } } },
      });
      cluster.emit({
        type: 'changed',
        message: `restart the pods of ${namespace}/${metadata.name}: the CA has changed`,
      });
    }
  }
}

/** The API servers only ever add to this list of client CAs. Once it is gone, they write it from their own. */
export async function forgetOldClientAuthorities(cluster: Cluster): Promise<void> {
  await withApi(cluster, (api) => api.delete(AGGREGATION_TRUST));
}
