import { FindingsError } from '../core/errors.js';
import { finding, type Finding } from '../core/findings.js';
import { packageFile } from '../core/package-files.js';
import type { Change } from '../cluster/hosts/change.js';
import { AS_ROOT } from '../cluster/hosts/root.js';
import { clusterModules } from '../cluster/modules.js';
import { roleVariables } from '../cluster/role-variables.js';
import { chosen, namesOf } from '../cluster/spec/spec.js';
import type { RunEvent } from '../engine/events.js';
import type { PlaybookOptions } from '../engine/run.js';
import { pyStr } from '../values/text.js';
import type { Dict } from '../values/value.js';
import type { OpenCluster } from './open-cluster.js';
import type { ProvenCluster } from './preflight.js';
import { changeSentences } from './task-changes.js';

export type TaskResult = Extract<RunEvent, { type: 'task-result' }>;

/** Collects what the tasks of a run report. */
export class TaskLog {
  changed = 0;
  readonly failures: Finding[] = [];
  /** What has been changed, a sentence each. */
  readonly done: string[] = [];
  readonly underWay = new Set<Change>();

  record(event: RunEvent): void {
    if (event.type === 'changed') this.changed += 1;
    if (event.type === 'changed') this.done.push(event.message);
    if (event.type !== 'task-result' || event.ignored) return;
    if (event.status === 'changed') this.changed += 1;
    if (event.status === 'changed') this.done.push(...changeSentences(event));
    if (event.status === 'failed' || event.status === 'unreachable') {
      this.failures.push(...(event.findings.length > 0 ? event.findings : [taskFailure(event)]));
    }
  }
}

export function taskFailure({ task, host, result }: TaskResult): Finding {
  const items = result.get('results');
  const failedItem = Array.isArray(items) && items.find((item) => item instanceof Map && item.get('failed') === true);
  const failed = failedItem instanceof Map ? failedItem : result;
  const [message = 'it failed', ...rest] = pyStr(failed.get('msg') ?? '')
    .trim()
    .split('\n');
  return finding({
    code: 'task-failed',
    hosts: [host],
    message: `"${task.name}" failed on ${host}: ${message}`,
    evidence: [...rest, ...pyStr(failed.get('stderr') ?? '').split('\n')].filter(Boolean).slice(-12),
    fix: 'Mend that cause and run the same command again.',
  });
}

/** A bundled playbook, with the groups that its plays name and each host's variables. */
export interface BundledRun extends PlaybookOptions {
  readonly playbook: string;
  readonly groups: Readonly<Record<string, readonly string[]>>;
  readonly variables: ReadonlyMap<string, Dict>;
}

/** Runs it on the ordinary engine, and throws the findings of the tasks that failed. */
export async function runBundledPlaybook(
  { run, inventory, signal }: OpenCluster,
  log: TaskLog,
  { playbook, groups, variables, ...options }: BundledRun,
): Promise<void> {
  for (const [group, hosts] of Object.entries(groups)) for (const host of hosts) inventory.addToGroup(host, group);
  inventory.reconcile();
  // Those of the user's own playbooks have been judged.
  log.failures.length = 0;
  for (const [host, own] of variables) run.setVariables(host, new Map([...AS_ROOT, ...own]));
  const { exitCode } = await run.runPlaybooks([packageFile(`playbooks/${playbook}`)], {
    ...options,
    rolesPath: [packageFile('roles')],
    limitsCommands: true,
  });
  signal.throwIfAborted();
  if (log.failures.length > 0) throw new FindingsError(log.failures);
  if (exitCode !== 0) throw new Error(`the bundled playbook ended with code ${exitCode}, but no task failed`);
}

export function runClusterPlaybook(
  open: OpenCluster,
  { cluster, supplies }: ProvenCluster,
  log: TaskLog,
  options: Pick<PlaybookOptions, 'tags' | 'skipTags' | 'checkMode' | 'diffMode'>,
): Promise<void> {
  const variablesOf = roleVariables(cluster);
  return runBundledPlaybook(open, log, {
    ...options,
    playbook: 'cluster.yml',
    groups: { tsprov_chosen: namesOf(chosen(cluster.hosts)), tsprov_nodes: namesOf(cluster.nodes) },
    variables: new Map(cluster.hosts.map((host) => [host.name, variablesOf(host)])),
    modules: clusterModules(cluster, supplies, log.underWay),
  });
}
