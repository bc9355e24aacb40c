import { InputError } from '../core/errors.js';
import { saveAdminKubeconfig } from './admin-kubeconfig.js';
import { runClusterPlaybook, TaskLog } from './cluster-playbook.js';
import { explainingFailure } from './examine.js';
import { withCluster, type Outcome } from './open-cluster.js';
import type { RunOptions } from './open-run.js';
import { preflight } from './preflight.js';

export interface ApplyOptions extends RunOptions {
  /** `['etcd']` stops at a healthy etcd. */
  readonly tags?: readonly string[] | undefined;
}

export interface ApplyOutcome extends Outcome {
  /** How many tasks changed something, summed over the hosts. */
  readonly changed: number;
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
  const log = new TaskLog();
  let openedFirewalls = 0;
  const emit: RunOptions['emit'] = (event) => {
    log.record(event);
    options.emit?.(event);
  };
  const outcome = await withCluster(
    { ...options, emit },
    { kubeconfig: null as string | null },
    async (open, details) => {
      const withKubernetes = !stopsAtEtcd(options.tags);
      const proven = await preflight(open, withKubernetes);
      openedFirewalls = proven.opened.length;
      await explainingFailure(open, !withKubernetes, () =>
        runClusterPlaybook(open, proven, log, withKubernetes ? {} : { tags: ['etcd'] }),
      );
      if (withKubernetes) details.kubeconfig = await saveAdminKubeconfig(open, proven.cluster);
    },
  );
  return { ...outcome, changed: log.changes.length + openedFirewalls };
}
