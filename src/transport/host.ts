import type { Duplex, Readable } from 'node:stream';
import type { Command } from './command.js';

export interface CommandOptions {
  /** Private keys and passwords go here, never in the command. A stream may be of any size. */
  readonly stdin?: Buffer | string | Readable;
  readonly cwd?: string;
  readonly environment?: Readonly<Record<string, string>>;
  /** Ends the command and its children, and rejects with the signal's reason. */
  readonly signal?: AbortSignal;
}

export interface CommandResult {
  readonly exitCode: number;
  readonly stdout: string;
  readonly stderr: string;
  readonly stdoutBytes: Buffer;
}

/** One host as one user, for looking only. Each call is one round trip, and rejects only if the host is lost. */
export interface HostReader {
  /** Runs a command that changes nothing on the host. */
  read(command: Command, options?: CommandOptions): Promise<CommandResult>;
  /** A TCP connection as seen from the host. */
  dial(address: string, port: number, signal?: AbortSignal): Promise<Duplex>;
}

export interface Host extends HostReader {
  /** Runs a command that may change the host. It is never sent twice. */
  run(command: Command, options?: CommandOptions): Promise<CommandResult>;
  /** Drops the connection; the next call logs in again. */
  reconnect(): Promise<void>;
}
