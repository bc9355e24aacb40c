import { sh } from '../../transport/command.js';
import { NO_CHANGE, type Change } from '../change.js';
import { hostNamed, type Cluster, type ClusterHost } from '../cluster.js';
import { installPrograms } from '../hosts/install.js';
import { restartAndWait } from '../hosts/services.js';
import { chosen } from '../spec/spec.js';
import type { Supplies } from '../supplies.js';
import { allFinished, Pending, waitFor } from '../wait.js';
import { ApiError, withApi, type KubeClient } from './client.js';
import { componentProblem } from './components.js';
import { drain, isCordonedByUs, uncordon } from './drain.js';
import { COMPONENTS } from './kubeadm-config.js';
import { listNodes, watchNodeUnits } from './nodes.js';
import { isReady, readyCondition, type NodeObject, type PodObject } from './objects.js';
import { BATCH_SHARE } from './ready-gate.js';

const LIMIT_SECONDS = 180;

/** Control-plane hosts one by one, then one worker, then the others in batches. */
export function upgradeBatches<H extends { isControlPlane: boolean }>(due: readonly H[], nodeCount: number): H[][] {
  const workers = due.filter(({ isControlPlane }) => !isControlPlane);
  const batches = [...due.filter(({ isControlPlane }) => isControlPlane), ...workers.splice(0, 1)].map((host) => [
    host,
  ]);
  while (workers.length > 0) batches.push(workers.splice(0, Math.max(1, Math.floor(nodeCount * BATCH_SHARE))));
  return batches;
}

/** Drains each node that has another kubelet, replaces that, and lets the node take pods again once it is Ready. */
export async function inspectKubeletUpgrade(cluster: Cluster, supplies: Supplies): Promise<Change> {
  const installed = chosen(cluster.nodes).filter(({ survey }) => survey.installed.kubelet);
  if (installed.length === 0) return NO_CHANGE;
  const [upgrades, nodes] = await Promise.all([
    supplies.upgrades('kubelet', installed),
    withApi(cluster, listNodes, () => new Map<string, NodeObject>()),
  ]);
  // A run that died may have left a node cordoned, with the new program in place.
  const isUnfinished = ({ nodeName }: ClusterHost): boolean =>
    nodes.has(nodeName) && isCordonedByUs(nodes.get(nodeName)!);
  const due = installed.filter((host) => upgrades.has(host.name) || isUnfinished(host));
  const batches = upgradeBatches(due, cluster.nodes.length);
  return {
    steps: batches
      .flat()
      .map(({ name }) =>
        upgrades.has(name)
          ? `drain ${name}, and restart kubelet.service there as ${upgrades.get(name)}`
          : `uncordon ${name}`,
      ),
    async apply(writable) {
      const upgrade = async ({ name, nodeName }: ClusterHost): Promise<void> => {
        if (upgrades.has(name)) {
          await withApi(writable, (api) => drain(writable, api, nodeName));
          await installPrograms(writable, supplies, name, ['kubelet']);
        }
        await restartAndWait(writable, name, 'kubelet');
        await awaitNewKubelet(writable, hostNamed(writable, name));
        await withApi(writable, (api) => uncordon(api, nodeName));
      };
      for (const batch of batches) await allFinished(batch.map(upgrade));
    },
  };
}

async function awaitNewKubelet(cluster: Cluster, host: ClusterHost): Promise<void> {
  const { stdout } = await host.remote.read(sh`${host.settings.bin_dir}/kubelet --version`);
  const checkUnits = watchNodeUnits();
  await waitFor(cluster, LIMIT_SECONDS, async () => {
    const problem = await withApi(
      cluster,
      async (api) => (await nodeProblem(api, host, stdout.trim())) ?? (await staticPodProblem(cluster, api, host)),
      () => 'no API server answers',
    ).catch((error: unknown) => {
      if (error instanceof ApiError) return error.reason;
      throw error;
    });
    if (problem === undefined) return undefined;
    await checkUnits([host]);
    return new Pending(`${host.name} to be Ready with its new kubelet`, [host.name], [problem]);
  });
}

async function nodeProblem(
  api: KubeClient,
  { nodeName }: ClusterHost,
  versionLine: string,
): Promise<string | undefined> {
  const node = await api.send<NodeObject>('GET', `/api/v1/nodes/${nodeName}`);
  const { kubeletVersion } = node.status.nodeInfo;
  if (!versionLine.endsWith(` ${kubeletVersion}`)) return `the node still reports ${kubeletVersion}`;
  const message = isReady(node) ? undefined : (readyCondition(node)?.message ?? 'it has no status');
  // The pod network comes later in this run, or from the user.
  return message?.includes('NetworkReady=false') ? undefined : message;
}

/** Another minor release gives the static pods new UIDs, and so replaces them some seconds after it has started. */
async function staticPodProblem(cluster: Cluster, api: KubeClient, host: ClusterHost): Promise<string | undefined> {
  if (!host.isControlPlane) return undefined;
  const wanted = await api.list<PodObject>(`/api/v1/nodes/${host.nodeName}/proxy/pods`);
  const { stdout: groups } = await host.remote.read(
    sh`for pid in $(pidof ${COMPONENTS} etcd); do cat /proc/$pid/cgroup; done`,
  );
  for (const component of host.kubeadmCertDir ? (['etcd', ...COMPONENTS] as const) : COMPONENTS) {
    const uid = wanted.find(({ metadata }) => metadata.name === `${component}-${host.nodeName}`)?.metadata.uid;
    if (!uid || !groups.includes(uid)) return `${component}: it is being replaced`;
    // The API server is ready only while its own member serves.
    const problem = component !== 'etcd' && (await componentProblem(cluster, host, component));
    if (problem) return `${component}: ${problem}`;
  }
  return undefined;
}
