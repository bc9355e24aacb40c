import { createHash } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { EXIT_ON_SIGNALS, script, sh } from '../../../transport/command.js';
import type { Change, Step } from '../../hosts/change.js';
import { hostNamed, type Cluster, type WritableCluster } from '../../hosts/cluster.js';
import { mustRun } from '../../hosts/write.js';
import { withApi, type KubeClient } from '../../kube-api/client.js';
import { CONFIG_MAPS, PROXY_DAEMON_SET } from '../../kube-api/paths.js';
import { controlPlaneEndpoint, usesLocalProxy } from '../../spec/addresses/endpoints.js';
import type { ConfigMap, Workload } from '../../spec/objects/types.js';
import { yamlObject, yamlText } from '../../spec/objects/yaml.js';
import { usesKubeProxy } from '../../spec/spec.js';
import { commonKubeletConfiguration } from '../kubelet/config.js';
import { CLUSTER_INFO_STEP, mendedClusterInfo, publishClusterInfo } from './cluster-info.js';
import { clusterConfiguration, initConfiguration, kubeProxyConfiguration, kubeadm } from './kubeadm-config.js';
import { failoverAliases, failoverPatch, PROXY_TRIAL, kubeProxyRestart } from './kube-proxy.js';

const DIGEST_ANNOTATION = 'tsprov/inputs';

/** Objects that kubeadm's phases make. Their ConfigMap carries a digest of what they were made from, and of itself. */
interface Part {
  readonly what: string;
  readonly phases: readonly (readonly string[])[];
  readonly configMap: string;
  readonly inputs: unknown;
  readonly daemonSet?: string;
}

export async function inspectKubeadmObjects(cluster: Cluster): Promise<Change> {
  const steps = await withApi<Step[]>(
    cluster,
    async (api) => {
      const [outdated, info] = await Promise.all([outdatedParts(cluster, api), mendedClusterInfo(cluster, api)]);
      const described = await Promise.all(outdated.map((part) => describe(api, part)));
      return [...described.flat(), ...(info ? [CLUSTER_INFO_STEP] : [])];
    },
    () => parts(cluster, cluster.settings.kube_proxy_mode ?? 'iptables').map(({ what }) => `set up ${what}`),
  );
  return {
    steps,
    apply: (writable) =>
      withApi(writable, async (api) => {
        const mode = await proxyMode(writable, api);
        for (const part of await outdatedParts(writable, api)) await install(writable, api, part, mode);
        await publishClusterInfo(writable, api);
      }),
  };
}

async function describe(api: KubeClient, { what, daemonSet }: Part): Promise<Step[]> {
  const hasPods = daemonSet !== undefined && (await api.get(daemonSet)) !== undefined;
  return [`set up ${what}`, ...(hasPods ? [kubeProxyRestart('its settings changed')] : [])];
}

async function proxyMode({ settings }: Cluster, api: KubeClient): Promise<string> {
  const running = (await api.get<ConfigMap>(`${CONFIG_MAPS}/kube-proxy`))?.data?.['config.conf'];
  return settings.kube_proxy_mode ?? (yamlObject<{ mode: string }>(running).mode || 'iptables');
}

function parts(cluster: Cluster, mode: string): Part[] {
  const { kube_version: version, kube_image_repo: repository } = cluster.settings;
  const all: Part[] = [
    {
      what: `kube-proxy in ${mode} mode`,
      phases: [['addon', 'kube-proxy']],
      configMap: `${CONFIG_MAPS}/kube-proxy`,
      inputs: [kubeProxyConfiguration(cluster, mode), controlPlaneEndpoint(cluster), version, repository],
      daemonSet: PROXY_DAEMON_SET,
    },
    {
      what: "kubeadm's configuration and roles in the cluster",
      phases: [
        ['upload-config', 'all'],
        ['bootstrap-token', '--skip-token-print'],
      ],
      configMap: `${CONFIG_MAPS}/kubeadm-config`,
      inputs: [clusterConfiguration(cluster, cluster.controlPlanes[0]!), commonKubeletConfiguration(cluster)],
    },
  ];
  return all.filter(({ daemonSet }) => daemonSet !== PROXY_DAEMON_SET || usesKubeProxy(cluster.settings));
}

function digestOf({ inputs }: Part, configMap: ConfigMap | undefined): string {
  return createHash('sha256')
    .update(JSON.stringify([inputs, configMap?.data]))
    .digest('hex');
}

async function outdatedParts(cluster: Cluster, api: KubeClient): Promise<Part[]> {
  const all = parts(cluster, await proxyMode(cluster, api));
  const current = await Promise.all(
    all.map(async (part) => {
      const configMap = await api.get<ConfigMap>(part.configMap);
      if (configMap?.metadata.annotations?.[DIGEST_ANNOTATION] !== digestOf(part, configMap)) return false;
      if (!part.daemonSet) return true;
      const pod = (await api.get<Workload>(part.daemonSet))?.spec.template.spec;
      // Pods without the other servers' addresses get them when they are next replaced, which is not worth a restart.
      return (
        pod !== undefined &&
        (!pod.hostAliases || !usesLocalProxy(cluster) || isDeepStrictEqual(pod.hostAliases, failoverAliases(cluster)))
      );
    }),
  );
  return all.filter((_, index) => !current[index]);
}

async function install(cluster: WritableCluster, api: KubeClient, part: Part, mode: string): Promise<void> {
  const host = hostNamed(cluster, api.hostName);
  const hadPods = part.daemonSet !== undefined && (await api.get(part.daemonSet)) !== undefined;
  const configuration = yamlText(
    initConfiguration(cluster, host),
    clusterConfiguration(cluster, host),
    commonKubeletConfiguration(cluster),
    kubeProxyConfiguration(cluster, mode),
  );
  const phases = script([
    sh`set -e; config=$(mktemp); trap 'rm -f "$config"' EXIT; ${EXIT_ON_SIGNALS}; cat > "$config"`,
    ...part.phases.map((words) => sh`${kubeadm(host)} init phase ${words} --config "$config"`),
  ]);
  await mustRun(host, `set up ${part.what}`, phases, { stdin: configuration, signal: cluster.signal });
  const annotated = {
    metadata: { annotations: { [DIGEST_ANNOTATION]: digestOf(part, await api.get(part.configMap)) } },
  };
  // Pods that run have read the old settings; a changed template replaces them one at a time.
  const template = { ...(hadPods && annotated), spec: failoverPatch(cluster) };
  if (part.daemonSet && (hadPods || template.spec))
    await api.send(
      'PATCH',
      part.daemonSet,
      { spec: { ...(hadPods && PROXY_TRIAL), template } },
      'application/strategic-merge-patch+json',
    );
  await api.patch(part.configMap, annotated);
}
