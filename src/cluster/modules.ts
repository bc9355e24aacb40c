// The tsprov.cluster.* modules, through which the bundled roles reach whatever spans hosts or needs a watchful wait.
import { FindingsError } from '../core/errors.js';
import { hasErrors, type Finding } from '../core/findings.js';
import type { Arguments, ArgumentSpecs } from '../engine/argument-spec.js';
import { defineModule, type Module, type ModuleContext, type ModuleLoaders } from '../engine/module.js';
import { waive } from './checks/check.js';
import { changedInCalico } from './checks/fixed-settings.js';
import { inspectAddOn, inspectAddOnResources } from './components/add-ons/install.js';
import { inspectOwnAddOns } from './components/add-ons/own/install.js';
import { inspectUnwantedAddOns } from './components/add-ons/remove.js';
import { inspectEncryptionKey } from './components/control-plane/encryption/key.js';
import { whileEtcdServes } from './components/control-plane/etcd-access.js';
import { kubernetesFiles } from './components/control-plane/guarded-files.js';
import { inspectServingCertificates } from './components/control-plane/kubelet-serving.js';
import { inspectServiceAccountKey } from './components/control-plane/service-account-key.js';
import { frontProxyTrustDomain, kubernetesTrustDomain } from './components/control-plane/trust.js';
import { inspectUnwantedDnsCache, keepingCacheAlive, movedDnsCache } from './components/dns/cache-changes.js';
import { corednsObjects } from './components/dns/coredns.js';
import { awaitHealthyCluster, awaitServiceRouting } from './components/dns/health.js';
import { nodeLocalDnsObjects } from './components/dns/node-local-dns.js';
import { inspectEtcd } from './components/etcd/converge.js';
import { etcdTrustDomain } from './components/etcd/trust.js';
import { inspectUpgradeSnapshot, UPGRADED_PARTS } from './components/etcd/upgrade-snapshot.js';
import { inspectImagePulls } from './components/images.js';
import { inspectNodes } from './components/kubelet/nodes.js';
import { inspectBgpLeftovers } from './components/network/calico-bgp.js';
import { inspectCiliumResources } from './components/network/cilium-resources.js';
import { inspectCilium } from './components/network/cilium.js';
import { podNetworkObjects } from './components/network/pod-network.js';
import { inspectPodRoutes } from './components/network/pod-routes.js';
import { withAllVersions } from './components/versions/choose.js';
import { NO_CHANGE, type Change, interrupting, recordOf, sentenceOf } from './hosts/change.js';
import { hostNamed, type Cluster, type WritableCluster } from './hosts/cluster.js';
import { allFinished } from './hosts/wait.js';
import { inspectObjects } from './kube-api/apply-objects.js';
import { withApi } from './kube-api/client.js';
import { inspectTrustDomain } from './pki/converge.js';
import { domainFiles, inspectPermissions } from './pki/permissions.js';
import { inspectEncryption } from './rollout/encryption.js';
import { inspectPodResolvers, leavingSilentCaches } from './rollout/pod-resolvers.js';
import { enabledAddOns } from './spec/add-ons/index.js';
import { chosen, usesDnsCache } from './spec/spec.js';
import { inspectImages, inspectPrograms } from './supply/install.js';
import { PROGRAM_ARTIFACTS, type ProgramArtifact, type Supplies } from './supply/supplies.js';
import { ADOPTED_PARTS, inspectAdoptedFiles } from './takeover/files.js';
import { keepRecordOfEdits } from './takeover/read.js';
import { inspectRollout } from './rollout/inspect.js';
import { keepFilesInUse } from './rollout/parts.js';
import { PART_NAMES } from './components/part.js';
import { inspectService, SERVICE_NAMES } from './components/services.js';
import { inspectClusterObjects } from './components/control-plane/adopted.js';
import { guardingKubeProxy } from './rollout/kube-proxy.js';

type Inspect<Specs extends ArgumentSpecs> = (
  cluster: Cluster,
  args: Arguments<Specs>,
  context: ModuleContext,
) => Promise<Change>;

interface Traits {
  /** It is about the host that runs it, and not about the whole cluster. */
  readonly isPerHost?: true;
  /** Its waits can no longer come true once etcd has stopped serving. */
  readonly needsApi?: true;
}

