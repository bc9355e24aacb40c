import { FindingsError, findingsOf } from '../../../core/errors.js';
import type { Finding } from '../../../core/findings.js';
import { timeoutSignal } from '../../../core/wait-clock.js';
import { listNodes } from '../../components/kubelet/nodes.js';
import { readWorkloadVersions } from '../../components/versions/workloads.js';
import type { Cluster, ClusterHost } from '../../hosts/cluster.js';
import { KubeClient } from '../../kube-api/client.js';
import { listSystemPods } from '../../kube-api/system-pods.js';
import type { HostSpec } from '../../spec/spec.js';
import type { Versions } from '../../spec/versions/table.js';
import { PROBE_TIMEOUT_MS, type Installations } from '../installed.js';
import { unlistedNodes } from '../unlisted.js';
import { examineControlPlane, stalledApiServer } from './control-plane.js';
import { examineNode, hasKubernetes } from './node-services.js';
import { dnsFindings, nodeFindings, podFindings, type Nodes } from './workloads.js';

export interface KubernetesReading {
  /** Undefined if no API server could be asked. */
  readonly nodes: Nodes | undefined;
  readonly versions?: Versions | undefined;
  readonly findings: readonly Finding[];
}

export async function examineKubernetes(
  cluster: Cluster,
  absent: readonly HostSpec[],
  installations: Installations,
): Promise<KubernetesReading> {
  if (!hasKubernetes(cluster)) return { nodes: undefined, findings: [] };
  const planes = cluster.controlPlanes.flatMap((host) => {
    const flags = installations.get(host.name)?.apiServer;
    return flags ? [examineControlPlane(cluster, host, flags)] : [];
  });
  // The first API server that is ready is asked, without waiting for those that are not.
  const serving = Promise.any(
    planes.map(async (plane) => ((await plane).serves ? plane : Promise.reject(new Error()))),
  );
  const [readings, ofNodes, ofApi] = await Promise.all([
    Promise.all(planes),
    Promise.all(cluster.nodes.map((host) => examineNode(host, installations, planes.length > 0).catch(findingsOf))),
    serving.then(
      ({ host }) => askApi(cluster, host, absent),
      (): KubernetesReading => ({ nodes: undefined, findings: [] }),
    ),
  ]);
  return {
    ...ofApi,
    findings: [...ofNodes.flat(), ...readings.flatMap(({ findings }) => findings), ...ofApi.findings],
  };
}

async function askApi(cluster: Cluster, host: ClusterHost, absent: readonly HostSpec[]): Promise<KubernetesReading> {
  const deadline = timeoutSignal(PROBE_TIMEOUT_MS + 10 * cluster.nodes.length);
  const api = KubeClient.on({ ...cluster, signal: AbortSignal.any([cluster.signal, deadline]) }, host);
  try {
    const [nodes, pods, versions] = await Promise.all([listNodes(api), listSystemPods(api), readWorkloadVersions(api)]);
    const expected = [
      ...cluster.nodes.filter(({ survey }) => survey.installed.kubelet),
      ...absent.filter(({ nodeName }) => nodes.has(nodeName)),
    ];
    const unlisted = unlistedNodes([...cluster.hosts, ...absent], nodes.keys());
    const [ofPods, ofDns] = await Promise.all([
      podFindings(cluster, api, pods),
      dnsFindings(cluster, api, nodes, pods),
    ]);
    return { nodes, versions, findings: [...nodeFindings(cluster, expected, nodes), ...unlisted, ...ofPods, ...ofDns] };
  } catch (error) {
    if (!deadline.aborted || error instanceof FindingsError) return { nodes: undefined, findings: findingsOf(error) };
    const message = `the API server on ${host.name} says that it is ready, but does not list the nodes in time`;
    return { nodes: undefined, findings: [stalledApiServer(host.name, message)] };
  } finally {
    api.close();
  }
}
