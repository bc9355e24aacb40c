// What apply must not take over. A diagnosis changes nothing, and so has no objection.
import { finding } from '../../../core/findings.js';
import type { ClusterHost } from '../../cluster.js';
import { architectureOf } from '../../supplies.js';
import { eachHost } from '../live.js';

/** Another tool has set up etcd or a kubelet here. */
export function isForeign({ survey: { installed } }: Pick<ClusterHost, 'survey'>): boolean {
  return !installed.byTsprov && (installed.etcd || installed.kubelet);
}

export const ownershipCheck = eachHost('ownership', ({ name, survey }, { purpose }) => {
  if (purpose === 'diagnosis' || !isForeign({ survey })) return [];
  return [
    finding({
      code: 'cluster-not-ours',
      hosts: [name],
      message: `${name} has ${survey.installed.kubelet ? 'a kubelet' : 'an etcd'} that another tool set up; apply would rewrite and restart it`,
      fix: 'Use fresh hosts, or reset these with the tool that built them.',
    }),
  ];
});

const minorOf = (version: string): string => version.split('.', 2).join('.');

export const versionCheck = eachHost('versions', (host, { supplies, withKubernetes, purpose }) => {
  const { installed, machine } = host.survey;
  if (purpose === 'diagnosis' || !architectureOf(machine)) return [];
  const pairs = [
    { artifact: 'etcd', variable: 'etcd_version', running: host.isEtcd && installed.etcd && installed.etcdVersion },
    {
      artifact: 'kubelet',
      variable: 'kube_version',
      running: withKubernetes && host.isNode && installed.kubelet && installed.kubeVersion,
    },
  ] as const;
  return pairs.flatMap(({ artifact, variable, running }) => {
    const wanted = running && supplies.artifact(artifact, host).version;
    if (!running || !wanted || minorOf(running) === minorOf(wanted)) return [];
    return finding({
      code: 'version-change-unsafe',
      hosts: [host.name],
      message: `${host.name} has ${artifact} ${running}, and tsprov cannot take it to ${wanted}`,
      fix: `Set ${variable} to a ${minorOf(running)} release.`,
      source: host.source(variable),
    });
  });
});
