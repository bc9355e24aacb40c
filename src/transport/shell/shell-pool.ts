import { untilAborted } from '../abort.js';
import { SessionRefused, type Connection } from '../connection.js';
import { ConnectionLost, Fault } from '../errors.js';
import type { Waits } from '../waits.js';
import { openShell, type ShellIdentity } from './open-shell.js';
import type { Shell } from './shell.js';

/** sshd counts a closed session until its process has gone, so a refusal is no lasting limit. */
const REFUSAL_PAUSE_MS = 100;
const LONGEST_REFUSAL_PAUSE_MS = 5000;
const REFUSALS_BEFORE_GIVING_UP = 5;

interface Waiter {
  readonly key: string;
  readonly identity: ShellIdentity;
  readonly resolve: (shell: Shell) => void;
  readonly reject: (error: unknown) => void;
}

interface Member {
  readonly key: string;
  /** A pinned shell is never released, so waiting for it is no use. */
  state: 'idle' | 'busy' | 'pinned';
}

/** The shells of one connection, for all become users. Opens them as needed, and queues at the server's limit. */
export class ShellPool {
  private readonly members = new Map<Shell, Member>();
  private readonly waiters = new Set<Waiter>();
  /** One at a time for each user, so that a wrong password is tried once and a burst of quick calls opens few. */
  private readonly opening = new Set<string>();
  private refusals = 0;
  private pause: NodeJS.Timeout | undefined;
  private limit: number;
  private isClosed = false;

  constructor(
    readonly connection: Connection,
    private readonly waits: Waits,
  ) {
    this.limit = connection.sessionLimit;
  }

  /** The first shell for `identity` that is free or new. Give it back with `release`. */
  acquire(identity: ShellIdentity, signal?: AbortSignal): Promise<Shell> {
    if (this.isClosed) return Promise.reject(new ConnectionLost());
    let waiter: Waiter;
    const granted = new Promise<Shell>((resolve, reject) => {
      this.waiters.add((waiter = { key: JSON.stringify(identity), identity, resolve, reject }));
    });
    this.dispatch();
    return untilAborted(granted, signal, (late) => this.release(late)).finally(() => this.waiters.delete(waiter));
  }

  release(shell: Shell): void {
    const member = this.members.get(shell);
    if (!member || !shell.isReusable) return shell.close();
    member.state = 'idle';
    this.dispatch();
  }

  pin(shell: Shell): void {
    const member = this.members.get(shell);
    if (member) member.state = 'pinned';
  }

  /** Acquires `shell` if nobody is using it. */
  claim(shell: Shell): boolean {
    const member = this.members.get(shell);
    if (member?.state !== 'idle') return false;
    member.state = 'busy';
    return true;
  }

  close(): void {
    this.isClosed = true;
    clearTimeout(this.pause);
    this.rejectWaiters(new ConnectionLost());
    for (const shell of this.members.keys()) shell.close();
  }

  private dispatch(): void {
    for (const waiter of this.waiters) {
      const idle = this.findIdle(waiter.key);
      if (idle && this.claim(idle)) {
        this.waiters.delete(waiter);
        waiter.resolve(idle);
      } else if (!this.opening.has(waiter.key) && this.makeRoom()) {
        void this.open(waiter);
      }
    }
  }

  private findIdle(key?: string): Shell | undefined {
    for (const [shell, member] of this.members) {
      if (member.state === 'idle' && shell.isReusable && (key ?? member.key) === member.key) return shell;
    }
    return undefined;
  }

  /** Whether a session may be opened now. At the limit, another user's idle shell gives way. */
  private makeRoom(): boolean {
    if (this.members.size + this.opening.size < this.limit) return true;
    this.findIdle()?.close();
    return false;
  }

  private async open({ key, identity }: Waiter): Promise<void> {
    this.opening.add(key);
    try {
      const shell = await openShell(this.connection, identity, this.waits);
      if (this.isClosed) return shell.close();
      this.refusals = 0;
      this.members.set(shell, { key, state: 'idle' });
      void shell.closed.then(() => {
        shell.close();
        this.members.delete(shell);
        this.dispatch();
      });
    } catch (error) {
      if (error instanceof SessionRefused) this.backOff();
      else this.rejectWaiters(error, key);
    } finally {
      this.opening.delete(key);
      this.dispatch();
    }
  }

  private backOff(): void {
    const someWillFree = [...this.members.values()].some(({ state }) => state !== 'pinned');
    if (++this.refusals >= REFUSALS_BEFORE_GIVING_UP && !someWillFree) {
      this.refusals = 0;
      const message = `sshd refuses to open session number ${this.members.size + 1} on a connection`;
      this.rejectWaiters(new Fault('ssh-connection-limit', message, 'Raise MaxSessions in sshd_config to 2 or more.'));
      return;
    }
    this.limit = this.members.size;
    clearTimeout(this.pause);
    if (this.isClosed) return;
    const lift = (): void => {
      this.limit = this.connection.sessionLimit;
      this.dispatch();
    };
    this.pause = setTimeout(lift, Math.min(REFUSAL_PAUSE_MS * 2 ** (this.refusals - 1), LONGEST_REFUSAL_PAUSE_MS));
  }

  private rejectWaiters(error: unknown, key?: string): void {
    for (const waiter of this.waiters) {
      if (key !== undefined && waiter.key !== key) continue;
      this.waiters.delete(waiter);
      waiter.reject(error);
    }
  }
}
