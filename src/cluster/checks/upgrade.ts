// What would stop an upgrade halfway, asked before it begins.
import { finding, type Finding } from '../../core/findings.js';
import type { Cluster } from '../cluster.js';
import { withApi } from '../kubernetes/client.js';
import { hopelessBudgets } from '../kubernetes/drain.js';
import { chosen, namesOf } from '../spec/spec.js';
import { architectureOf, type Supplies } from '../supplies.js';
import { etcdVersionProblem, kubernetesVersionProblem, type VersionProblem } from '../version-rules.js';
import type { LiveCheck } from './live.js';

function unsafe(problem: VersionProblem | undefined, variable: string, place: Partial<Finding>): Finding[] {
  if (!problem) return [];
  const fix = `Set ${variable} to ${problem.instead}.`;
  return [finding({ code: 'version-change-unsafe', message: problem.message, fix, ...place })];
}

function etcdFindings({ etcdHosts }: Cluster, supplies: Supplies): Finding[] {
  const members = etcdHosts.filter(({ survey }) => survey.installed.etcd);
  const running = members.flatMap(({ survey }) => survey.installed.etcdVersion ?? []);
  return chosen(etcdHosts)
    .filter(({ survey }) => architectureOf(survey.machine))
    .flatMap((host) => {
      const problem = etcdVersionProblem(running, supplies.artifact('etcd', host).version);
      return unsafe(problem, 'etcd_version', { hosts: namesOf(members), source: host.source('etcd_version') });
    });
}

function kubernetesFindings(cluster: Cluster): Finding[] {
  const { controlPlanes, nodes, settings } = cluster;
  const serversOf = (hosts: typeof nodes): string[] =>
    hosts.flatMap(({ survey }) => survey.installed.apiServerVersion ?? []);
  const found = {
    apiServers: serversOf(controlPlanes),
    kubelets: nodes.flatMap(({ survey: { installed } }) => (installed.kubelet && installed.kubeVersion) || []),
    heldApiServers: serversOf(controlPlanes.filter(({ isHeld }) => isHeld)),
    changesKubelets: chosen(nodes).length > 0,
  };
  const place = { hosts: namesOf(controlPlanes), source: cluster.source('kube_version') };
  return unsafe(kubernetesVersionProblem(found, settings.kube_version), 'kube_version', place);
}

export const versionCheck: LiveCheck = {
  name: 'versions',
  run: ({ cluster, supplies, withKubernetes }) => [
    ...etcdFindings(cluster, supplies),
    ...(withKubernetes ? kubernetesFindings(cluster) : []),
  ],
};

export const drainCheck: LiveCheck = {
  name: 'disruption-budgets',
  run({ cluster, supplies, withKubernetes }) {
    const due = chosen(withKubernetes ? cluster.nodes : []).filter(
      (host) => architectureOf(host.survey.machine) && supplies.isOtherVersion('kubelet', host),
    );
    const names = due.map(({ nodeName }) => nodeName);
    return due.length === 0
      ? []
      : withApi(
          cluster,
          (api) => hopelessBudgets(api, names),
          () => [],
        );
  },
};
