import type { Cluster, ClusterHost } from '../../hosts/cluster.js';
import { canDial } from '../../hosts/tunnel.js';
import { Pending, waitFor } from '../../hosts/wait.js';
import { withApi, type KubeClient } from '../../kube-api/client.js';
import { waitForPods } from '../../kube-api/pod-watch.js';
import { appOf, describePod, listSystemPods, unfinishedRollouts } from '../../kube-api/system-pods.js';
import { apiServiceAddress, clusterDnsAddress } from '../../spec/addresses/endpoints.js';
import { isReady, readyCondition, type PodObject } from '../../spec/objects/types.js';
import { listNames, manages, namesOf, usesDnsCache, usesKubeProxy } from '../../spec/spec.js';
import { listNodes, watchNodeUnits } from '../kubelet/nodes.js';
import { DNS_LABELS, dnsReplicas } from './coredns.js';
import { CACHE_LABELS } from './node-local-dns.js';
import { dnsProblem } from './probe.js';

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
    await waitFor(cluster, DNS_LIMIT_SECONDS, async () => {
      const pods = await listSystemPods(api);
      // A run within --limit does not install the cache.
      const hasCache = pods.some(isCachePod) || !cluster.controlPlanes.some(({ isHeld }) => isHeld);
      return probeDns(cluster, dnsPods(pods), hasCache);
    });
  });
}

/** A pod that dials the API's service address before kube-proxy has set its rules hangs for half a minute. */
export async function awaitServiceRouting(cluster: Cluster): Promise<void> {
  if (!usesKubeProxy(cluster.settings)) return;
  await withApi(cluster, async (api) => {
    let unrouted = cluster.nodes;
    await waitForPods(cluster, api, async (watch) => {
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

export function reachesApiService(cluster: Cluster, { remote }: ClusterHost): Promise<boolean> {
  return canDial(remote, apiServiceAddress(cluster), API_SERVICE_PORT, DIAL_TIMEOUT_MS);
}

async function awaitsUsersNetwork(api: KubeClient): Promise<boolean> {
  const nodes = [...(await listNodes(api)).values()];
  return nodes.some(
    (node) => !isReady(node) && /NetworkReady=false/.test(readyCondition(node)?.message ?? 'NetworkReady=false'),
  );
}

function isCachePod(pod: PodObject): boolean {
  return appOf(pod) === CACHE_LABELS['k8s-app'];
}

export function dnsPods(pods: readonly PodObject[]): PodObject[] {
  return pods.filter((pod) => appOf(pod) === DNS_LABELS['k8s-app'] && isReady(pod));
}

async function awaitReadiness(cluster: Cluster, api: KubeClient): Promise<void> {
  const checkUnits = watchNodeUnits();
  const ours = new Set(cluster.nodes.map(({ nodeName }) => nodeName));
  await waitForPods(cluster, api, async (watch) => {
    const [nodes, allPods] = await Promise.all([listNodes(api), listSystemPods(api)]);
    const pods = allPods
      .filter(({ spec }) => spec.nodeName === undefined || ours.has(spec.nodeName))
      // Turning off a cache that cannot start has to be a way out.
      .filter((pod) => usesDnsCache(cluster.settings) || !isCachePod(pod));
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
    const wanted = manages(cluster, 'coredns') ? dnsReplicas(cluster) : 1;
    const hasDns = cluster.settings.dns_mode !== 'coredns' || (replicas.length >= wanted && replicas.some(isReady));
    if (unreadyPods.length === 0 && hasDns) {
      // Past a node that is down, Kubernetes may take a rollout no further.
      if (![...nodes.values()].every(isReady)) return undefined;
      const rolling = await unfinishedRollouts(api, pods);
      return rolling.length > 0 ? new Pending(`the pods of ${listNames(rolling)} to be replaced`) : undefined;
    }
    const apps = new Set(unreadyPods.map(appOf));
    return new Pending(
      `the pods of ${listNames([...apps].sort()) || 'kube-dns'} to be ready`,
      [],
      unreadyPods.map(describePod),
    );
  });
}

export async function probeDns(
  cluster: Cluster,
  pods: readonly PodObject[],
  hasCache: boolean = true,
): Promise<Pending | undefined> {
  const name = `kubernetes.default.svc.${cluster.settings.dns_domain}`;
  const servers = [
    ...pods.map(({ spec, status }) => ({
      address: status.podIP!,
      label: `the DNS pod on ${spec.nodeName}`,
      node: spec.nodeName,
    })),
    { address: clusterDnsAddress(cluster), label: 'the DNS service', node: undefined },
    ...(hasCache && usesDnsCache(cluster.settings)
      ? [{ address: cluster.settings.nodelocaldns_ip, label: 'its DNS cache', node: undefined }]
      : []),
  ];
  const attempts = cluster.nodes.flatMap((host) =>
    servers.map(async ({ address, label, node }) => {
      const problem = await dnsProblem(host.remote, address, name, apiServiceAddress(cluster));
      return problem === undefined
        ? []
        : [
            {
              host: host.name,
              isLocal: node === host.nodeName || address === cluster.settings.nodelocaldns_ip,
              text: `${host.name} to ${label} at ${address}: ${problem}`,
            },
          ];
    }),
  );
  const failures = (await Promise.all(attempts)).flat();
  if (failures.length === 0) return undefined;
  const hosts = [...new Set(failures.map(({ host }) => host))];
  return new Pending(
    `${listNames(hosts)} to reach cluster DNS`,
    hosts,
    failures.map(({ text }) => text),
    dnsFix(cluster, cluster.nodes.length > 1 && !failures.some(({ isLocal }) => isLocal)),
  );
}

/** `isBetweenNodes`: every node gets an answer from its own DNS pod and cache. */
export function dnsFix({ settings }: Pick<Cluster, 'settings'>, isBetweenNodes: boolean): string {
  const usual = 'Let the hosts forward and exchange pod traffic, check that kube-proxy runs, and run apply.';
  const plugin = settings.kube_network_plugin;
  const remedy =
    plugin === 'calico' && settings.calico_vxlan_mode !== 'Never'
      ? 'set calico_feature_detect_override: ChecksumOffloadBroken=true'
      : plugin === 'flannel' &&
        settings.flannel_backend_type === 'vxlan' &&
        'run `ethtool -K flannel.1 tx-checksum-ip-generic off` on each node';
  if (!isBetweenNodes || !remedy) return usual;
  return `${usual} Some network cards, such as VMware's, damage the checksums of VXLAN packets: for those, ${remedy}.`;
}
