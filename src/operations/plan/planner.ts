import type { Effect } from '../../core/public-results.js';
import { versionEffects } from '../../cluster/components/versions/changes.js';
import type { SurveyedCluster } from '../../cluster/hosts/cluster.js';
import { Forecast } from '../../cluster/hosts/forecast.js';
import { namesOf } from '../../cluster/spec/spec.js';
import type { RunEvent } from '../../engine/events.js';
import type { Host } from '../../transport/host.js';
import { adminKubeconfigPath } from '../admin-kubeconfig.js';
import { runClusterPlaybook, TaskLog } from '../cluster-playbook.js';
import { previewHook, type Hooks } from '../hooks.js';
import type { OpenCluster } from '../open-cluster.js';
import { preflight, type PreflightScope } from '../preflight.js';
import type { Secrets } from '../secrets.js';
import { ChangeLog, changeOf, type PlanEntry, type PlannedChange } from './change-log.js';
import { proxyCredentials } from './diffs.js';

/** Runs preflight and the playbook without their writes. The run's events have to pass through `record` meanwhile. */
export class Planner {
  readonly forecast = new Forecast();
  private readonly tasks = new TaskLog();
  private readonly changeLog = new ChangeLog(this.forecast);
  versions: readonly Effect[] = [];
  private credentials: readonly string[] = [];
  private nodes: readonly string[] = [];

  /** Gives the event as progress: nothing is changed, and its diffs still hold secrets. */
  readonly record = (event: RunEvent): RunEvent => {
    this.tasks.record(event);
    this.changeLog.record(event);
    if (event.type !== 'task-result' && event.type !== 'item-result') return event;
    return { ...event, status: event.status === 'changed' ? 'ok' : event.status, diffs: [] };
  };

  async run(
    open: OpenCluster,
    reached: SurveyedCluster<Host>,
    scope: PreflightScope,
    { hooks, limit }: { hooks?: Hooks; limit?: string | undefined } = {},
  ): Promise<void> {
    this.credentials = proxyCredentials(open.spec);
    this.nodes = namesOf(reached.cluster.nodes.filter(({ survey }) => survey.installed.kubelet));
    const proven = await preflight(
      open,
      { ...reached, cluster: { ...reached.cluster, forecast: this.forecast } },
      scope,
    );
    this.versions = versionEffects(proven.cluster, proven.supplies, proven.withKubernetes);
    const tags = proven.withKubernetes ? undefined : ['etcd'];
    if (hooks) await previewHook(open, hooks.before, proven.cluster, { limit });
    await runClusterPlaybook(open, proven, this.tasks, { tags, checkMode: true, diffMode: true });
    if (hooks && proven.withKubernetes)
      await previewHook(open, hooks.after, proven.cluster, { limit, kubeconfig: adminKubeconfigPath(open) });
  }

  /** After an error, those before it. */
  entries(secrets: Secrets | undefined): PlanEntry[] {
    return this.changeLog.entries([...this.credentials, ...(secrets?.known() ?? [])], this.nodes);
  }

  changes(secrets: Secrets | undefined): PlannedChange[] {
    return this.entries(secrets).map(changeOf);
  }
}
