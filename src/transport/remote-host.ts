import { Readable, type Duplex } from 'node:stream';
import { publishWrite } from '../core/write-channel.js';
import { ignore, untilAborted, withDeadline } from './abort.js';
import type { Command } from './command.js';
import { ConnectionLost, DialError, Fault } from './errors.js';
import type { CommandOptions, CommandResult, LockAttempt, LockingHost, SlowStage } from './host.js';
import type { Login } from './login.js';
import type { ShellIdentity } from './shell/open-shell.js';

const DIAL_DEADLINE_MS = 15_000;

interface Limits {
  readonly limitsReads: boolean;
  /** The run's signal. */
  readonly interrupt: AbortSignal | undefined;
  /** Aborts a little later. A write that has no signal of its own is then left to finish on the host. */
  readonly cutOff: AbortSignal;
}

/** A login as one inventory host and one become user. */
export class RemoteHost implements LockingHost {
  constructor(
    private readonly name: string,
    private readonly login: Login,
    private readonly identity: ShellIdentity,
    readonly isController: boolean,
    private readonly limits: Limits,
  ) {}

  get slowStages(): readonly SlowStage[] {
    return this.login.waits.slowStages;
  }

  /** Asks once more if the connection turns out to be dead, which is safe for a command that changes nothing. */
  read(command: Command, options: CommandOptions = {}): Promise<CommandResult> {
    const { limitsReads, interrupt } = this.limits;
    // One that begins after an interruption is part of putting things back.
    const signal = options.signal ?? (interrupt?.aborted ? undefined : interrupt);
    const attempt = (): Promise<CommandResult> =>
      this.execute(command, { ...options, ...(signal && { signal }) }, false, limitsReads);
    return this.naming(options.stdin instanceof Readable ? attempt() : againIfLost(attempt));
  }

  async run(command: Command, options: CommandOptions = {}): Promise<CommandResult> {
    const result = await this.naming(this.execute(command, options, options.mayLeaveProcesses ?? true));
    publishWrite({ host: this.name, what: command.text });
    return result;
  }

  async dial(address: string, port: number, signal?: AbortSignal): Promise<Duplex> {
    await this.naming(this.login.open(signal));
    const timedOut = (): Error => new DialError('timed-out', address, port);
    const attempt = (): Promise<Duplex> =>
      withDeadline({ milliseconds: DIAL_DEADLINE_MS, reason: timedOut, parent: signal }, (deadline) =>
        this.login.dial(this.identity.shell, address, port, deadline),
      );
    try {
      return await this.naming(againIfLost(attempt));
    } catch (error) {
      throw error instanceof DOMException && error.name === 'TimeoutError' ? timedOut() : error;
    }
  }

  holdLock(path: string, holderText: string): Promise<LockAttempt> {
    return this.naming(this.login.holdLock(this.identity, path, holderText));
  }

  async reconnect(): Promise<void> {
    // All local hosts share one login, which others may be using.
    if (!this.isController) await this.login.disconnect();
  }

  private execute(
    command: Command,
    options: CommandOptions,
    mayLeaveProcesses: boolean,
    isLimited = false,
  ): Promise<CommandResult> {
    // An error that comes before a shell is free would otherwise end the process; the shell reports it later.
    if (options.stdin instanceof Readable) options.stdin.on('error', ignore);
    return this.login.execute(this.identity, { command, options, mayLeaveProcesses }, options, isLimited);
  }

  private naming<T>(work: Promise<T>): Promise<T> {
    return untilAborted(work, this.limits.cutOff).catch((error: unknown) => {
      throw error instanceof Fault ? error.on(this.name) : error;
    });
  }
}

function againIfLost<T>(attempt: () => Promise<T>): Promise<T> {
  return attempt().catch((error: unknown) => {
    if (error instanceof ConnectionLost) return attempt();
    throw error;
  });
}