const [PER_HOST, NEEDS_API]: readonly [Traits, Traits] = [{ isPerHost: true }, { needsApi: true }];

/** Independent changes as one. */
async function together(...inspections: Promise<Change>[]): Promise<Change> {
  const changes = (await allFinished(inspections)).filter(({ steps }) => steps.length > 0);
  return {
    steps: changes.flatMap(({ steps }) => steps),
    diffs: changes.flatMap(({ diffs }) => diffs ?? []),
    files: changes.flatMap(({ files }) => files ?? []),
    async apply(cluster) {
      await allFinished(changes.map((change) => change.apply(cluster)));
    },
  };
}

/** Repeats a check of preflight's, which could not ask if the API was down then. */
async function unlessRefused(
  cluster: Cluster,
  change: Change,
  check: (cluster: Cluster) => Promise<Finding[]>,
): Promise<Change> {
  const refusals = change.steps.length > 0 ? waive(await check(cluster), cluster.settings.tsprov_waive) : [];
  if (hasErrors(refusals)) throw new FindingsError(refusals);
  return change;
}

/** While no API server of an installed cluster answers, a plan cannot tell what is in it. */
function throughApi(
  what: string,
  inspect: (cluster: Cluster) => Promise<Change>,
): (cluster: Cluster) => Promise<Change> {
  return async (cluster) => {
    const hasContents = cluster.forecast && cluster.controlPlanes.some(({ survey }) => survey.installed.apiServer);
    if (
      !hasContents ||
      (await withApi(
        cluster,
        () => Promise.resolve(true),
        () => false,
      ))
    )
      return inspect(cluster);
    return {
      ...NO_CHANGE,
      steps: [interrupting('pods', `compare ${what} once an API server answers, and mend what differs`)],
    };
  };
}

