import type { Duplex, Readable } from 'node:stream';
import type { Command } from './command.js';
import type { Waits } from './waits.js';

export interface CommandOptions {
  /**
   * Private keys and passwords go here, never in the command. A stream may be of any size. A lost connection
   * looks to the command like the end of its input, so check length or hash before using what arrived.
   */
  readonly stdin?: Buffer | string | Readable;
  readonly cwd?: string;
  readonly environment?: Readonly<Record<string, string>>;
  /** Ends the command and its children, and rejects with the signal's reason. */
  readonly signal?: AbortSignal;
  /** False spares `run` its search for what a command has left running, which is slow on a host that forks a lot. */
  readonly mayLeaveProcesses?: boolean;
  /** Completes "waiting for ..." when the command is slow, given what it has printed so far. */
  readonly pending?: (stdout: string) => string;
}

export interface CommandResult {
  readonly exitCode: number;
  readonly stdout: string;
  readonly stderr: string;
  readonly stdoutBytes: Buffer;
}

export type LoginStage = 'connection' | 'greeting' | 'key-exchange' | 'authentication' | 'session' | 'shell' | 'become';

export interface SlowStage {
  readonly stage: LoginStage;
  readonly seconds: number;
}

/** One host as one user, for looking only. Each call is one round trip, and rejects only if the host is lost. */
export interface HostReader {
  /** As in the inventory. */
  readonly name: string;
  /** True for a local connection. */
  readonly isController?: boolean;
  /** The stages of its logins so far that took far longer than the others. */
  readonly slowStages?: readonly SlowStage[];
  /** How often it has been logged in to. A stream from `dial` does not outlive its login. */
  readonly logins?: number;
  /** For what is asked through `dial`, which shares the link with everything else. */
  readonly waits?: Waits;
  /** Runs a command that changes nothing on the host. */
  read(command: Command, options?: CommandOptions): Promise<CommandResult>;
  /** A TCP connection as seen from the host. Rejects with a DialError, also when `signal` is a timeout that ran out. */
  dial(address: string, port: number, signal?: AbortSignal): Promise<Duplex>;
}

export interface Host extends HostReader {
  /** Runs a command that may change the host. It is never sent twice. */
  run(command: Command, options?: CommandOptions): Promise<CommandResult>;
  /** Drops the connection; the next call logs in again. */
  reconnect(): Promise<void>;
}

export type LockAttempt =
  | { readonly held: true; release(): Promise<void> }
  | {
      readonly held: false;
      /** What the other run passed as `holderText`. */
      readonly holderText: string;
      /** False when that run has died and only its last commands keep the lock: try again shortly. */
      readonly holderAlive: boolean;
    };

export interface LockingHost extends Host {
  /**
   * Takes flock(1) on `path`, without waiting. This user's shells and the commands that they run hold the lock, so
   * it frees itself when the run has died and its last command has ended. After a reconnect it is taken again; if
   * another run has it by then, calls reject with a `lease-lost` finding. One lock at a time for a host and user.
   */
  holdLock(path: string, holderText: string): Promise<LockAttempt>;
}
