import type { Play, PlayContents, Role, Task, TaskContext } from '../../playbook/tree.js';
import type { Dict } from '../../values/value.js';
import type { HostCounts } from '../events.js';
import type { Execution } from '../state.js';
import type { HostStore } from '../variables/host-store.js';
import { VariableScope } from '../variables/scope.js';
import type { PlayView } from '../variables/viewpoint.js';

/** A play that has started, with the hosts that it matched then. */
export interface StartedPlay {
  readonly execution: Execution;
  readonly play: Play;
  readonly name: string;
  readonly hosts: readonly string[];
  readonly store: HostStore;
  readonly prompted: Dict;
  readonly isLinear: boolean;
  readonly forcesHandlers: boolean;
  readonly maxFailPercentage: number | undefined;
}

/** One `serial` batch of a play, and where each of its hosts stands. */
export class Batch {
  /** Failed, and not in a `rescue` or `always` section at the moment. */
  readonly failing = new Set<string>();
  /** Failed with nothing left to run. Only these count towards `max_fail_percentage`. */
  readonly dropped = new Set<string>();
  /** Failed by a `run_once` task of another host. Ansible takes them past the nearest `rescue`. */
  readonly passingRescue = new Set<string>();
  /** For each `always` section under way, the hosts that go back to failing after it. */
  readonly failingAfterAlways = new Set<Set<string>>();
  /** What `add_host` has made. They are listed among the play's hosts, and run none of its tasks. */
  readonly addedHosts = new Set<string>();
  /** Stopped by `meta`. */
  readonly ended = new Set<string>();
  readonly leavingRole = new Map<string, Role>();
  /** The hosts that have asked for each name. It is looked up at the flush, as a later include may hide a handler. */
  readonly notifications = new Map<string, Set<string>>();
  readonly notified = new Map<Task, Set<string>>();
  /** By role identity: the hosts on which a task of it has run, and those that have got to its end. */
  readonly begunRoles = new Map<string, Set<string>>();
  readonly finishedRoles = new Map<string, Set<string>>();
  /** Dynamic includes add to these, and each batch starts afresh. */
  readonly contents: PlayContents;
  /** Too many hosts have failed for the playbook to go on. */
  isAborted = false;
  endsPlay = false;
  private readonly view: PlayView;

  constructor(
    readonly started: StartedPlay,
    readonly hosts: readonly string[],
  ) {
    const { play, name, prompted, execution } = started;
    this.contents = { publicRoles: [...play.publicRoles], handlers: [...play.handlers] };
    const all = (): string[] =>
      this.addedHosts.size === 0 ? [...started.hosts] : [...new Set([...started.hosts, ...this.addedHosts])];
    const remaining = (hosts: readonly string[]): string[] =>
      hosts.filter((host) => !execution.failed.has(host) && !execution.unreachable.has(host) && !this.ended.has(host));
    const magic = {
      ansible_play_name: () => name,
      ansible_play_hosts_all: all,
      ansible_play_hosts: () => remaining(all()),
      ansible_play_batch: () => remaining(hosts),
      play_hosts: () => remaining(hosts),
    };
    this.view = { contents: this.contents, prompted, magic };
  }

  get execution(): Execution {
    return this.started.execution;
  }

  /** Whether the host could run a `rescue` or `always` section. */
  isPresent(host: string): boolean {
    return (
      !this.ended.has(host) && !this.execution.unreachable.has(host) && !this.isAborted && !this.execution.isHalted
    );
  }

  active(hosts: readonly string[]): string[] {
    return hosts.filter((host) => this.isPresent(host) && !this.failing.has(host) && !this.leavingRole.has(host));
  }

  /** Inside a block that has a `rescue`, the host is not lost yet. */
  fail(host: string, isRescuable: boolean): void {
    this.failing.add(host);
    if (!isRescuable) this.execution.failed.add(host);
  }

  scope(host: string | undefined, context: TaskContext): VariableScope {
    const { execution, store, play } = this.started;
    const { run, options } = execution;
    return new VariableScope({ run, store, options, playbookDir: play.directory, host, play: this.view, context });
  }

  counts(host: string): HostCounts {
    const { counts } = this.execution;
    if (!counts.has(host))
      counts.set(host, { ok: 0, changed: 0, unreachable: 0, failed: 0, skipped: 0, rescued: 0, ignored: 0 });
    return counts.get(host)!;
  }
}

export function addTo<Key>(sets: Map<Key, Set<string>>, key: Key, host: string): void {
  sets.set(key, (sets.get(key) ?? new Set<string>()).add(host));
}

/** Hosts that move through steps together: all of a batch, or under the free strategy one alone. */
export interface Flow {
  readonly batch: Batch;
  readonly hosts: readonly string[];
  /** An enclosing block has a `rescue` that a failure here would reach. */
  readonly isRescuable: boolean;
  /** An enclosing block has an `always` that is still to come. */
  readonly hasAlways: boolean;
}
