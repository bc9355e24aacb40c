import { Forecast } from '../cluster/forecast.js';
import type { RunEvent } from '../engine/events.js';
import { runClusterPlaybook, TaskLog } from './cluster-playbook.js';
import { withinLimit } from './limit.js';
import { withCluster, type Outcome } from './open-cluster.js';
import { ChangeLog, type PlannedChange } from './plan/change-log.js';
import { proxyCredentials } from './plan/diffs.js';
import { preflight } from './preflight.js';
import { reachHosts } from './reach.js';
import { stopsAtEtcd, type ApplyOptions } from './scope.js';
import { namesOf } from '../cluster/spec/spec.js';

export type PlanOptions = ApplyOptions;

export interface PlanOutcome extends Outcome {
  /** How many tasks would change something, summed over the hosts. */
  readonly changed: number;
  /** In the order of the playbook. After an error, those before it. */
  readonly changes: readonly PlannedChange[];
}

/** What `apply` would do, and why. It writes nothing to the hosts, and takes no lease. */
export async function plan(options: PlanOptions): Promise<PlanOutcome> {
  const forecast = new Forecast();
  const [tasks, changeLog] = [new TaskLog(), new ChangeLog(forecast)];
  const emit = (event: RunEvent): void => {
    tasks.record(event);
    changeLog.record(event);
    options.emit?.(asProgress(event));
  };
  let secrets: string[] = [];
  let nodes: string[] = [];
  const outcome = await withCluster({ ...options, emit }, {}, async (open) => {
    secrets = proxyCredentials(open.spec);
    const withKubernetes = !stopsAtEtcd(options.tags);
    const reached = await withinLimit(open, options.limit, (intent) => reachHosts(open, undefined, intent));
    nodes = namesOf(reached.cluster.nodes.filter(({ survey }) => survey.installed.kubelet));
    const proven = await preflight(
      open,
      { ...reached, cluster: { ...reached.cluster, forecast } },
      { withKubernetes, takesOver: true },
    );
    const tags = withKubernetes ? undefined : ['etcd'];
    await runClusterPlaybook(open, proven, tasks, { tags, checkMode: true, diffMode: true });
  });
  const changes = changeLog.changes([...secrets, ...(options.secrets?.known() ?? [])], nodes);
  return { ...outcome, changed: changes.length, changes };
}

/** Nothing is changed while a plan is made, and its diffs still hold secrets at this point. */
function asProgress(event: RunEvent): RunEvent {
  if (event.type !== 'task-result' && event.type !== 'item-result') return event;
  return { ...event, status: event.status === 'changed' ? 'ok' : event.status, diffs: [] };
}
