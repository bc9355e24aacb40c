import type { Finding } from '../../core/findings.js';
import type { Cluster, ClusterHost } from '../hosts/cluster.js';
import type { HostSpec } from '../spec/spec.js';
import type { Supplies } from '../supply/supplies.js';
import type { Check } from './check.js';

export interface LiveSubject {
  /** The hosts that could be surveyed. Any of its lists may be short or empty. */
  readonly cluster: Cluster;
  /** The inventory's other hosts. Why each is absent has been reported already. */
  readonly absent: readonly HostSpec[];
  readonly supplies: Supplies;
  /** False when the run stops at etcd. */
  readonly withKubernetes: boolean;
  /** Preflight must not stop at what `apply` is about to mend; a diagnosis reports that too. */
  readonly purpose: 'preflight' | 'diagnosis';
  /** The run may adopt hosts that kubespray set up. */
  readonly takesOver?: boolean | undefined;
  /** Called once the network's probes are on their way. */
  readonly onDialling?: () => void;
}

export type LiveCheck = Check<LiveSubject>;

export function eachHost(
  name: string,
  check: (host: ClusterHost, subject: LiveSubject) => readonly Finding[] | Promise<readonly Finding[]>,
): LiveCheck {
  return {
    name,
    run: async (subject) => (await Promise.all(subject.cluster.hosts.map(async (host) => check(host, subject)))).flat(),
  };
}
