import { FindingsError } from '../core/errors.js';
import { finding, type Finding } from '../core/findings.js';
import { packageFile } from '../core/package-files.js';
import { clusterModules } from '../cluster/modules.js';
import { roleVariables } from '../cluster/role-variables.js';
import type { RunEvent } from '../engine/events.js';
import type { PlaybookOptions } from '../engine/run.js';
import { toDict } from '../values/plain.js';
import { pyStr } from '../values/text.js';
import type { OpenCluster } from './open-cluster.js';
import type { ProvenCluster } from './preflight.js';

type TaskResult = Extract<RunEvent, { type: 'task-result' }>;

/** Collects what the tasks of a run report. */
export class TaskLog {
  readonly changes: TaskResult[] = [];
  readonly failures: Finding[] = [];

  record(event: RunEvent): void {
    if (event.type !== 'task-result' || event.ignored) return;
    if (event.status === 'changed') this.changes.push(event);
    if (event.status === 'failed' || event.status === 'unreachable') {
      this.failures.push(...(event.findings.length > 0 ? event.findings : [taskFailure(event)]));
    }
  }
}

function taskFailure({ task, host, result }: TaskResult): Finding {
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

/** Runs the bundled playbook on the ordinary engine, and throws the findings of the tasks that failed. */
export async function runClusterPlaybook(
  { run, signal }: OpenCluster,
  { cluster, supplies }: ProvenCluster,
  log: TaskLog,
  options: Pick<PlaybookOptions, 'tags' | 'checkMode' | 'diffMode'>,
): Promise<void> {
  const variablesOf = roleVariables(cluster);
  // Whatever the inventory says about becoming, the roles need root.
  const asRoot = toDict({ ansible_become: true, ansible_become_user: 'root' });
  for (const host of cluster.hosts) run.setVariables(host.name, new Map([...asRoot, ...variablesOf(host)]));
  const { exitCode } = await run.runPlaybooks([packageFile('playbooks/cluster.yml')], {
    ...options,
    rolesPath: [packageFile('roles')],
    modules: clusterModules(cluster, supplies),
  });
  signal.throwIfAborted();
  if (log.failures.length > 0) throw new FindingsError(log.failures);
  if (exitCode !== 0) throw new Error(`the bundled playbook ended with code ${exitCode}, but no task failed`);
}
