import { readFile } from 'node:fs/promises';
import { FindingsError } from '../../../core/errors.js';
import { finding } from '../../../core/findings.js';
import { EXIT_ON_SIGNALS, script, sh } from '../../../transport/command.js';
import { nonEmptyLines } from '../../../transport/probe.js';
import { mergeDicts } from '../../../values/merge.js';
import { toDict, toJson } from '../../../values/plain.js';
import { NO_CHANGE, type Change } from '../../hosts/change.js';
import type { Cluster } from '../../hosts/cluster.js';
import { inspectObjects } from '../../kube-api/apply-objects.js';
import { withApi } from '../../kube-api/client.js';
import { imagesOf, withBundledImages } from '../../kube-api/pod-images.js';
import { controlPlaneEndpoint, podRanges } from '../../spec/addresses/endpoints.js';
import type { PlannedCluster } from '../../spec/addresses/plan.js';
import { withPassedFields } from '../../spec/declare.js';
import { ciliumValues } from '../../spec/features/cilium.js';
import type { JsonObject } from '../../spec/kinds.js';
import { useRegistries } from '../../spec/objects/edit.js';
import type { KubeObject } from '../../spec/objects/types.js';
import { yamlDocuments } from '../../spec/objects/yaml.js';
import type { ClusterSpec } from '../../spec/spec.js';
import type { SuppliedHost, Supplies } from '../../supply/supplies.js';
import { withInstalledCertificates } from './chart-certificates.js';

export function chartValues(cluster: PlannedCluster): JsonObject {
  const { settings, families } = cluster;
  const rangesOf = (family: number): string[] =>
    podRanges(cluster)
      .filter(({ version }) => version === family)
      .map(String);
  const api = controlPlaneEndpoint(cluster);
  const hubble: JsonObject = settings.cilium_enable_hubble
    ? {
        enabled: true,
        relay: { enabled: true },
        ui: { enabled: true },
        peerService: { clusterDomain: settings.dns_domain },
      }
    : { enabled: false };
  const base = {
    ipv4: { enabled: families.includes(4) },
    ipv6: { enabled: families.includes(6) },
    ipam: {
      operator: {
        clusterPoolIPv4PodCIDRList: rangesOf(4),
        clusterPoolIPv4MaskSize: settings.kube_network_node_prefix,
        clusterPoolIPv6PodCIDRList: rangesOf(6),
        clusterPoolIPv6MaskSize: settings.kube_network_node_prefix_ipv6,
      },
    },
    ...(settings.cilium_tunnel_mode === 'disabled'
      ? { routingMode: 'native' }
      : { tunnelProtocol: settings.cilium_tunnel_mode }),
    // Without kube-proxy nothing routes the API's service address until Cilium runs.
    k8sServiceHost: api.address,
    k8sServicePort: api.port,
    operator: { replicas: Math.min(2, cluster.nodes.length) },
    hubble,
    ...(settings.cilium_enable_portmap && { cni: { chainingMode: 'portmap' } }),
  };
  const stated = toDict(withPassedFields(base, ciliumValues, settings));
  return toJson(mergeDicts(stated, toDict(settings.cilium_extra_values ?? {}), { recursive: true })) as JsonObject;
}

/** Cilium is published only as a chart. Helm renders it on a control-plane host, and leaves nothing there. */
export async function ciliumObjects(cluster: Cluster, chartFile: string): Promise<KubeObject[]> {
  const { name, remote, settings } = cluster.controlPlanes[0]!;
  const render = script([
    sh`set -e; folder=$(mktemp -d); trap 'rm -rf "$folder"' EXIT; ${EXIT_ON_SIGNALS}; cd "$folder"`,
    sh`printf %s ${await readFile(chartFile, 'base64')} | base64 -d > cilium.tgz`,
    sh`printf %s ${JSON.stringify(chartValues(cluster))} > values.json`,
    sh`${settings.bin_dir}/helm template cilium ./cilium.tgz --namespace kube-system --values values.json --kube-version ${cluster.settings.kube_version}`,
  ]);
  const { exitCode, stdout, stderr } = await remote.read(sh`sh -s`, { stdin: render.text, signal: cluster.signal });
  if (exitCode !== 0) {
    const message = `Helm on ${name} could not render Cilium's chart`;
    const fix = 'Mend the cilium_ variable that the cause points to, and run the same command again.';
    throw new FindingsError([
      finding({ code: 'command-failed', message, evidence: nonEmptyLines(stderr).slice(-12), fix }),
    ]);
  }
  const objects = yamlDocuments(stdout, chartFile) as unknown as KubeObject[];
  useRegistries(objects, cluster.settings);
  return withBundledImages(cluster.settings, objects);
}

export async function ciliumChart(cluster: ClusterSpec<SuppliedHost>, supplies: Supplies): Promise<string> {
  return supplies.store.fetch(supplies.artifact('cilium', cluster.controlPlanes[0]!));
}

export async function inspectCilium(cluster: Cluster, supplies: Supplies): Promise<Change> {
  const host = cluster.controlPlanes[0]!;
  // A plan is made before Helm is installed.
  if (cluster.forecast && (await supplies.missingPrograms('helm', host)).length > 0)
    return { ...NO_CHANGE, steps: ['install cilium'] };
  const chart = await ciliumChart(cluster, supplies);
  const objects = await ciliumObjects(cluster, chart);
  // Only now is it known whether cilium_extra_values brings in more images than preflight looked for.
  const lacking = (await supplies.bundle?.lackingImages(imagesOf(objects), cluster.nodes)) ?? [];
  if (lacking.length > 0) throw new FindingsError(lacking);
  const lasting = await withApi(
    cluster,
    (api) => withInstalledCertificates(api, objects, () => ciliumObjects(cluster, chart)),
    () => objects,
  );
  return inspectObjects(cluster, 'cilium', lasting, /cilium|hubble/);
}
