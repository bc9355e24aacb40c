import { apiServiceAddress, clusterDnsAddress } from '../addresses/endpoints.js';
import type { Cluster, ClusterHost } from '../cluster.js';
import { isInherited, listNames, namesOf, usesDnsCache, usesKubeProxy } from '../spec/spec.js';
import { Pending, waitFor } from '../wait.js';
import { withApi, type KubeClient } from './client.js';
import { DNS_LABELS, dnsReplicas } from './network/coredns.js';
import { dnsProblem } from './network/dns-probe.js';
import { listNodes, watchNodeUnits } from './nodes.js';
import { isReady, readyCondition, type PodObject } from './objects.js';
import { PodWatch } from './pod-watch.js';
import { appOf, describePod, listSystemPods, outdatedPods } from './system-pods.js';

const LIMIT_SECONDS = 300;
/** Once all pods are ready, only kube-proxy's rules are outstanding, or a dead node's pod has yet to count as down. */
const DNS_LIMIT_SECONDS = 75;
const API_SERVICE_PORT = 443;
const DIAL_TIMEOUT_MS = 2000;

/** Waits until every node is Ready and gets an answer from cluster DNS, at each pod's address and at the service's. */
export async function awaitHealthyCluster(cluster: Cluster): Promise<void> {
  await withApi(cluster, async (api) => {
    const plugin = cluster.settings.kube_network_plugin;
    if ((plugin === 'cni' || plugin === 'none') && (await awaitsUsersNetwork(api))) {
      const message = `kube_network_plugin is ${plugin}: nodes become Ready, and CoreDNS starts, once you install a pod network`;
      return cluster.emit({ type: 'notice', message });
    }
    await awaitReadiness(cluster, api);
    if (cluster.settings.dns_mode !== 'coredns') return;
    await waitFor(cluster, DNS_LIMIT_SECONDS, async () => probeDns(cluster, dnsPods(await listSystemPods(api))));
  });
}

/** A pod that dials the API's service address before kube-proxy has set its rules hangs for half a minute. */
export async function awaitServiceRouting(cluster: Cluster): Promise<void> {
  if (!usesKubeProxy(cluster.settings)) return;
  await withApi(cluster, async (api) => {
    const watch = new PodWatch(cluster, api);
    let unrouted = cluster.nodes;
    await waitFor(cluster, LIMIT_SECONDS, async () => {
      const proxies = (await listSystemPods(api)).filter((pod) => appOf(pod) === 'kube-proxy');
      await watch.check(proxies);
      const proxied = new Set(proxies.filter(isReady).map(({ spec }) => spec.nodeName));
      const routed = await Promise.all(
        unrouted.map(async (host) => proxied.has(host.nodeName) && (await reachesApiService(cluster, host))),
      );
      unrouted = unrouted.filter((_, index) => !routed[index]);
      if (unrouted.length === 0) return undefined;
      const hosts = namesOf(unrouted);
      const evidence = proxies.filter((pod) => !isReady(pod)).map(describePod);
      return new Pending(`kube-proxy on ${listNames(hosts)} to route the API's service address`, hosts, evidence);
    });
  });
}

function reachesApiService(cluster: Cluster, { remote }: ClusterHost): Promise<boolean> {
  return remote.dial(apiServiceAddress(cluster), API_SERVICE_PORT, AbortSignal.timeout(DIAL_TIMEOUT_MS)).then(
    (stream) => Boolean(stream.destroy()),
    () => false,
  );
}

async function awaitsUsersNetwork(api: KubeClient): Promise<boolean> {
  const nodes = [...(await listNodes(api)).values()];
  return nodes.some(
    (node) => !isReady(node) && /NetworkReady=false/.test(readyCondition(node)?.message ?? 'NetworkReady=false'),
  );
}

export function dnsPods(pods: readonly PodObject[]): PodObject[] {
  return pods.filter((pod) => appOf(pod) === DNS_LABELS['k8s-app'] && isReady(pod));
}

async function awaitReadiness(cluster: Cluster, api: KubeClient): Promise<void> {
  const [checkUnits, watch] = [watchNodeUnits(), new PodWatch(cluster, api)];
  const ours = new Set(cluster.nodes.map(({ nodeName }) => nodeName));
  await waitFor(cluster, LIMIT_SECONDS, async () => {
    const [nodes, allPods] = await Promise.all([listNodes(api), listSystemPods(api)]);
    const pods = allPods.filter(({ spec }) => spec.nodeName === undefined || ours.has(spec.nodeName));
    const unreadyPods = pods.filter((pod) => !isReady(pod));
    const unready = cluster.nodes.filter(({ nodeName }) => !isReady(nodes.get(nodeName) ?? { status: {} }));
    await watch.check(pods, { nodesAreReady: unready.length === 0 });
    if (unready.length > 0) {
      await checkUnits(unready);
      const reasons = unready.map(
        ({ name, nodeName }) =>
          `${name}: ${readyCondition(nodes.get(nodeName) ?? { status: {} })?.message ?? 'no status'}`,
      );
      return new Pending(`${listNames(namesOf(unready))} to be Ready`, namesOf(unready), [
        ...reasons,
        ...unreadyPods.map(describePod),
      ]);
    }
    // A replica on a node that is not ours may be down.
    const replicas = allPods.filter((pod) => appOf(pod) === DNS_LABELS['k8s-app']);
    const wanted = isInherited(cluster) ? 1 : dnsReplicas(cluster);
    const hasDns = cluster.settings.dns_mode !== 'coredns' || (replicas.length >= wanted && replicas.some(isReady));
    if (unreadyPods.length === 0 && hasDns) {
      const old = await outdatedPods(api, pods);
      // Past a node that is down, Kubernetes may take the rollout no further.
      if (old.length === 0 || ![...nodes.values()].every(isReady)) return undefined;
      return new Pending(
        `${listNames(old.map(({ metadata }) => metadata.name))} to be replaced`,
        [],
        old.map(describePod),
      );
    }
    const apps = new Set(unreadyPods.map(appOf));
    return new Pending(
      `the pods of ${listNames([...apps].sort()) || 'kube-dns'} to be ready`,
      [],
      unreadyPods.map(describePod),
    );
  });
}

export async function probeDns(cluster: Cluster, pods: readonly PodObject[]): Promise<Pending | undefined> {
  const name = `kubernetes.default.svc.${cluster.settings.dns_domain}`;
  const servers = [
    ...pods.map(({ spec, status }) => ({ address: status.podIP!, label: `the DNS pod on ${spec.nodeName}` })),
    { address: clusterDnsAddress(cluster), label: 'the DNS service' },
    ...(usesDnsCache(cluster.settings) ? [{ address: cluster.settings.nodelocaldns_ip, label: 'its DNS cache' }] : []),
  ];
  const attempts = cluster.nodes.flatMap((host) =>
    servers.map(async ({ address, label }) => {
      const problem = await dnsProblem(host.remote, address, name, apiServiceAddress(cluster));
      return problem === undefined
        ? []
        : [{ host: host.name, text: `${host.name} to ${label} at ${address}: ${problem}` }];
    }),
  );
  const failures = (await Promise.all(attempts)).flat();
  if (failures.length === 0) return undefined;
  const hosts = [...new Set(failures.map(({ host }) => host))];
  return new Pending(
    `${listNames(hosts)} to reach cluster DNS`,
    hosts,
    failures.map(({ text }) => text),
  );
}
