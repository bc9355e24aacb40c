// Changes to a cache that runs. A pod keeps the name server that it started with, so that has to go on answering.
import { isDeepStrictEqual } from 'node:util';
import { FindingsError, findingsOf } from '../../../core/errors.js';
import { finding, type Finding } from '../../../core/findings.js';
import { sh } from '../../../transport/command.js';
import { nonEmptyLines, readSections } from '../../../transport/probe.js';
import { searchFor, textOf } from '../../../transport/question.js';
import { NO_CHANGE, withEffect, type Change } from '../../hosts/change.js';
import type { Cluster, ClusterHost, WritableCluster } from '../../hosts/cluster.js';
import { inspectObjects } from '../../kube-api/apply-objects.js';
import { withApi, type KubeClient } from '../../kube-api/client.js';
import { FIELD_MANAGER } from '../../kube-api/leftovers.js';
import { CONFIG_MAPS } from '../../kube-api/paths.js';
import type { JsonObject } from '../../spec/kinds.js';
import { KUBELET_CONFIG_FILE } from '../../spec/layout.js';
import type { ConfigMap, Workload } from '../../spec/objects/types.js';
import { yamlObject } from '../../spec/objects/yaml.js';
import { chosen, listNames, manages, usesDnsCache } from '../../spec/spec.js';
import { kubeletConfiguration } from '../kubelet/config.js';
import { listNodes } from '../kubelet/nodes.js';
import { awaitHealthyCluster } from './health.js';
import { nodeLocalDnsObjects } from './node-local-dns.js';

const NAME = 'nodelocaldns';
const DAEMON_SET = `/apis/apps/v1/namespaces/kube-system/daemonsets/${NAME}`;
const CONFIG_MAP = `${CONFIG_MAPS}/${NAME}`;

interface CacheDaemonSet extends Workload {
  status: { numberReady: number; numberUnavailable?: number };
}

/** Saves asking the API where preflight has seen no cache, or no cluster. */
function mayHaveOwnCache(cluster: Cluster): boolean {
  const { controlPlanes, workloadVersions } = cluster;
  if (!manages(cluster, 'nodelocaldns') || !controlPlanes.some(({ survey }) => survey.installed.apiServer))
    return false;
  return !workloadVersions || workloadVersions.nodelocaldns_version !== undefined;
}

/** Of the cache that tsprov has installed, if there is one. */
async function installedAddress(api: KubeClient): Promise<string | undefined> {
  const daemonSet = await api.get<Workload>(DAEMON_SET);
  if (!daemonSet?.metadata.managedFields?.some(({ manager }) => manager === FIELD_MANAGER)) return undefined;
  const words = daemonSet.spec.template.spec.containers[0]?.args ?? [];
  return words.find((_, index) => words[index - 1] === '-localip');
}

export async function movedDnsCache(cluster: Cluster): Promise<Finding[]> {
  const wanted = cluster.settings.nodelocaldns_ip;
  if (!usesDnsCache(cluster.settings) || !mayHaveOwnCache(cluster)) return [];
  const running = await withApi(cluster, installedAddress, () => undefined);
  if (running === undefined || running === wanted) return [];
  return [
    finding({
      code: 'setting-fixed',
      message: `nodelocaldns_ip would change from ${running} to ${wanted}, which leaves the running pods without DNS`,
      fix: `Set it back to ${running}. To move the cache, first set enable_nodelocaldns: false until apply has removed it.`,
      source: cluster.source('nodelocaldns_ip'),
    }),
  ];
}

