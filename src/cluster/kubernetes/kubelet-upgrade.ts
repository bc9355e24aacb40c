import { sh } from '../../transport/command.js';
import { NO_CHANGE, type Change } from '../change.js';
import { hostNamed, type Cluster, type ClusterHost, type WritableCluster } from '../cluster.js';
import { installPrograms } from '../hosts/install.js';
import { restartAndWait } from '../hosts/services.js';
import { chosen } from '../spec/spec.js';
import type { Supplies } from '../supplies.js';
import { allFinished, Pending, waitFor } from '../wait.js';
import { withApi, type KubeClient } from './client.js';
import { drain, isCordonedByUs, uncordon } from './drain.js';
import { listNodes, watchNodeUnits } from './nodes.js';
import { isReady, readyCondition, type NodeObject } from './objects.js';

const LIMIT_SECONDS = 180;
/** As in kubespray. */
const WORKERS_AT_ONCE = 0.2;

/** Control-plane hosts one by one, then one worker, then the others in batches. */
export function upgradeBatches<H extends { isControlPlane: boolean }>(due: readonly H[], nodeCount: number): H[][] {
  const workers = due.filter(({ isControlPlane }) => !isControlPlane);
  const batches = [...due.filter(({ isControlPlane }) => isControlPlane), ...workers.splice(0, 1)].map((host) => [
    host,
  ]);
  while (workers.length > 0) batches.push(workers.splice(0, Math.max(1, Math.floor(nodeCount * WORKERS_AT_ONCE))));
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
    apply: (writable) =>
      withApi(writable, async (api) => {
        for (const batch of batches) {
          await allFinished(
            batch.map(async ({ name, nodeName }) => {
              if (upgrades.has(name)) {
                await drain(writable, api, nodeName);
                await installPrograms(writable, supplies, name, ['kubelet']);
              }
              await restartAndWait(writable, name, 'kubelet');
              await awaitNewKubelet(writable, api, name);
              await uncordon(api, nodeName);
            }),
          );
        }
      }),
  };
}

async function awaitNewKubelet(cluster: WritableCluster, api: KubeClient, hostName: string): Promise<void> {
  const host = hostNamed(cluster, hostName);
  const { stdout } = await host.remote.read(sh`${host.settings.bin_dir}/kubelet --version`);
  const checkUnits = watchNodeUnits();
  await waitFor(cluster, LIMIT_SECONDS, async () => {
    const node = await api.get<NodeObject>(`/api/v1/nodes/${host.nodeName}`);
    const problem = node && !isReady(node) ? (readyCondition(node)?.message ?? '') : undefined;
    // The pod network comes later in this run, or from the user.
    const serves = problem === undefined || problem.includes('NetworkReady=false');
    if (node && serves && stdout.trim().endsWith(` ${node.status.nodeInfo.kubeletVersion}`)) return undefined;
    await checkUnits([host]);
    return new Pending(`${hostName} to be Ready with its new kubelet`, [hostName], problem ? [problem] : []);
  });
}
