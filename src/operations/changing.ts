// What the commands that change hosts share.
import type { Aftermath } from '../core/public-results.js';
import { clearRestoreMarks } from '../cluster/components/etcd/restore-mark.js';
import type { Cluster } from '../cluster/hosts/cluster.js';
import type { RunEvent } from '../engine/events.js';
import { saveAdminKubeconfig } from './admin-kubeconfig.js';
import { aftermathOf } from './aftermath.js';
import { runClusterPlaybook, TaskLog } from './cluster-playbook.js';
import { explainingFailure } from './diagnose.js';
import { saveKubectl } from './local-kubectl.js';
import { withCluster, type OpenCluster, type Outcome } from './open-cluster.js';
import type { RunOptions } from './open-run.js';
import type { ProvenCluster } from './preflight.js';

export interface ChangingOutcome extends Outcome {
  /** How many steps changed something, summed over the hosts. */
  readonly changed: number;
  /** Null unless the run has stopped after it began to change the hosts. */
  readonly aftermath: Aftermath | null;
}

type EventFilter = (event: RunEvent) => RunEvent;

export interface ChangingCluster extends OpenCluster {
  readonly log: TaskLog;
  /** Until `work` ends, the log and the user get what `filter` makes of each event. */
  filteringEvents(filter: EventFilter, work: () => Promise<void>): Promise<void>;
}

/** Like `withCluster`, and counts the changes. */
export async function withChanges<Details extends object>(
  options: RunOptions,
  details: Details,
  work: (open: ChangingCluster, details: Details) => Promise<void>,
  deferredCodes?: readonly string[],
): Promise<ChangingOutcome & Details> {
  const log = new TaskLog();
  let filter: EventFilter | undefined;
  const filteringEvents: ChangingCluster['filteringEvents'] = (given, filtered) => {
    filter = given;
    return filtered().finally(() => (filter = undefined));
  };
  const emit = (original: RunEvent): void => {
    const event = filter?.(original) ?? original;
    log.record(event);
    options.emit?.(event);
  };
  let aftermath: Aftermath | null = null;
  const watched = async (open: OpenCluster): Promise<void> => {
    let proven: Cluster | undefined;
    try {
      await work({ ...open, log, filteringEvents, onProven: (cluster) => (proven = cluster) }, details);
    } catch (error) {
      aftermath = await aftermathOf(log, proven, options.secrets);
      throw error;
    }
  };
  const outcome = await withCluster({ ...options, emit }, details, watched, deferredCodes);
  return { ...outcome, changed: log.changed, aftermath };
}

/** Runs the bundled playbook until etcd and the API serve. Gives the path of the kubeconfig, if there is one. */
export async function converge(open: ChangingCluster, proven: ProvenCluster): Promise<string | null> {
  const { cluster, withKubernetes } = proven;
  await explainingFailure({ ...open, spec: cluster }, !withKubernetes, () =>
    runClusterPlaybook(open, proven, open.log, withKubernetes ? {} : { tags: ['etcd'] }),
  );
  await clearRestoreMarks(cluster);
  if (!withKubernetes) return null;
  const { path: kubeconfig } = await saveAdminKubeconfig(open, cluster);
  if (cluster.settings.kubectl_localhost) await saveKubectl(proven, kubeconfig);
  return kubeconfig;
}

/** The playbook without the tasks of one tag, for a command that has a step of its own to put before those. */
export function convergeWithout(tag: string, open: ChangingCluster, proven: ProvenCluster): Promise<void> {
  return explainingFailure({ ...open, spec: proven.cluster }, false, () =>
    runClusterPlaybook(open, proven, open.log, { skipTags: [tag] }),
  );
}

/** A command that ends in an `apply` says so if that will change a version. Each completes "this will ...". */
export function versionChanges({ cluster, supplies, withKubernetes }: ProvenCluster): string[] {
  const programs = [
    { name: 'etcd', label: 'etcd', hosts: cluster.etcdHosts },
    { name: 'kubelet', label: 'Kubernetes', hosts: withKubernetes ? cluster.nodes : [] },
  ] as const;
  return programs.flatMap(({ name, label, hosts }) => {
    const host = hosts.find((each) => supplies.isOtherVersion(name, each));
    return host ? `change ${label} to ${supplies.artifact(name, host).version}, as the inventory says` : [];
  });
}
