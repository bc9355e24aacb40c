import type { Duplex } from 'node:stream';
import { ignore, untilAborted, withDeadline } from './abort.js';
import { SessionRefused, type Connection } from './connection.js';
import { ConnectionLost, DialError } from './errors.js';
import type { CommandOptions, CommandResult, LockAttempt } from './host.js';
import { executeLimited } from './shell/limited.js';
import { RunLock } from './shell/lock.js';
import { openShell, type ShellIdentity } from './shell/open-shell.js';
import { killShell, readActivity } from './shell/processes.js';
import type { Request } from './shell/protocol.js';
import { relayThrough } from './shell/relay.js';
import { ShellPool } from './shell/shell-pool.js';
import { isStreamed, type Shell } from './shell/shell.js';
import type { Waits } from './waits.js';

/** How long an abort waits for the command to be ended; a host that is gone never confirms it. */
const KILL_DEADLINE_MS = 5000;

/** Logs in. The signal aborts when nobody wants the connection any more. */
export type Connect = (signal: AbortSignal) => Promise<Connection>;

interface Attempt {
  readonly controller: AbortController;
  readonly ready: Promise<ShellPool>;
  pool?: ShellPool;
}

/** One account on one host. Logs in when first used, and again whenever the connection has gone. */
export class Login {
  attempts = 0;
  private attempt: Attempt | undefined;
  private readonly locks = new Map<string, RunLock>();
  private readonly kills = new Set<Promise<void>>();
  private isClosed = false;

  constructor(
    private readonly connect: Connect,
    readonly waits: Waits,
    private readonly cutOff: AbortSignal,
  ) {}

  async execute(
    wanted: ShellIdentity,
    request: Request,
    options: CommandOptions,
    limitedAs: 'read' | 'write' | undefined,
  ): Promise<CommandResult> {
    const { stdin, signal } = options;
    this.cutOff.throwIfAborted();
    signal?.throwIfAborted();
    const pool = await untilAborted(this.shells(), signal);
    const identity = effective(wanted, pool.connection);
    const lock = this.locks.get(userOf(identity));
    if (lock) await untilAborted(lock.keep(pool), signal);
    const shell = await pool.acquire(identity, signal);
    try {
      if (lock) await untilAborted(lock.share(shell, pool), signal);
      const look = (): Promise<string | undefined> =>
        this.fromNewShell(pool.connection, identity, shell, this.cutOff, readActivity);
      const limit = { waits: this.waits, readActivity: limitedAs === 'write' ? look : undefined };
      const answer = limitedAs
        ? executeLimited(limit, shell, request, options)
        : untilAborted(shell.execute(request, stdin), signal);
      return await (isStreamed(stdin) ? this.waits.uploading(answer) : answer);
    } catch (error) {
      shell.isReusable = false;
      if (error instanceof ConnectionLost) throw error.because(pool.connection.lossCause);
      await this.kill(pool.connection, identity, shell);
      throw error;
    } finally {
      pool.release(shell);
    }
  }

  /** Logs in, so that a deadline for a dial need not cover that. */
  async open(signal: AbortSignal | undefined): Promise<void> {
    await untilAborted(this.shells(), signal);
  }

  async dial(shellPath: string, address: string, port: number, signal: AbortSignal): Promise<Duplex> {
    const pool = await untilAborted(this.shells(), signal);
    try {
      return await pool.connection.forward(address, port, signal);
    } catch (error) {
      if (!(error instanceof DialError && error.reason === 'unavailable')) throw error;
    }
    const identity = { shell: shellPath, become: undefined };
    const shell = await pool.acquire(identity, signal);
    try {
      return await untilAborted(relayThrough(shell, address, port), signal);
    } catch (error) {
      if (signal.aborted) await this.kill(pool.connection, identity, shell);
      shell.close();
      throw error;
    }
  }

  async holdLock(wanted: ShellIdentity, path: string, holderText: string): Promise<LockAttempt> {
    const pool = await this.shells();
    const identity = effective(wanted, pool.connection);
    const lock = new RunLock(identity, path, holderText, this.waits);
    const rival = await lock.take(pool);
    if (rival) return rival;
    this.locks.set(userOf(identity), lock);
    const release = async (): Promise<void> => {
      if (this.locks.get(userOf(identity)) !== lock) return;
      this.locks.delete(userOf(identity));
      await lock.release();
    };
    return { held: true, release };
  }

  async disconnect(): Promise<void> {
    const { attempt } = this;
    this.attempt = undefined;
    attempt?.controller.abort(new ConnectionLost());
    const pool = await attempt?.ready.catch(ignore);
    pool?.close();
    await pool?.connection.close();
  }

  /** Lets aborts that are under way finish first. */
  async close(): Promise<void> {
    this.isClosed = true;
    await Promise.all(this.kills);
    await this.disconnect();
  }

  private shells(): Promise<ShellPool> {
    if (this.isClosed) return Promise.reject(new Error('the connection has been closed'));
    if (this.attempt?.pool?.connection.isClosed) void this.disconnect();
    if (this.attempt) return this.attempt.ready;
    this.attempts += 1;
    const controller = new AbortController();
    const ready = this.connect(controller.signal).then(
      (connection) => (attempt.pool = new ShellPool(connection, this.waits)),
    );
    const attempt: Attempt = (this.attempt = { controller, ready });
    ready.catch(() => {
      if (this.attempt === attempt) this.attempt = undefined;
    });
    return ready;
  }

  private async kill(connection: Connection, identity: ShellIdentity, victim: Shell): Promise<void> {
    const deadline = { milliseconds: KILL_DEADLINE_MS, reason: () => new ConnectionLost(), parent: this.cutOff };
    const killing = withDeadline(deadline, (signal) =>
      untilAborted(this.fromNewShell(connection, identity, victim, signal, killShell), signal),
    ).catch(ignore);
    this.kills.add(killing);
    await killing;
    this.kills.delete(killing);
  }

  /** Goes past the pool, whose shells may all be busy, and past MaxSessions by logging in again. */
  private async fromNewShell<T>(
    connection: Connection,
    identity: ShellIdentity,
    busy: Shell,
    signal: AbortSignal,
    use: (helper: Shell, busyPid: number) => Promise<T>,
  ): Promise<T | undefined> {
    const pid = await busy.pid;
    if (pid === undefined) return undefined;
    let spare: Connection | undefined;
    let helper: Shell | undefined;
    try {
      helper = await openShell(connection, identity, this.waits).catch(async (error: unknown) => {
        if (!(error instanceof SessionRefused)) throw error;
        spare = await this.connect(signal);
        return openShell(spare, identity, this.waits);
      });
      return await untilAborted(use(helper, pid), signal);
    } finally {
      helper?.close();
      await spare?.close();
    }
  }
}

/** Becoming the user who is logged in needs no sudo, which the host may not even have. */
function effective({ shell, become }: ShellIdentity, connection: Connection): ShellIdentity {
  return { shell, become: become && become.user !== connection.user ? become : undefined };
}

function userOf({ become }: ShellIdentity): string {
  return become?.user ?? '';
}
