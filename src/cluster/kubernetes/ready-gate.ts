import { sh } from '../../transport/command.js';
import type { Cluster, ClusterHost } from '../cluster.js';
import { Pending, waitFor } from '../wait.js';
import { ApiError, withApi } from './client.js';
import { isReady, readyCondition, type NodeObject } from './objects.js';

/** How many of the nodes are changed at once, as in kubespray. */
export const BATCH_SHARE = 0.2;

const LIMIT_SECONDS = 120;
/** A kubelet renews its lease every ten seconds. */
const LEASE_SECONDS = 15;

interface Pulse {
  readonly node: NodeObject | undefined;
  readonly renewed: string | undefined;
}

/** Undefined while no API server answers. */
function readPulse(cluster: Cluster, { nodeName }: ClusterHost): Promise<Pulse | undefined> {
  const lease = `/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases/${nodeName}`;
  return withApi<Pulse | undefined>(
    cluster,
    async (api) => ({
      node: await api.get<NodeObject>(`/api/v1/nodes/${nodeName}`),
      renewed: (await api.get<{ spec: { renewTime?: string } }>(lease))?.spec.renewTime,
    }),
    () => undefined,
  ).catch((error: unknown) => {
    if (error instanceof ApiError) return undefined;
    throw error;
  });
}

/** Runs `restart`. A node that was Ready and in touch with the API before has to be so again. */
export async function whileNodeStaysReady(
  cluster: Cluster,
  host: ClusterHost,
  restart: () => Promise<void>,
): Promise<void> {
  const before = host.survey.installed.kubelet ? await readPulse(cluster, host) : undefined;
  // The lease has the node's time.
  const now = before ? Number((await host.remote.read(sh`date +%s`)).stdout) * 1000 : Number.NaN;
  const isInTouch = now - Date.parse(before?.renewed ?? '') < LEASE_SECONDS * 1000;
  await restart();
  if (!before?.node || !isReady(before.node) || !isInTouch) return;
  await waitFor(cluster, LIMIT_SECONDS, async () => {
    const { node, renewed } = (await readPulse(cluster, host)) ?? {};
    // The Ready condition outlives a dead kubelet by most of a minute.
    if (node && isReady(node) && renewed !== before.renewed) return undefined;
    const why = node && (isReady(node) ? 'its kubelet has not reported since' : readyCondition(node)?.message);
    return new Pending(`${host.name} to be Ready again`, [host.name], [why ?? 'no API server answers']);
  });
}
