import { InputError } from '../core/errors.js';
import { converge, withChanges, type ChangingOutcome } from './changing.js';
import { withinLimit } from './limit.js';
import type { ClusterOptions } from './open-cluster.js';
import { preflight } from './preflight.js';
import { reachHosts } from './reach.js';

export interface ApplyOptions extends ClusterOptions {
  /** `['etcd']` stops at a healthy etcd. */
  readonly tags?: readonly string[] | undefined;
  /** A host pattern. The hosts outside it are only read. */
  readonly limit?: string | undefined;
}

export interface ApplyOutcome extends ChangingOutcome {
  /** The path of the admin's kubeconfig; null if the run did not get that far. */
  readonly kubeconfig: string | null;
}

export function stopsAtEtcd(tags: readonly string[] = []): boolean {
  const unknown = tags.find((tag) => tag !== 'etcd' && tag !== 'all');
  if (unknown === undefined) return tags.length > 0 && !tags.includes('all');
  throw new InputError(`there is no tag ${unknown}`, {
    fix: 'Use --tags etcd, or no tags: whatever is already right is only read.',
  });
}

/** Brings the hosts to the cluster that the inventory describes. */
export async function apply(options: ApplyOptions): Promise<ApplyOutcome> {
  let openedFirewalls = 0;
  const outcome = await withChanges(options, { kubeconfig: null as string | null }, async (open, details) => {
    const withKubernetes = !stopsAtEtcd(options.tags);
    const reached = await withinLimit(open, options.limit, () => reachHosts(open, 'apply'));
    const proven = await preflight(open, reached, { withKubernetes });
    openedFirewalls = proven.opened.length;
    details.kubeconfig = await converge(open, proven);
  });
  return { ...outcome, changed: outcome.changed + openedFirewalls };
}
