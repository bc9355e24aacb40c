// What would stop an upgrade halfway, asked before it begins.
import { finding, type Finding, type PlainCode } from '../../core/findings.js';
import { installedNetwork } from '../components/network/pod-network.js';
import type { Cluster } from '../hosts/cluster.js';
import { NOT_FOUND, unlessStatus, withApi } from '../kube-api/client.js';
import type { KubeObject } from '../spec/objects/types.js';
import { chosen, listNames, namesOf } from '../spec/spec.js';
import { isOlder } from '../spec/versions/compare.js';
import {
  ciliumVersionProblem,
  etcdVersionProblem,
  kubernetesVersionProblem,
  snapshotVersionProblem,
  type VersionProblem,
} from '../spec/versions/rules.js';
import { CALICO_DROPS_ADMIN_POLICIES } from '../spec/versions/table.js';
import { architectureOf, type Supplies } from '../supply/supplies.js';
import type { LiveCheck } from './live.js';
import { hopelessBudgetsOn } from '../kube-api/drain.js';
import { unanswerableQuestions } from '../rollout/pauses.js';

function unsafe(problem: VersionProblem | undefined, variable: string, place: Partial<Finding<PlainCode>>): Finding[] {
  if (!problem) return [];
  const fix = `Set ${variable} to ${problem.instead}.`;
  return [finding({ code: 'version-change-unsafe', message: problem.message, fix, ...place })];
}

function etcdFindings({ etcdHosts }: Cluster, supplies: Supplies): Finding[] {
  const members = etcdHosts.filter(({ survey }) => survey.installed.etcd);
  const running = members.flatMap(({ survey }) => survey.versions.etcd_version ?? []);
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
    kubelets: nodes.flatMap(({ survey }) => (survey.installed.kubelet && survey.versions.kube_version) || []),
    heldApiServers: serversOf(controlPlanes.filter(({ isHeld }) => isHeld)),
    changesKubelets: chosen(nodes).length > 0,
  };
  const place = { hosts: namesOf(controlPlanes), source: cluster.source('kube_version') };
  return unsafe(kubernetesVersionProblem(found, settings.kube_version), 'kube_version', place);
}

function ciliumFindings(cluster: Cluster): Finding[] {
  if (installedNetwork(cluster) !== 'cilium') return [];
  const problem = ciliumVersionProblem(cluster.workloadVersions?.cilium_version, cluster.settings.cilium_version);
  return unsafe(problem, 'cilium_version', { source: cluster.source('cilium_version') });
}

const ADMIN_POLICIES = ['adminnetworkpolicies', 'baselineadminnetworkpolicies'];

/** The new Calico would let through what these forbid. */
async function droppedPolicyFindings(cluster: Cluster): Promise<Finding[]> {
  const [running, wanted] = [cluster.workloadVersions?.calico_version, cluster.settings.calico_version];
  const crosses =
    running && isOlder(running, CALICO_DROPS_ADMIN_POLICIES) && !isOlder(wanted, CALICO_DROPS_ADMIN_POLICIES);
  if (!crosses || installedNetwork(cluster) !== 'calico') return [];
  const lists = await withApi(cluster, (api) =>
    Promise.all(
      ADMIN_POLICIES.map((plural) =>
        api.list<KubeObject>(`/apis/policy.networking.k8s.io/v1alpha1/${plural}`).catch(unlessStatus(NOT_FOUND)),
      ),
    ),
  );
  const names = lists.flatMap((list) => list ?? []).map(({ metadata }) => metadata.name);
  if (names.length === 0) return [];
  return [
    finding({
      code: 'version-change-unsafe',
      message: `Calico ${wanted} would no longer enforce the admin network policies ${listNames(names)}`,
      fix: "Write them as Calico's GlobalNetworkPolicy, delete them, and run apply again.",
      source: cluster.source('calico_version'),
    }),
  ];
}

export const versionCheck: LiveCheck = {
  name: 'versions',
  run: async ({ cluster, supplies, withKubernetes }) => [
    ...etcdFindings(cluster, supplies),
    ...(withKubernetes
      ? [...kubernetesFindings(cluster), ...ciliumFindings(cluster), ...(await droppedPolicyFindings(cluster))]
      : []),
  ],
};

export const snapshotVersionCheck: LiveCheck = {
  name: 'snapshot-versions',
  run({ cluster }) {
    const [{ savedVersions: saved = {} }, [member]] = [cluster, cluster.etcdHosts];
    const problems = {
      kube_version: snapshotVersionProblem('Kubernetes', saved.kube_version, cluster.settings.kube_version),
      etcd_version: member && snapshotVersionProblem('etcd', saved.etcd_version, member.settings.etcd_version),
    };
    return Object.entries(problems).flatMap(([variable, message]) => {
      if (message === undefined) return [];
      const fix = `Take ${variable} out of the inventory and restore on bare hosts, which get the snapshot's versions. reset makes these bare, and deletes their data.`;
      return finding({ code: 'version-change-unsafe', message, fix, source: cluster.source(variable) });
    });
  },
};

export const drainCheck: LiveCheck = {
  name: 'disruption-budgets',
  async run({ cluster, supplies, withKubernetes }) {
    const due = chosen(withKubernetes ? cluster.nodes : []).filter(
      (host) => architectureOf(host.survey.machine) && supplies.isOtherVersion('kubelet', host),
    );
    if (due.length === 0) return [];
    return [
      ...(cluster.forecast ? [] : unanswerableQuestions(cluster, due)),
      ...(await hopelessBudgetsOn(cluster, due)),
    ];
  },
};
