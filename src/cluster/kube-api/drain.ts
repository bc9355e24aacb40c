import { setTimeout as sleep } from 'node:timers/promises';
import { FindingsError } from '../../core/errors.js';
import { type Finding } from '../../core/findings.js';
import { groupBy } from '../../core/group-by.js';
import { hostNamed, type Cluster, type ClusterHost } from '../hosts/cluster.js';
import { canDial } from '../hosts/tunnel.js';
import { Pending, waitFor } from '../hosts/wait.js';
import { KUBELET_PORT } from '../spec/layout.js';
import { controllerOf, isReady, podPath, type NodeObject, type PodObject } from '../spec/objects/types.js';
import { listNames, type HostSpec } from '../spec/spec.js';
import { ApiError, NOT_FOUND, withApi, type KubeClient } from './client.js';
import { SERVER_ERROR, TOO_MANY_REQUESTS } from '../../modules/kubernetes/api/refusal.js';
import type { HostSettings } from '../spec/variables.js';
import { secondsOf } from '../spec/features/rollout.js';
import { labelOf, podsOn, isMovable } from './node-pods.js';
import { hopelessBudgets } from './budgets.js';

/** Tells our cordon from the user's, which stays. */
const CORDON_ANNOTATION = 'tsprov/cordoned';
const DIAL_TIMEOUT_MS = 3000;

const nodePath = (name: string): string => `/api/v1/nodes/${name}`;

export function isCordonedByUs({ metadata }: NodeObject): boolean {
  return metadata.annotations?.[CORDON_ANNOTATION] !== undefined;
}

/** Tells whether it had our cordon. */
export async function uncordon(api: KubeClient, nodeName: string): Promise<boolean> {
  const node = await api.get<NodeObject>(nodePath(nodeName));
  if (!node || !isCordonedByUs(node)) return false;
  await api.patch(nodePath(nodeName), {
    metadata: { annotations: { [CORDON_ANNOTATION]: null } },
    spec: { unschedulable: null },
  });
  return true;
}

/** A Node stays Ready for most of a minute after its host has died, so its kubelet is dialled too. */
export async function isNodeAlive(cluster: Cluster, api: KubeClient, nodeName: string): Promise<boolean> {
  const node = await api.get<NodeObject>(nodePath(nodeName));
  const address = node?.status.addresses?.find(({ type }) => type === 'InternalIP')?.address;
  if (!node || !isReady(node)) return false;
  if (!address || cluster.hosts.some((host) => host.nodeName === nodeName)) return true;
  const { remote } = hostNamed(cluster, api.hostName);
  return canDial(remote, address, KUBELET_PORT, DIAL_TIMEOUT_MS);
}

async function cordon(api: KubeClient, nodeName: string): Promise<boolean> {
  const node = await api.get<NodeObject>(nodePath(nodeName));
  if (node && !node.spec.unschedulable)
    await api.patch(nodePath(nodeName), {
      metadata: { annotations: { [CORDON_ANNOTATION]: 'true' } },
      spec: { unschedulable: true },
    });
  return node !== undefined;
}

/** Cordons a node and evicts its pods within their budgets. If that fails, the node takes pods again. */
export async function drain(cluster: Cluster, api: KubeClient, nodeName: string): Promise<void> {
  const { settings } = cluster.hosts.find((host) => host.nodeName === nodeName) ?? hostNamed(cluster, api.hostName);
  if (!(await cordon(api, nodeName))) return;
  await emptyNode(cluster, api, nodeName, evictionOf(settings)).catch(async (error: unknown) => {
    if (error instanceof FindingsError) await uncordon(api, nodeName);
    throw error;
  });
}

function isBlocked(error: unknown): error is FindingsError {
  return error instanceof FindingsError && error.findings.every(({ code }) => code === 'drain-blocked');
}

/** The same, with the ways round it that the inventory allows an upgrade. */
export async function drainForUpgrade(
  cluster: Cluster,
  api: KubeClient,
  { nodeName, settings }: ClusterHost,
): Promise<void> {
  if (!(await cordon(api, nodeName)) || !settings.drain_nodes) return;
  const selector = settings.drain_pod_selector;
  try {
    await emptyNode(cluster, api, nodeName, { ...evictionOf(settings), selector }).catch((error: unknown) => {
      if (!isBlocked(error) || !settings.drain_fallback_enabled) throw error;
      cluster.emit({
        type: 'warning',
        message: `${error.findings[0]!.message}. The pods are now deleted, as drain_fallback_enabled is true.`,
      });
      return emptyNode(cluster, api, nodeName, { ...deletionOf(settings), selector });
    });
  } catch (error) {
    if (!(error instanceof FindingsError)) throw error;
    if (settings.upgrade_node_uncordon_after_drain_failure) await uncordon(api, nodeName);
    if (settings.upgrade_node_fail_if_drain_fails || !isBlocked(error)) throw error;
    cluster.emit({
      type: 'warning',
      message: `${nodeName} has its turn although it was not drained: ${error.findings[0]!.message}`,
    });
  }
}

/** Whether a budget that lets no pod go would stop the host's upgrade. */
function needsEviction({ settings }: HostSpec): boolean {
  return settings.drain_nodes && settings.upgrade_node_fail_if_drain_fails && !settings.drain_fallback_enabled;
}

