import type { Duplex } from 'node:stream';
import { ownUser } from '../core/account.js';
import type { Connection, Session } from './connection.js';
import { startProcess } from './process-session.js';
import { connectTcp } from './tcp.js';

/** The controller itself as a host. */
export class LocalConnection implements Connection {
  readonly sessionLimit = 128;
  readonly user = ownUser();
  isClosed = false;

  constructor(
    private readonly directory: string | undefined,
    private readonly environment: NodeJS.ProcessEnv,
  ) {}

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
