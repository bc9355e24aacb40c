// What the API says of the nodes and of the pods that they need, and whether cluster DNS answers.
import { messageOf } from '../../../core/errors.js';
import { finding, type Finding, type Severity } from '../../../core/findings.js';
import { DNS_LABELS } from '../../components/dns/coredns.js';
import { dnsPods, probeDns } from '../../components/dns/health.js';
import type { Cluster } from '../../hosts/cluster.js';
import type { KubeClient } from '../../kube-api/client.js';
import { failedSandboxes, sandboxFailure, warningsOf } from '../../kube-api/pod-watch.js';
import { containersOf, crashError, describePod, appOf } from '../../kube-api/system-pods.js';
import { isReady, readyCondition, type NodeObject, type PodObject } from '../../spec/objects/types.js';
import { listNames, withHosts, type HostSpec } from '../../spec/spec.js';
import { subjectNamed } from '../../spec/subjects.js';

const COREDNS_PATH = '/apis/apps/v1/namespaces/kube-system/deployments/coredns';

export type Nodes = ReadonlyMap<string, NodeObject>;

/** With `cni` or `none`, the user installs the pod network after `apply`. */
function awaitsUsersNetwork({ settings }: Pick<Cluster, 'settings'>, node: NodeObject): boolean {
  const isUsers = settings.kube_network_plugin === 'cni' || settings.kube_network_plugin === 'none';
  return isUsers && /NetworkReady=false/.test(readyCondition(node)?.message ?? '');
}

export function nodeFindings(cluster: Pick<Cluster, 'settings'>, hosts: readonly HostSpec[], nodes: Nodes): Finding[] {
  return hosts.flatMap(({ name, nodeName }) => {
    const node = nodes.get(nodeName);
    if (node && isReady(node)) return [];
    const state = node ? `is not Ready: ${readyCondition(node)?.message ?? 'it has no status'}` : 'is not registered';
    return finding({
      code: 'node-not-ready',
      severity: node && awaitsUsersNetwork(cluster, node) ? 'warning' : 'error',
      hosts: [name],
      message: `the node ${nodeName} ${state}`,
      fix: `Mend the cause and run apply. The kubelet's log: journalctl -u kubelet on ${name}.`,
    });
  });
}

export async function podFindings(cluster: Cluster, api: KubeClient, pods: readonly PodObject[]): Promise<Finding[]> {
  const failures = pods
    .filter((pod) => !isReady(pod))
    .map(async (pod): Promise<readonly Finding[]> => {
      const hosts = cluster.nodes.filter(({ nodeName }) => nodeName === pod.spec.nodeName).map(({ name }) => name);
      const waitingFor = (reason: RegExp): ReturnType<typeof containersOf>[number] | undefined =>
        containersOf(pod).find(({ state }) => reason.test(state.waiting?.reason ?? ''));
      if (hosts.length === 0) return [];
      const crashing = waitingFor(/CrashLoop/);
      // A pod's log comes from its kubelet, which may not answer.
      const withoutCause =
        (severity: Severity) =>
        (error: unknown): Finding[] => {
          const fix = `Read why with: kubectl -n ${pod.metadata.namespace} describe pod ${pod.metadata.name}`;
          const evidence = [`its cause could not be read: ${messageOf(error)}`];
          const subject = subjectNamed(appOf(pod));
          return [
            finding({ code: 'component-down', subject, severity, hosts, message: describePod(pod), evidence, fix }),
          ];
        };
      if (crashing)
        return crashError(api, pod, crashing, hosts).then(({ findings }) => findings, withoutCause('error'));
      if (waitingFor(/ContainerCreating/)) {
        return warningsOf(api, pod).then((warnings) => {
          const { message } = failedSandboxes(warnings);
          return message ? [sandboxFailure(pod, hosts, message)] : [];
        }, withoutCause('warning'));
      }
      const fix = 'Give the nodes a route to the registry, name a mirror, or list the image in tsprov_image_archives.';
      return waitingFor(/Image/)
        ? [
            finding({
              code: 'image-unavailable',
              subject: subjectNamed(appOf(pod)),
              hosts,
              message: describePod(pod),
              fix,
            }),
          ]
        : [];
    });
  return (await Promise.all(failures)).flat();
}

export async function dnsFindings(
  cluster: Cluster,
  api: KubeClient,
  nodes: Nodes,
  pods: readonly PodObject[],
): Promise<Finding[]> {
  const isDns = ({ metadata }: PodObject): boolean => metadata.labels?.['k8s-app'] === DNS_LABELS['k8s-app'];
  const ready = dnsPods(pods);
  if (cluster.settings.dns_mode !== 'coredns') return [];
  if ([...nodes.values()].some((node) => awaitsUsersNetwork(cluster, node))) return [];
  if (!pods.some(isDns) && !(await api.get(COREDNS_PATH))) {
    // Another installer's cluster may do without CoreDNS.
    if (!cluster.nodes.some(({ survey }) => survey.installed.byTsprov)) return [];
    const message = 'the installation stopped before it had set up cluster DNS';
    return [
      finding({ code: 'partial-bootstrap', subject: 'dns', message, fix: 'Run apply, which goes on from here.' }),
    ];
  }
  if (ready.length === 0) {
    const evidence = pods.filter(isDns).map(describePod);
    const message = evidence.length > 0 ? 'no pod of cluster DNS is ready' : 'cluster DNS has no pods';
    return [finding({ code: 'cluster-dns-failing', message, evidence, fix: 'Mend the cause and run apply.' })];
  }
  const askers = cluster.nodes.filter(({ nodeName }) => isReady(nodes.get(nodeName) ?? { status: {} }));
  const probe = (): ReturnType<typeof probeDns> => probeDns({ ...cluster, ...withHosts(cluster, askers) }, ready);
  // One lost query is no fault.
  const pending = (await probe()) && (await probe());
  if (!pending) return [];
  // When no node gets an answer, or a DNS pod's host is away, the fault is not with those that ask.
  const isEveryPodSeen = ready.every(({ spec }) => askers.some(({ nodeName }) => nodeName === spec.nodeName));
  return [
    finding({
      code: 'cluster-dns-failing',
      hosts: isEveryPodSeen && pending.hosts.length < askers.length ? pending.hosts : [],
      message: `${listNames(pending.hosts)} cannot resolve names through cluster DNS`,
      evidence: pending.evidence.slice(0, 12),
      fix: pending.fix,
    }),
  ];
}
