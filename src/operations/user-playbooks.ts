// The user's own playbooks, run on a cluster command's connections: hooks, and the job of a roll.
import { FindingsError } from '../core/errors.js';
import { finding, type Finding } from '../core/findings.js';
import { formatPosition } from '../core/source.js';
import type { Cluster } from '../cluster/hosts/cluster.js';
import { roleVariables } from '../cluster/role-variables.js';
import type { RunEvent } from '../engine/events.js';
import type { PlaybookOptions, Run } from '../engine/run.js';
import type { Playbook } from '../playbook/tree.js';
import { toDict } from '../values/plain.js';
import { pyStr } from '../values/text.js';
import type { Dict } from '../values/value.js';
import { taskFailure, type TaskResult } from './cluster-playbook.js';
import type { OpenCluster } from './open-cluster.js';

export interface UserRun extends Pick<PlaybookOptions, 'limit' | 'checkMode'> {
  /** The admin's, on the controller. */
  readonly kubeconfig?: string | null;
}

/** They have the user's ansible.cfg and `become`, and their facts do not reach the bundled roles. */
export class UserPlaybooks {
  private readonly engine: Run;
  private readonly playbooks: readonly Playbook[];
  /** The last of each host, as an earlier one may have been rescued. */
  private readonly failures = new Map<string, TaskResult>();

  /** Reads them, and throws at what could not be run. */
  constructor(
    private readonly open: OpenCluster,
    paths: readonly string[],
  ) {
    this.engine = open.run.fork({ config: open.userConfig, emit: (event) => this.show(event) });
    this.playbooks = paths.map((path) => this.engine.load(path));
  }

  /** The names of the hosts that any of the plays is for. */
  hosts(): Set<string> {
    return new Set(this.playbooks.flatMap(({ plays }) => plays.flatMap((play) => this.engine.describe(play).hosts)));
  }

  /** Tells whether they have changed anything, and throws the findings of the hosts that have failed. */
  async run(cluster: Cluster, { kubeconfig = null, limit, checkMode }: UserRun): Promise<boolean> {
    if (this.playbooks.length === 0) return false;
    const variablesOf = roleVariables(cluster);
    const own = (variables: Dict, names?: readonly string[]): Dict => {
      const all = [...(variables.get('tsprov') as Dict)].filter(([name]) => names?.includes(pyStr(name)) ?? true);
      return new Map([['tsprov', new Map([...all, ...toDict({ kubeconfig })])]]);
    };
    this.engine.setVariables('localhost', own(variablesOf(cluster.hosts[0]!), ['cluster']));
    for (const host of cluster.hosts) this.engine.setVariables(host.name, own(variablesOf(host)));
    this.failures.clear();
    const options = { limit, checkMode, diffMode: checkMode || undefined };
    const { exitCode, counts } = await this.engine.runPlaybooks(this.playbooks, options);
    this.open.signal.throwIfAborted();
    if (exitCode === 0) return [...counts.values()].some(({ changed }) => changed > 0);
    const failed = [...this.failures].filter(([host]) => counts.get(host)!.failed + counts.get(host)!.unreachable > 0);
    const findings = failed.flatMap(([, failure]) => findingsOf(failure));
    const message = `${this.playbooks.map(({ path }) => path).join(', ')} ended with code ${exitCode}`;
    const unnamed = finding({ code: 'task-failed', message, fix: 'Run it with tsprov playbook to see why.' });
    throw new FindingsError(findings.length > 0 ? findings : [unnamed]);
  }

  private show(event: RunEvent): void {
    if (event.type !== 'task-result') return this.open.emit(event);
    const { status, result, host } = event;
    if ((status === 'failed' || status === 'unreachable') && !event.ignored) this.failures.set(host, event);
    if (status === 'ok' && event.isShown && result.has('msg'))
      this.open.emit({ type: 'notice', message: `${host}: ${pyStr(result.get('msg')!)}` });
    // Of the bundled roles' commands, a plan lists those that check mode skips. The user's may change nothing.
    this.open.emit(status === 'skipped' ? { ...event, result: new Map() } : event);
  }
}

function findingsOf(failure: TaskResult): readonly Finding[] {
  const { position } = failure.task;
  return failure.findings.length > 0
    ? failure.findings
    : [{ ...taskFailure(failure), source: position ? formatPosition(position) : null }];
}
