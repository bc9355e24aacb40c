// Kubernetes replaces kube-proxy's pods one node at a time. This sees that through, or undoes it.
import { isDeepStrictEqual } from 'node:util';
import { FindingsError, findingsOf } from '../../core/errors.js';
import { reportAsTaken, type Change } from '../hosts/change.js';
import type { Cluster, WritableCluster } from '../hosts/cluster.js';
import { Pending } from '../hosts/wait.js';
import { withApi, type KubeClient } from '../kube-api/client.js';
import { CONFIG_MAPS, PROXY_DAEMON_SET } from '../kube-api/paths.js';
import { waitForPods } from '../kube-api/pod-watch.js';
import { appOf, describePod, listSystemPods } from '../kube-api/system-pods.js';
import { isReady, type ConfigMap, type Workload } from '../spec/objects/types.js';

const CONFIG_MAP = `${CONFIG_MAPS}/kube-proxy`;

interface DaemonSet extends Workload {
  metadata: Workload['metadata'] & { generation: number };
  status: Partial<
    Record<'observedGeneration' | 'desiredNumberScheduled' | 'updatedNumberScheduled' | 'numberAvailable', number>
  >;
}

function isRolledOut({ metadata, status }: DaemonSet): boolean {
  const counts = [status.updatedNumberScheduled, status.numberAvailable];
  return (
    status.observedGeneration === metadata.generation &&
    counts.every((count) => count === status.desiredNumberScheduled)
  );
}

function awaitPods(cluster: Cluster, api: KubeClient): Promise<void> {
  return waitForPods(cluster, api, async (watch) => {
    if (isRolledOut(await api.send<DaemonSet>('GET', PROXY_DAEMON_SET))) return undefined;
    const pods = (await listSystemPods(api)).filter((pod) => appOf(pod) === 'kube-proxy');
    await watch.check(pods);
    return new Pending(
      'the pods of kube-proxy to be replaced',
      [],
      pods.filter((pod) => !isReady(pod)).map(describePod),
    );
  });
}

async function putBack(api: KubeClient, daemonSet: DaemonSet, { data, metadata }: ConfigMap): Promise<void> {
  const replace = (path: string, fields: Record<string, unknown>): Promise<unknown> =>
    api.send(
      'PATCH',
      path,
      Object.entries(fields).map(([field, value]) => ({ op: 'add', path: field, value })),
      'application/json-patch+json',
    );
  await replace(CONFIG_MAP, { '/data': data, '/metadata/annotations': metadata.annotations ?? {} });
  await replace(PROXY_DAEMON_SET, { '/spec/template': daemonSet.spec.template });
}

async function applyGuarded(cluster: WritableCluster, api: KubeClient, change: Change): Promise<void> {
  const [daemonSet, configMap] = await Promise.all([
    api.get<DaemonSet>(PROXY_DAEMON_SET),
    api.get<ConfigMap>(CONFIG_MAP),
  ]);
  await reportAsTaken(cluster, change);
  // Only pods that all served are a way back. Those of a snapshot are replaced afterwards in any case.
  if (!daemonSet || !configMap || !isRolledOut(daemonSet) || cluster.savedVersions) return;
  if (isDeepStrictEqual((await api.get<DaemonSet>(PROXY_DAEMON_SET))?.spec.template, daemonSet.spec.template)) return;
  try {
    await awaitPods(cluster, api);
  } catch (error) {
    if (!(error instanceof FindingsError) || cluster.signal.aborted) throw error;
    await putBack(api, daemonSet, configMap);
    cluster.emit({ type: 'changed', message: "put back kube-proxy's earlier settings" });
    const more = await awaitPods(cluster, api).then(() => [], findingsOf);
    const outcome = `kube-proxy has its earlier settings back, ${more.length > 0 ? 'but does not serve with them either' : 'and serves'}.`;
    throw new FindingsError([
      ...error.findings.map((found) => ({ ...found, fix: `${found.fix} ${outcome}` })),
      ...more,
    ]);
  }
}

export function guardingKubeProxy(change: Change): Change {
  return {
    ...change,
    apply: (cluster) => withApi(cluster, (api) => applyGuarded(cluster, api, change)).then(() => ({ steps: [] })),
  };
}