/** Runs `update`. If that replaces a working cache with one whose pods do not start, the earlier one is put back. */
export async function keepingCacheAlive(cluster: WritableCluster, update: () => Promise<unknown>): Promise<void> {
  const read = (api: KubeClient): Promise<[CacheDaemonSet | undefined, ConfigMap | undefined]> =>
    Promise.all([api.get<CacheDaemonSet>(DAEMON_SET), api.get<ConfigMap>(CONFIG_MAP)]);
  const [daemonSet, configMap] = usesDnsCache(cluster.settings) ? await withApi(cluster, read) : [];
  await update();
  if (!daemonSet?.status.numberReady || !configMap) return;
  const awaitHealth = (): Promise<void> => awaitHealthyCluster({ ...cluster, nodes: chosen(cluster.nodes) });
  try {
    await awaitHealth();
  } catch (error) {
    if (!(error instanceof FindingsError)) throw error;
    const [now] = await withApi(cluster, read);
    if (isDeepStrictEqual(now?.spec, daemonSet.spec) || !now?.status.numberUnavailable) throw error;
    const [ofConfigMap, ofDaemonSet] = nodeLocalDnsObjects(cluster);
    const earlier = [
      { ...ofConfigMap!, data: configMap.data },
      { ...ofDaemonSet!, spec: daemonSet.spec },
    ];
    await (await inspectObjects(cluster, 'the DNS cache', earlier)).apply(cluster);
    cluster.emit({ type: 'changed', message: 'put the earlier DNS cache back, as the new one does not start' });
    const more = await awaitHealth().then(() => [], findingsOf);
    throw new FindingsError([...error.findings, ...more]);
  }
}

/** The node's pods that ask the address, and its kubelet if that would start more. */
async function clientsOn(cluster: Cluster, host: ClusterHost, address: string): Promise<string[]> {
  const sandboxes = `${host.settings.containerd_storage_dir}/io.containerd.grpc.v1.cri/sandboxes`;
  const { pods, kubelet } = await readSections(host.remote, {
    // A sandbox that has ended keeps its files, but has no mounts.
    pods: searchFor(
      "the pods' name servers",
      sh`for folder in ${sandboxes}/*; do
        if grep -qxF ${`nameserver ${address}`} "$folder/resolv.conf" && grep -qF "\${folder##*/}" /proc/mounts; then
          echo "the pod $(cat "$folder/hostname")"
        fi
      done`,
    ),
    kubelet: textOf(KUBELET_CONFIG_FILE),
  });
  const { clusterDNS } = cluster.forecast ? kubeletConfiguration(cluster, host) : yamlObject<JsonObject>(kubelet);
  return [...([clusterDNS].flat().includes(address) ? [`the kubelet on ${host.name}`] : []), ...nonEmptyLines(pods)];
}

/** Why a cache that is turned off has to stay. Completes "it stays ...". */
async function whyNeeded(cluster: Cluster, api: KubeClient, address: string): Promise<string | undefined> {
  const seen = new Set(chosen(cluster.nodes).map(({ nodeName }) => nodeName));
  const unseen = [...(await listNodes(api)).keys()].filter((name) => !seen.has(name));
  if (unseen.length > 0) return `until a run includes ${listNames(unseen)}`;
  const clients = (await Promise.all(cluster.nodes.map((host) => clientsOn(cluster, host, address)))).flat();
  return clients.length > 0 ? `until an apply finds it unused. It is asked by ${listNames(clients)}` : undefined;
}

/** Removes a cache that is turned off, once nothing asks it. */
export async function inspectUnwantedDnsCache(cluster: Cluster): Promise<Change> {
  if (usesDnsCache(cluster.settings) || !mayHaveOwnCache(cluster)) return NO_CHANGE;
  const inspect = async (api: KubeClient): Promise<Change> => {
    const address = await installedAddress(api);
    if (!address) return NO_CHANGE;
    const reason = await whyNeeded(cluster, api, address);
    if (reason) cluster.emit({ type: 'notice', message: `The DNS cache is turned off, but stays ${reason}.` });
    if (reason) return NO_CHANGE;
    return {
      steps: [withEffect('remove the DNS cache, which no pod asks any more', 'removal', 'the DNS cache')],
      apply: (target) =>
        withApi(target, async (client) => {
          // The DaemonSet goes last, as it tells the next run that something is left.
          await client.delete(CONFIG_MAP);
          await client.delete(DAEMON_SET);
        }),
    };
  };
  return withApi(cluster, inspect, cluster.forecast && (() => NO_CHANGE));
}
