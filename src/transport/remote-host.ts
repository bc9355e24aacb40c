import { Readable, type Duplex } from 'node:stream';
import { traceRequest, type HostRequest } from '../core/request-channel.js';
import { publishWrite } from '../core/write-channel.js';
import { ignore, untilAborted, withDeadline } from './abort.js';
import type { Command } from './command.js';
import { ConnectionLost, DialError, Fault, formatEndpoint } from './errors.js';
import type { CommandOptions, CommandResult, LockAttempt, LockingHost, SlowStage } from './host.js';
import type { Login } from './login.js';
import type { ShellIdentity } from './shell/open-shell.js';
import type { Waits } from './waits.js';

const DIAL_DEADLINE_MS = 15_000;

interface Limits {
  readonly isLimited: boolean;
  /** The run's signal. */
  readonly interrupt: AbortSignal | undefined;
  /** Aborts a little later. A write that has no signal of its own is then left to finish on the host. */
  readonly cutOff: AbortSignal;
}

/** A login as one inventory host and one become user. */
export class RemoteHost implements LockingHost {
  constructor(
    readonly name: string,
    private readonly login: Login,
    private readonly identity: ShellIdentity,
    readonly isController: boolean,
    private readonly limits: Limits,
  ) {}

  get slowStages(): readonly SlowStage[] {
    return this.login.waits.slowStages;
  }

  get logins(): number {
    return this.login.attempts;
  }

  get waits(): Waits {
    return this.login.waits;
  }

  /** Asks once more if the connection turns out to be dead, which is safe for a command that changes nothing. */
  read(command: Command, options: CommandOptions = {}): Promise<CommandResult> {
    const { interrupt } = this.limits;
    // One that begins after an interruption is part of putting things back.
    const signal = options.signal ?? (interrupt?.aborted ? undefined : interrupt);
    const attempt = (): Promise<CommandResult> =>
      this.execute(command, { ...options, ...(signal && { signal }) }, 'read');
    return this.request('read', command.text, () =>
      options.stdin instanceof Readable ? attempt() : againIfLost(attempt),
    );
  }

  async run(command: Command, options: CommandOptions = {}): Promise<CommandResult> {
    const result = await this.request('write', command.text, () => this.execute(command, options, 'write'));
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
      return await this.request('dial', formatEndpoint(address, port), () => againIfLost(attempt));
    } catch (error) {
      throw error instanceof DOMException && error.name === 'TimeoutError' ? timedOut() : error;
    }
  }

  holdLock(path: string, holderText: string): Promise<LockAttempt> {
    return this.request('lock', path, () => this.login.holdLock(this.identity, path, holderText));
  }

  async reconnect(): Promise<void> {
    // All local hosts share one login, which others may be using.
    if (!this.isController) await this.login.disconnect();
  }

  private execute(command: Command, options: CommandOptions, kind: 'read' | 'write'): Promise<CommandResult> {
    // An error that comes before a shell is free would otherwise end the process; the shell reports it later.
    if (options.stdin instanceof Readable) options.stdin.on('error', ignore);
    const request = { command, options, mayLeaveProcesses: kind === 'write' && (options.mayLeaveProcesses ?? true) };
    return this.login.execute(this.identity, request, options, this.limits.isLimited ? kind : undefined);
  }

  private request<T>(kind: HostRequest['kind'], what: string, send: () => Promise<T>): Promise<T> {
    return traceRequest({ host: this.name, kind, what }, () => this.naming(send()));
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
