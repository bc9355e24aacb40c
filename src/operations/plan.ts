import type { RunEvent } from '../engine/events.js';
import { readHooks } from './hooks.js';
import { withinLimit } from './limit.js';
import { withCluster, type Outcome } from './open-cluster.js';
import { changeOf, type PlanEntry, type PlannedChange } from './plan/change-log.js';
import { Planner } from './plan/planner.js';
import { reachHosts } from './reach.js';
import { stopsAtEtcd, type ApplyOptions } from './scope.js';

export type PlanOptions = ApplyOptions;

export interface PlanOutcome extends Outcome {
  /** How many tasks would change something, summed over the hosts. */
  readonly changed: number;
  /** In the order of the playbook. After an error, those before it. */
  readonly changes: readonly PlannedChange[];
}

/** What `apply` would do, and why. It writes nothing to the hosts, and takes no lease. */
export async function plan(options: PlanOptions): Promise<PlanOutcome> {
  return (await planWithEntries(options)).outcome;
}

/** The outcome is the JSON form; the entries are the same changes, for a report. */
export async function planWithEntries(options: PlanOptions): Promise<{ outcome: PlanOutcome; entries: PlanEntry[] }> {
  const planner = new Planner();
  const emit = (event: RunEvent): void => {
    const progress = planner.record(event);
    options.emit?.(progress);
  };
  const outcome = await withCluster({ ...options, emit }, {}, async (open) => {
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
  return { outcome: { ...outcome, changed: entries.length, changes: entries.map(changeOf) }, entries };
}
