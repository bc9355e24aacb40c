import { sh } from '../../transport/command.js';
import { readAnswer } from '../../transport/probe.js';
import { outputOf, searchFor } from '../../transport/question.js';
import { listNodes, watchNodeUnits } from '../components/kubelet/nodes.js';
import { componentProblem } from '../components/kubelet/static-pod-state.js';
import { COMPONENTS } from '../components/kubelet/static-pod.js';
import { NO_CHANGE, type Change, interrupting } from '../hosts/change.js';
import { hostNamed, type Cluster, type ClusterHost } from '../hosts/cluster.js';
import { pidsOf } from '../hosts/processes.js';
import { allFinished, Pending, waitFor } from '../hosts/wait.js';
import { ApiError, withApi, type KubeClient } from '../kube-api/client.js';
import { drain, isCordonedByUs, uncordon } from '../kube-api/drain.js';
import { isReady, readyCondition, type NodeObject, type PodObject } from '../spec/objects/types.js';
import { chosen } from '../spec/spec.js';
import { installPrograms } from '../supply/install.js';
import type { Supplies } from '../supply/supplies.js';
import { BATCH_SHARE } from './health-gate.js';
import { restartAndWait } from './services.js';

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
  // A restore has stopped the cluster already, and its budgets count pods as they were in the snapshot.
  const drains = cluster.savedVersions === undefined;
  return {
    steps: batches
      .flat()
      .map(({ name }) =>
        upgrades.has(name)
          ? interrupting(
              'node',
              `${drains ? `drain ${name}, and restart kubelet.service there` : `restart kubelet.service on ${name}`} as ${upgrades.get(name)}`,
            )
          : `uncordon ${name}`,
      ),
    async apply(writable) {
      const upgrade = async ({ name, nodeName }: ClusterHost): Promise<void> => {
        if (upgrades.has(name)) {
          if (drains) await withApi(writable, (api) => drain(writable, api, nodeName));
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
  const version = await readAnswer(
    host.remote,
    outputOf("the kubelet's version", sh`${host.settings.bin_dir}/kubelet --version`),
  );
  const checkUnits = watchNodeUnits();
  await waitFor(cluster, LIMIT_SECONDS, async () => {
    const problem = await withApi(
      cluster,
      async (api) => (await nodeProblem(api, host, version.trim())) ?? (await staticPodProblem(cluster, api, host)),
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

/** Only a static pod's UID is 32 digits in a row. */
const STATIC_POD_IN_CGROUP = /pod([\da-f]{32})\b/g;

/**
 * Another minor release gives the static pods new UIDs. The kubelet starts the new pods first and ends the old ones
 * seconds later; until then the old ones hold the ports, and answer every probe.
 */
export function replacementProblem(
  names: readonly string[],
  kubeletPods: readonly Pick<PodObject, 'metadata'>[],
  cgroups: string,
): string | undefined {
  const running = Array.from(cgroups.matchAll(STATIC_POD_IN_CGROUP), ([, uid]) => uid);
  const wanted = kubeletPods.map(({ metadata }) => metadata);
  if (running.some((uid) => !wanted.some((pod) => pod.uid === uid))) return "the old kubelet's static pods still run";
  const missing = names.find((name) => !wanted.some((pod) => pod.name === name && running.includes(pod.uid)));
  return missing && `${missing}: it is being replaced`;
}

async function staticPodProblem(cluster: Cluster, api: KubeClient, host: ClusterHost): Promise<string | undefined> {
  if (!host.isControlPlane) return undefined;
  const kubeletPods = await api.list<PodObject>(`/api/v1/nodes/${host.nodeName}/proxy/pods`);
  const command = sh`for pid in $(${pidsOf(...COMPONENTS, 'etcd')}); do cat /proc/$pid/cgroup; done`;
  const cgroups = await readAnswer(host.remote, searchFor("the static pods' processes", command));
  const names = (host.kubeadmCertDir ? ['etcd', ...COMPONENTS] : COMPONENTS).map((name) => `${name}-${host.nodeName}`);
  const replacement = replacementProblem(names, kubeletPods, cgroups);
  if (replacement) return replacement;
  // etcd needs no probe: the API server is ready only while its own member serves.
  for (const component of COMPONENTS) {
    const problem = await componentProblem(cluster, host, component);
    if (problem) return `${component}: ${problem}`;
  }
  return undefined;
}
