// What a kubelet has told the API: its Node, and when it last renewed its lease.
import { readAnswer } from '../../../transport/probe.js';
import type { Cluster, ClusterHost } from '../../hosts/cluster.js';
import { startOf } from '../../hosts/units.js';
import { Pending, waitFor } from '../../hosts/wait.js';
import { ApiError, withApi } from '../../kube-api/client.js';
import { KUBELET_UNIT } from '../../spec/layout.js';
import type { NodeObject } from '../../spec/objects/types.js';

const LIMIT_SECONDS = 120;

export interface NodeReport {
  readonly node: NodeObject | undefined;
  readonly renewed: string | undefined;
}

/** Undefined while no API server is ready. */
function askNodeReport(cluster: Cluster, { nodeName }: ClusterHost): Promise<NodeReport | ApiError | undefined> {
  const lease = `/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases/${nodeName}`;
  return withApi<NodeReport | undefined>(
    cluster,
    async (api) => ({
      node: await api.get<NodeObject>(`/api/v1/nodes/${nodeName}`),
      renewed: (await api.get<{ spec: { renewTime?: string } }>(lease))?.spec.renewTime,
    }),
    () => undefined,
  ).catch((error: unknown) => {
    if (error instanceof ApiError) return error;
    throw error;
  });
}

/** A request that a ready server has failed says nothing of the node, so it is made again. */
export function readNodeReport(cluster: Cluster, host: ClusterHost): Promise<NodeReport | undefined> {
  return waitFor<NodeReport | undefined>(cluster, LIMIT_SECONDS, async () => {
    const report = await askNodeReport(cluster, host);
    if (!(report instanceof ApiError)) return report;
    return new Pending(`the API server to say how ${host.name} is`, [], [report.message]);
  });
}

/** Whether the host's kubelet has failed to reach the API ever since it started. */
export async function isKubeletCutOff(cluster: Cluster, host: ClusterHost): Promise<boolean> {
  const [report, started] = await Promise.all([
    readNodeReport(cluster, host),
    readAnswer(host.remote, startOf(KUBELET_UNIT)),
  ]);
  // A lease from the second of the start may be the old kubelet's.
  return !(Date.parse(report?.renewed ?? '') >= Date.parse(started.trim()) + 1000);
}
