// What apply must not take over. A diagnosis changes nothing, and so has no objection.
import { finding } from '../../../core/findings.js';
import type { ClusterHost } from '../../cluster.js';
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
