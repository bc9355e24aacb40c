import { userInfo } from 'node:os';
import type { Duplex } from 'node:stream';
import type { Connection, Session } from './connection.js';
import { startProcess } from './process-session.js';
import { connectTcp } from './tcp.js';

/** The controller itself as a host. */
export class LocalConnection implements Connection {
  readonly sessionLimit = 128;
  isClosed = false;

  constructor(
    private readonly directory: string | undefined,
    private readonly environment: NodeJS.ProcessEnv,
  ) {}

  get user(): string {
    try {
      return userInfo().username;
    } catch {
      // Containers often run under a user ID that has no name.
      return `#${process.getuid?.()}`;
    }
  }

  start(command: string): Promise<Session> {
    return startProcess('/bin/sh', ['-c', `exec ${command}`], { cwd: this.directory, env: this.environment });
  }

  forward(address: string, port: number, signal: AbortSignal): Promise<Duplex> {
    return connectTcp(address, port, signal);
  }

  close(): Promise<void> {
    this.isClosed = true;
    return Promise.resolve();
  }
}
