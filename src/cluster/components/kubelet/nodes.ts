import { sh } from '../../../transport/command.js';
import { nonEmptyLines } from '../../../transport/probe.js';
import type { Change } from '../../hosts/change.js';
import type { Cluster, ClusterHost } from '../../hosts/cluster.js';
import { watchUnit } from '../../hosts/units.js';
import { allFinished, Pending, waitFor } from '../../hosts/wait.js';
import { ApiError, withApi, type KubeClient } from '../../kube-api/client.js';
import { allocatesNodeRanges } from '../../spec/addresses/endpoints.js';
import { bgpAnnotations } from '../../spec/bgp.js';
import { CONTAINERD_UNIT, KUBELET_UNIT } from '../../spec/layout.js';
import type { NodeObject } from '../../spec/objects/types.js';
import { chosen, listNames, namesOf } from '../../spec/spec.js';
import { metadataPatch } from './node-metadata.js';
import { kubeletForm } from './form.js';

const LIMIT_SECONDS = 120;
const HOSTS_WATCHED = 10;
const CONFLICT = 409;

export async function listNodes(api: KubeClient): Promise<Map<string, NodeObject>> {
  return new Map((await api.list<NodeObject>('/api/v1/nodes')).map((node) => [node.metadata.name, node]));
}

/** For waits on nodes: throws once a kubelet or containerd of the given hosts has died. */
export function watchNodeUnits(): (hosts: readonly ClusterHost[]) => Promise<void> {
  const watches = new Map<ClusterHost, (() => Promise<unknown>)[]>();
  return async (hosts) => {
    await allFinished(
      hosts.slice(0, HOSTS_WATCHED).map(async (host) => {
        if (!watches.has(host)) watches.set(host, [watchUnit(host, CONTAINERD_UNIT), watchUnit(host, KUBELET_UNIT)]);
        for (const check of watches.get(host)!) await check();
      }),
    );
  };
}

function lacksPodRange(cluster: Cluster, host: ClusterHost, node: NodeObject): boolean {
  return !node.spec.podCIDRs && kubeletForm(host).needsPodRange && allocatesNodeRanges(cluster);
}

/** Waits for every Node to exist with its pod range, and gives it its labels and taints. */
export async function inspectNodes(cluster: Cluster): Promise<Change> {
  const nodes = await withApi(cluster, listNodes, () => new Map<string, NodeObject>());
  const steps = chosen(cluster.nodes).flatMap((host) => {
    const node = nodes.get(host.nodeName);
    if (!node || lacksPodRange(cluster, host, node)) return [`register ${host.nodeName} as a node`];
    return metadataPatch(host, node, bgpAnnotations(cluster, host))
      ? [`set the labels and taints of ${host.nodeName}`]
      : [];
  });
  return {
    steps,
    apply: (target) => withApi(target, (api) => convergeNodes(target, api)),
  };
}

async function convergeNodes(cluster: Cluster, api: KubeClient): Promise<void> {
  const checkUnits = watchNodeUnits();
  const hosts = chosen(cluster.nodes);
  return waitFor(cluster, LIMIT_SECONDS, async () => {
    const nodes = await listNodes(api);
    const patched = await Promise.all(hosts.map((host) => patchNode(api, cluster, host, nodes.get(host.nodeName))));
    const absent = hosts.filter(({ nodeName }) => !nodes.has(nodeName));
    if (absent.length > 0) {
      await checkUnits(absent);
      return new Pending(
        `${listNames(namesOf(absent))} to register`,
        namesOf(absent),
        await lastKubeletError(absent[0]!),
      );
    }
    const rangeless = namesOf(hosts.filter((host) => lacksPodRange(cluster, host, nodes.get(host.nodeName)!)));
    if (rangeless.length > 0)
      return new Pending(`the controller manager to give ${listNames(rangeless)} a pod range`, rangeless);
    return patched.every(Boolean) ? undefined : new Pending('labels and taints to be set');
  });
}

/** False if the Node changed meanwhile, and has to be read again. */
async function patchNode(
  api: KubeClient,
  cluster: Cluster,
  host: ClusterHost,
  node: NodeObject | undefined,
): Promise<boolean> {
  const patch = node && metadataPatch(host, node, bgpAnnotations(cluster, host));
  try {
    if (patch) await api.patch(`/api/v1/nodes/${host.nodeName}`, patch);
    return true;
  } catch (error) {
    if (error instanceof ApiError && error.status === CONFLICT) return false;
    throw error;
  }
}

async function lastKubeletError({ name, remote }: ClusterHost): Promise<string[]> {
  const { stdout } = await remote.read(
    sh`journalctl -u kubelet -b -o cat -n 200 | grep 'Unable to register node' | tail -n 1`,
  );
  return nonEmptyLines(stdout).map((line) => `${name}: ${line}`);
}
