// Which name server a kubelet gives new pods. A node moves to another only once that answers there.
import { isDeepStrictEqual } from 'node:util';
import { FindingsError } from '../../core/errors.js';
import { readAnswer } from '../../transport/probe.js';
import { textOf } from '../../transport/question.js';
import { dnsProblem } from '../components/dns/probe.js';
import { awaitsAdoptedCache } from '../components/kubelet/adopted.js';
import { kubeletConfiguration } from '../components/kubelet/config.js';
import { NO_CHANGE, type Change } from '../hosts/change.js';
import { hostNamed, type Cluster, type ClusterHost, type WritableCluster } from '../hosts/cluster.js';
import { allFinished } from '../hosts/wait.js';
import { writeFiles } from '../hosts/write.js';
import { apiServiceAddress, clusterDnsAddress, podResolvers } from '../spec/addresses/endpoints.js';
import { KUBELET_CONFIG_FILE, KUBELET_UNIT } from '../spec/layout.js';
import { yamlObject, yamlText } from '../spec/objects/yaml.js';
import { chosen, listNames, namesOf, usesDnsCache } from '../spec/spec.js';
import type { Supplies } from '../supply/supplies.js';
import { restartStep } from './describe.js';
import { inspectRollout } from './inspect.js';
import { kubeletForm } from '../components/kubelet/form.js';

/** No pod of a user can start on it before this run has checked DNS. */
function isNewCluster({ hosts, savedVersions }: Cluster): boolean {
  return !savedVersions && hosts.every(({ survey: { installed } }) => !installed.etcd && !installed.kubelet);
}

/** Gives what a node's kubelet names until the run has seen cluster DNS answer. */
export function startingResolvers(cluster: Cluster): (host: ClusterHost) => readonly string[] {
  const { settings } = cluster;
  const wanted = podResolvers(cluster);
  if (settings.dns_mode !== 'coredns' || isNewCluster(cluster)) return () => wanted;
  return (host) => {
    if (kubeletForm(host).keepsFiles && !awaitsAdoptedCache(cluster, host)) return wanted;
    const present = host.survey.podResolvers;
    // The cache forwards to the service, so that answers wherever the cache does.
    const leavesCache = !usesDnsCache(settings) && present?.includes(settings.nodelocaldns_ip);
    return !present || leavesCache ? [clusterDnsAddress(cluster)] : present;
  };
}

/** The chosen nodes that start with the wanted resolver, or with another. */
function nodesStarting(cluster: Cluster, asWanted: boolean): ClusterHost[] {
  const [startOf, wanted] = [startingResolvers(cluster), podResolvers(cluster)];
  return chosen(cluster.nodes).filter(
    (host) =>
      !('clusterDNS' in host.settings.kubelet_config_extra_args) &&
      isDeepStrictEqual(startOf(host), wanted) === asWanted,
  );
}

async function answers(cluster: Cluster, { remote }: ClusterHost, server: string): Promise<boolean> {
  const name = `kubernetes.default.svc.${cluster.settings.dns_domain}`;
  const ask = async (): Promise<boolean> => !(await dnsProblem(remote, server, name, apiServiceAddress(cluster)));
  // One lost query is no fault.
  return (await ask()) || ask();
}

async function those(hosts: ClusterHost[], test: (host: ClusterHost) => Promise<boolean>): Promise<ClusterHost[]> {
  const passed = await Promise.all(hosts.map(test));
  return hosts.filter((_, index) => passed[index]);
}

const reasonFor = (resolver: string): string => `new pods are to ask ${resolver}`;

async function pointKubelets(
  cluster: WritableCluster,
  supplies: Supplies,
  names: readonly string[],
  resolver: string,
): Promise<void> {
  await allFinished(
    names.map(async (name) => {
      const host = hostNamed(cluster, name);
      const fields = kubeletForm(host).keepsFiles
        ? yamlObject<object>(await readAnswer(host.remote, textOf(KUBELET_CONFIG_FILE)))
        : kubeletConfiguration(cluster, host);
      const content = yamlText({ ...fields, clusterDNS: [resolver] });
      await writeFiles(host, [{ path: KUBELET_CONFIG_FILE, content, mode: '0600' }]);
    }),
  );
  await (await inspectRollout(cluster, supplies, { parts: ['kubelet'], reason: reasonFor(resolver) })).apply(cluster);
}

/** For after the health check: moves the nodes on which the wanted resolver answers. */
export async function inspectPodResolvers(cluster: Cluster, supplies: Supplies): Promise<Change> {
  const due = nodesStarting(cluster, false);
  if (due.length === 0) return NO_CHANGE;
  const resolver = podResolvers(cluster)[0]!;
  const isInstalledByNow = !cluster.controlPlanes.some(({ isHeld }) => isHeld);
  const willAnswer = ({ survey }: ClusterHost): boolean =>
    Boolean(cluster.forecast) && (isInstalledByNow || !survey.installed.kubelet);
  const ready = namesOf(await those(due, async (host) => willAnswer(host) || answers(cluster, host, resolver)));
  const waiting = namesOf(due).filter((name) => !ready.includes(name));
  if (waiting.length > 0) {
    const message = `${resolver} does not answer on ${listNames(waiting)} yet, so new pods there keep their name server until a later apply.`;
    cluster.emit({ type: 'notice', message });
  }
  for (const name of ready) cluster.forecast?.noteRestart(name, ['kubelet']);
  return {
    steps: ready.map((name) => restartStep('node', { what: KUBELET_UNIT, reason: reasonFor(resolver) }, name, 0)),
    apply: (target) => pointKubelets(target, supplies, ready, resolver).then(() => ({ steps: [] })),
  };
}

/** Runs the health check. If that fails, the nodes whose cache is silent give new pods the DNS service instead. */
export async function leavingSilentCaches(
  cluster: WritableCluster,
  supplies: Supplies,
  check: () => Promise<void>,
): Promise<void> {
  try {
    await check();
  } catch (error) {
    if (!(error instanceof FindingsError) || !usesDnsCache(cluster.settings)) throw error;
    const [service, isNew] = [clusterDnsAddress(cluster), isNewCluster(cluster)];
    // Where the service is silent too, the cache is not at fault. A new cluster's may just not have started.
    const isAtFault = async (host: ClusterHost): Promise<boolean> =>
      !kubeletForm(host).keepsFiles &&
      !(await answers(cluster, host, cluster.settings.nodelocaldns_ip)) &&
      (isNew || answers(cluster, host, service));
    const silent = namesOf(await those(nodesStarting(cluster, true), isAtFault));
    if (silent.length === 0) throw error;
    await pointKubelets(cluster, supplies, silent, service).catch((second: unknown) => {
      throw second instanceof FindingsError ? new FindingsError([...error.findings, ...second.findings]) : second;
    });
    const message = `point new pods on ${listNames(silent)} at ${service}, as the DNS cache does not answer there`;
    cluster.emit({ type: 'changed', message });
    throw error;
  }
}
