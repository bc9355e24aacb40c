import type { Effect } from '../core/public-results.js';
import type { RunEvent } from '../engine/events.js';
import { readHooks } from './hooks.js';
import { withinLimit } from './limit.js';
import { withCluster, type Outcome } from './open-cluster.js';
import { changeOf, type PlanEntry, type PlannedChange } from './plan/change-log.js';
import { Planner } from './plan/planner.js';
import { summaryOf } from './plan/summary.js';
import { reachHosts } from './reach.js';
import { stopsAtEtcd, type ApplyOptions } from './scope.js';

export type PlanOptions = ApplyOptions;

export interface PlanOutcome extends Outcome {
  /** How many tasks would change something, summed over the hosts. */
  readonly changed: number;
  /** What a reviewer has to know, the gravest first. */
  readonly summary: readonly Effect[];
  /** In the order of the playbook. After an error, those before it. */
  readonly changes: readonly PlannedChange[];
}

export interface Plan {
  /** The JSON form. */
  readonly outcome: PlanOutcome;
  /** The same changes, for a report. */
  readonly entries: readonly PlanEntry[];
  /** Undefined if the inventory could not be read. */
  readonly clusterName: string | undefined;
}

/** What `apply` would do, and why. It writes nothing to the hosts, and takes no lease. */
export async function plan(options: PlanOptions): Promise<PlanOutcome> {
  return (await planWithEntries(options)).outcome;
}

export async function planWithEntries(options: PlanOptions): Promise<Plan> {
  let clusterName: string | undefined;
  const planner = new Planner();
  const emit = (event: RunEvent): void => {
    const progress = planner.record(event);
    options.emit?.(progress);
  };
  const outcome = await withCluster({ ...options, emit }, {}, async (open) => {
    const { cluster_name: name } = open.spec.settings;
    clusterName = options.secrets?.removeFrom(name) ?? name;
    const withKubernetes = !stopsAtEtcd(options.tags);
    const hooks = readHooks(open);
    const reached = await withinLimit(open, options.limit, (intent) => reachHosts(open, undefined, intent));
    await planner.run(
      open,
      reached,
      { withKubernetes, takesOver: true, syncsAddOns: true },
      { hooks, limit: options.limit },
    );
  });
  const entries = planner.entries(options.secrets);
  const details = {
    changed: entries.length,
    summary: summaryOf(entries, planner.versions),
    changes: entries.map(changeOf),
  };
  return { outcome: { ...outcome, ...details }, entries, clusterName };
}