/** The budgets that would stop these hosts' drains for good. Without an API server, none are known. */
export async function hopelessBudgetsOn(cluster: Cluster, hosts: readonly HostSpec[]): Promise<Finding[]> {
  const bySelector = groupBy(hosts.filter(needsEviction), ({ settings }) => settings.drain_pod_selector);
  const ask = (api: KubeClient): Promise<Finding[][]> =>
    Promise.all(
      Array.from(bySelector, ([selector, group]) =>
        hopelessBudgets(
          api,
          group.map(({ nodeName }) => nodeName),
          selector,
        ),
      ),
    );
  return (await withApi(cluster, ask, () => [])).flat();
}

interface Emptying {
  readonly timeout: string;
  readonly gracePeriod: string | undefined;
  readonly retries: number;
  readonly delaySeconds: number;
  readonly selector?: string;
  readonly ignoresBudgets?: boolean;
}

const evictionOf = (settings: HostSettings): Emptying => ({
  timeout: settings.drain_timeout,
  gracePeriod: settings.drain_grace_period,
  retries: settings.drain_retries,
  delaySeconds: settings.drain_retry_delay_seconds,
});

const deletionOf = (settings: HostSettings): Emptying => ({
  timeout: settings.drain_fallback_timeout,
  gracePeriod: settings.drain_fallback_grace_period,
  retries: settings.drain_fallback_retries,
  delaySeconds: settings.drain_fallback_retry_delay_seconds,
  ignoresBudgets: true,
});

/** Pods that no controller would replace stay, as nothing would bring them back. */
async function emptyNode(cluster: Cluster, api: KubeClient, nodeName: string, how: Emptying): Promise<void> {
  try {
    await waitFor(cluster, secondsOf(how.timeout) || Infinity, () => evictPods(cluster, api, nodeName, how));
  } catch (error) {
    if (!(error instanceof FindingsError && error.findings.some(({ code }) => code === 'wait-timed-out'))) throw error;
    if (how.retries === 0)
      throw new FindingsError(error.findings.map((found) => ({ ...found, code: 'drain-blocked' }) as Finding));
    await sleep(how.delaySeconds * 1000, undefined, { signal: cluster.signal });
    await emptyNode(cluster, api, nodeName, { ...how, retries: how.retries - 1 });
  }
}

async function evictPods(
  cluster: Cluster,
  api: KubeClient,
  nodeName: string,
  how: Emptying,
): Promise<Pending | undefined> {
  const pods = (await podsOn(api, nodeName, how.selector)).filter((pod) => isMovable(pod) && controllerOf(pod));
  // No kubelet would ever confirm that they have gone.
  if (pods.length === 0 || !(await isNodeAlive(cluster, api, nodeName))) return undefined;
  const staying = pods.filter(({ metadata }) => !metadata.deletionTimestamp);
  const refusals = await Promise.all(staying.map((pod) => evict(api, pod, how)));
  const refused = staying.filter((_, index) => refusals[index]).map(labelOf);
  if (refused.length === 0) return new Pending(`${listNames(pods.map(labelOf))} to end on ${nodeName}`, [nodeName]);
  const hopeless = await hopelessBudgets(api, [nodeName], how.selector);
  if (hopeless.length > 0) throw new FindingsError(hopeless);
  const errors = refusals.filter((error) => error !== undefined);
  const obstacle = errors.some(({ status }) => status === TOO_MANY_REQUESTS) ? 'a disruption budget' : 'the API server';
  const reasons = [...new Set(errors.map(({ reason }) => reason))];
  return new Pending(`${obstacle} to let ${listNames(refused)} leave ${nodeName}`, [nodeName], reasons);
}

/** Gives a refusal that may pass, or undefined if the pod is on its way out. */
async function evict(
  api: KubeClient,
  pod: PodObject,
  { gracePeriod, ignoresBudgets }: Emptying,
): Promise<ApiError | undefined> {
  const { name, namespace } = pod.metadata;
  const seconds = gracePeriod === '-1' ? undefined : gracePeriod;
  const deleteOptions = seconds ? { gracePeriodSeconds: Number(seconds) } : {};
  const eviction = { apiVersion: 'policy/v1', kind: 'Eviction', metadata: { name, namespace }, deleteOptions };
  try {
    await (ignoresBudgets
      ? api.send('DELETE', podPath(pod) + (seconds ? `?gracePeriodSeconds=${seconds}` : ''))
      : api.send('POST', `${podPath(pod)}/eviction`, eviction));
    return undefined;
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    // A namespace that is ending takes no eviction, and deletes its pods itself.
    if (error.status === NOT_FOUND || error.causes.includes('NamespaceTerminating')) return undefined;
    if (error.status === TOO_MANY_REQUESTS || error.status >= SERVER_ERROR) return error;
    throw error;
  }
}

/** Kubernetes would see to the pods within a minute; this has them replaced at once. */
export async function deletePodsOn(api: KubeClient, nodeName: string): Promise<void> {
  for (const pod of await podsOn(api, nodeName)) await api.delete(`${podPath(pod)}?gracePeriodSeconds=0`);
}

export async function deleteNode(api: KubeClient, nodeName: string): Promise<void> {
  await api.delete(nodePath(nodeName));
  await deletePodsOn(api, nodeName);
}
