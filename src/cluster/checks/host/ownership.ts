// What apply must not take over. A diagnosis changes nothing, and so has no objection.
import { finding } from '../../../core/findings.js';
import type { Survey } from '../../hosts/survey.js';
import { eachHost } from '../live.js';

export type Ownership = Pick<Survey['installed'], 'byTsprov' | 'etcd' | 'kubelet'>;

/** Another tool has set up etcd or a kubelet here. */
export function isForeign({ survey: { installed } }: { readonly survey: { readonly installed: Ownership } }): boolean {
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
