// A kube-proxy whose watch was cut keeps its old rules, and waits up to a minute before each new try. Only a new
// Service shows that it hears of changes again.
import { setTimeout as sleep } from 'node:timers/promises';
import { FindingsError } from '../../core/errors.js';
import { hostNamed, type Cluster } from '../hosts/cluster.js';
import { canDial } from '../hosts/tunnel.js';
import { Pending, waitFor } from '../hosts/wait.js';
import { ApiError, type KubeClient } from '../kube-api/client.js';
import { listNames } from '../spec/spec.js';

const NAME = 'tsprov-probe';
const SERVICES = '/api/v1/namespaces/kube-system/services';
const SLICES = '/apis/discovery.k8s.io/v1/namespaces/kube-system/endpointslices';
const PORT = 443;
const DIAL_TIMEOUT_MS = 500;
/** It may need one try to connect, and one to list again. */
const LONGEST_SILENCE_SECONDS = 130;
/** The user's admission policy or quota. */
const REFUSALS = [400, 403, 422];

/** Its one endpoint is the API server that is asked. The slice goes with the Service that owns it. */
async function createService(cluster: Cluster, api: KubeClient): Promise<string> {
  await api.delete(`${SERVICES}/${NAME}`);
  const address = hostNamed(cluster, api.hostName).addresses.apiServer.value;
  const { metadata, spec } = await api.send<{ metadata: { uid: string }; spec: { clusterIP: string } }>(
    'POST',
    SERVICES,
    {
      metadata: { name: NAME },
      spec: { ports: [{ port: PORT }] },
    },
  );
  await api.send('POST', SLICES, {
    metadata: {
      generateName: `${NAME}-`,
      labels: { 'kubernetes.io/service-name': NAME, 'endpointslice.kubernetes.io/managed-by': 'tsprov' },
      ownerReferences: [{ apiVersion: 'v1', kind: 'Service', name: NAME, uid: metadata.uid }],
    },
    addressType: address.includes(':') ? 'IPv6' : 'IPv4',
    endpoints: [{ addresses: [address] }],
    ports: [{ name: '', port: cluster.settings.kube_apiserver_port }],
  });
  return spec.clusterIP;
}

/** Throws unless each of the nodes picks up a new Service. */
export async function probeRouting(cluster: Cluster, api: KubeClient, names: readonly string[]): Promise<void> {
  try {
    const address = await createService(cluster, api);
    let deaf = names;
    const began = Date.now();
    await waitFor(cluster, LONGEST_SILENCE_SECONDS, async () => {
      // A far host needs longer than a dial that nothing routes is worth waiting for at first.
      const timeoutMs = DIAL_TIMEOUT_MS + Math.min(Date.now() - began, 20_000) / 10;
      const routed = await Promise.all(
        deaf.map((name) => canDial(hostNamed(cluster, name).remote, address, PORT, timeoutMs)),
      );
      deaf = deaf.filter((_, index) => !routed[index]);
      const fix = "Read the log of kube-proxy's pod there, mend the cause and run the same command again.";
      return deaf.length > 0 ? new Pending(`${listNames(deaf)} to route a new Service`, deaf, [], fix) : undefined;
    });
  } catch (error) {
    if (!(error instanceof ApiError && REFUSALS.includes(error.status))) throw error;
    cluster.emit({
      type: 'waiting',
      pending: `kube-proxy to catch up, as the Service ${NAME} is refused: ${error.reason}`,
    });
    await sleep((LONGEST_SILENCE_SECONDS / 2) * 1000, undefined, { signal: cluster.signal });
  } finally {
    // What is left, the next probe removes.
    await api.delete(`${SERVICES}/${NAME}`).catch((error: unknown) => {
      if (!(error instanceof FindingsError) && !cluster.signal.aborted) throw error;
    });
  }
}