/** `underWay` holds the changes that have begun and have not succeeded. */
export function clusterModules(
  writable: WritableCluster,
  supplies: Supplies,
  underWay: Set<Change> = new Set(),
): ModuleLoaders {
  const define = <const Specs extends ArgumentSpecs>(
    name: string,
    summary: string,
    specs: Specs,
    inspect: Inspect<Specs>,
    { isPerHost, needsApi }: Traits = {},
  ): Module =>
    defineModule({
      name: `tsprov.cluster.${name}`,
      summary,
      arguments: specs,
      async inspect(args, context) {
        const cluster = { ...writable, emit: context.emit, signal: context.signal };
        const guarded = <T>(work: (target: WritableCluster) => Promise<T>): Promise<T> =>
          needsApi && !context.checkMode ? whileEtcdServes(cluster, work) : work(cluster);
        const change = await guarded((target) => inspect(target, args, context));
        for (const file of change.files ?? []) cluster.forecast?.note(file);
        const steps = change.steps.map(sentenceOf);
        const records = JSON.stringify(change.steps.map(recordOf));
        const found = {
          result: { ...change.result, steps, step_records: records, is_cluster_wide: !isPerHost },
          diffs: change.diffs,
        };
        const apply = async (): ReturnType<Change['apply']> => {
          underWay.add(change);
          const result = await guarded((target) => change.apply(target));
          underWay.delete(change);
          return result;
        };
        return change.steps.length > 0 ? { ...found, apply } : found;
      },
    });
  // If no API server answered in preflight, one does by now: only a plan has to do without.
  let versioned: Promise<Cluster> | undefined;
  const ofWorkloads = (what: string, inspect: (cluster: Cluster) => Promise<Change>): ReturnType<typeof throughApi> =>
    throughApi(what, async (cluster) => {
      if (cluster.workloadVersions) return inspect(cluster);
      versioned ??= withAllVersions(cluster, supplies, !cluster.forecast);
      return inspect({ ...(await versioned), emit: cluster.emit, signal: cluster.signal });
    });
  const modules = [
    define(
      'programs',
      'Gives the host the programs that it lacks.',
      { artifacts: { type: 'str[]', required: true, choices: PROGRAM_ARTIFACTS } },
      (cluster, { artifacts }, { hostName }) =>
        inspectPrograms(supplies, hostNamed(cluster, hostName), artifacts as ProgramArtifact[]),
      PER_HOST,
    ),
    define(
      'images',
      'Imports the image archives that the host lacks.',
      {},
      (cluster, _, { hostName }) => inspectImages(supplies, hostNamed(cluster, hostName)),
      PER_HOST,
    ),
    define(
      'image_pulls',
      'Starts pulling the images that a new or upgraded node is going to run.',
      {},
      (cluster, _, { hostName }) => inspectImagePulls(cluster, supplies, hostNamed(cluster, hostName)),
      PER_HOST,
    ),
    define(
      'adopted_files',
      "Edits the inventory's settings into the files that kubespray wrote.",
      { part: { type: 'str', required: true, choices: ADOPTED_PARTS } },
      (cluster, { part }, { hostName }) => inspectAdoptedFiles(cluster, hostNamed(cluster, hostName), part),
      PER_HOST,
    ),
    define(
      'adopted_edits',
      "Keeps the record of what the inventory changes in kubespray's files.",
      {},
      async (cluster, _, { hostName, checkMode }) => {
        if (!checkMode) await keepRecordOfEdits(cluster, hostNamed(writable, hostName));
        return NO_CHANGE;
      },
      PER_HOST,
    ),
    define(
      'service',
      "Keeps a timer, or the bridge's routes, running with the files that it has now.",
      { name: { type: 'str', required: true, choices: SERVICE_NAMES } },
      (cluster, { name }, { hostName }) => inspectService(cluster, hostNamed(cluster, hostName), name),
      PER_HOST,
    ),
    define('etcd_pki', "Keeps etcd's CA and certificates.", {}, (cluster) =>
      inspectTrustDomain(etcdTrustDomain(cluster), cluster.renews),
    ),
    define(
      'snapshot',
      'Has each member save a snapshot, if that part is about to be upgraded.',
      { before: { type: 'str', required: true, choices: UPGRADED_PARTS } },
      (cluster, { before }) => inspectUpgradeSnapshot(cluster, supplies, before),
    ),
    define('etcd', 'Starts, grows, upgrades and rolls etcd until it is healthy.', {}, (cluster) =>
      inspectEtcd(cluster, supplies),
    ),
    define('kubernetes_pki', "Keeps Kubernetes' CAs, certificates and kubeconfigs.", {}, (cluster) =>
      together(
        inspectTrustDomain(kubernetesTrustDomain(cluster), cluster.renews),
        inspectTrustDomain(frontProxyTrustDomain(cluster), cluster.renews),
        inspectServiceAccountKey(cluster),
        inspectEncryptionKey(cluster),
      ),
    ),
    define(
      'permissions',
      "Keeps the modes and owners of one part's keys and certificates.",
      { part: { type: 'str', required: true, choices: ['etcd', 'kubernetes'] } },
      (cluster, { part }) =>
        inspectPermissions(
          part === 'etcd' ? domainFiles(etcdTrustDomain(cluster)) : kubernetesFiles(cluster),
          cluster.forecast,
        ),
    ),
    define('kubelet_certificates', "Renews the kubelets' serving certificates.", {}, inspectServingCertificates),
    define(
      'earlier_files',
      'Keeps a copy of the files that containerd and the kubelet run with.',
      {},
      async (cluster, _, { hostName, checkMode }) => {
        if (!checkMode) await keepFilesInUse(cluster, hostNamed(writable, hostName), PART_NAMES);
        return NO_CHANGE;
      },
      PER_HOST,
    ),
    define('runtime_rollout', 'Starts containerd, and restarts it where that is safe already.', {}, (cluster) =>
      inspectRollout(cluster, supplies, { parts: ['containerd'], mayDefer: true }),
    ),
    define(
      'rollout',
      "Starts, restarts and upgrades the nodes' services and static pods, while the cluster keeps serving.",
      {},
      (cluster) => inspectRollout(cluster, supplies, { parts: PART_NAMES }),
      NEEDS_API,
    ),
    define(
      'encryption',
      'Has the API servers write with the key or give it up, and stores the objects anew.',
      {},
      (cluster) =>
        cluster.settings.kube_encrypt_secret_data
          ? throughApi('what etcd holds in clear text', (target) => inspectEncryption(target, supplies))(cluster)
          : inspectEncryption(cluster, supplies),
      NEEDS_API,
    ),
    define(
      'kubeadm_objects',
      "Sets up kube-proxy and kubeadm's objects.",
      {},
      throughApi("kube-proxy and kubeadm's objects", (cluster) =>
        inspectClusterObjects(cluster).then(guardingKubeProxy),
      ),
      NEEDS_API,
    ),
    define(
      'nodes',
      'Waits for the Nodes, and sets their labels and taints.',
      {},
      throughApi('the nodes', inspectNodes),
      NEEDS_API,
    ),
    define('pod_routes', "Reads each node's pod range.", {}, throughApi("the nodes' pod ranges", inspectPodRoutes)),
    define(
      'pod_network',
      "Applies the pod network's manifest.",
      {},
      ofWorkloads('the pod network', async (cluster) => {
        const plugin = cluster.settings.kube_network_plugin;
        if (plugin === 'cilium') return inspectCilium(cluster, supplies);
        const objects = await podNetworkObjects(cluster, supplies);
        const change = await inspectObjects(cluster, plugin, objects, new RegExp(plugin));
        await unlessRefused(cluster, change, changedInCalico);
        const removal = await inspectBgpLeftovers(cluster);
        return {
          ...change,
          steps: [...change.steps, ...removal.steps],
          async apply(target) {
            await change.apply(target);
            if (removal.steps.length > 0) await removal.apply(target);
          },
        };
      }),
      NEEDS_API,
    ),
    define(
      'coredns',
      'Applies CoreDNS.',
      {},
      ofWorkloads('CoreDNS', async (cluster) => {
        const cache = usesDnsCache(cluster.settings) ? nodeLocalDnsObjects(cluster) : [];
        const change = await inspectObjects(cluster, 'CoreDNS', [...corednsObjects(cluster), ...cache]);
        await unlessRefused(cluster, change, movedDnsCache);
        return {
          ...change,
          apply: (target) =>
            awaitServiceRouting(target).then(() => keepingCacheAlive(target, () => change.apply(target))),
        };
      }),
      NEEDS_API,
    ),
    define(
      'pod_resolvers',
      'Points the kubelets at the name server that now answers.',
      {},
      (cluster) => inspectPodResolvers(cluster, supplies),
      NEEDS_API,
    ),
    define('unwanted_dns_cache', 'Removes a DNS cache that is off, once no pod asks it.', {}, inspectUnwantedDnsCache),
    define(
      'add_ons',
      "Applies the add-ons' manifests.",
      {},
      ofWorkloads('the add-ons', (cluster) =>
        together(...enabledAddOns(cluster.settings).map((name) => inspectAddOn(cluster, supplies, name))),
      ),
      NEEDS_API,
    ),
    define(
      'add_on_resources',
      "Applies the objects that the add-ons' controllers admit.",
      {},
      throughApi("the add-ons' resources", (cluster) =>
        together(
          inspectCiliumResources(cluster),
          ...enabledAddOns(cluster.settings).map((name) => inspectAddOnResources(cluster, name)),
        ),
      ),
      NEEDS_API,
    ),
    define(
      'own_add_ons',
      "Applies the inventory's manifests and charts, and waits for their workloads.",
      {},
      throughApi('the manifests and charts', (cluster) => inspectOwnAddOns(cluster, supplies)),
      NEEDS_API,
    ),
    define(
      'unwanted_add_ons',
      'Removes the add-ons that the inventory no longer has, if the user agrees.',
      {},
      (cluster) => inspectUnwantedAddOns(cluster, supplies),
      NEEDS_API,
    ),
    define(
      'health',
      'Waits until every node is Ready and reaches cluster DNS.',
      {},
      async (cluster, _, { checkMode, emit, signal }) => {
        const check = (): Promise<void> => awaitHealthyCluster({ ...cluster, nodes: chosen(cluster.nodes) });
        if (!checkMode) await leavingSilentCaches({ ...writable, emit, signal }, supplies, check);
        return NO_CHANGE;
      },
      NEEDS_API,
    ),
  ];
  return Object.fromEntries(modules.map((module) => [module.name, () => Promise.resolve(module)]));
}
