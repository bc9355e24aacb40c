import type { Duplex } from 'node:stream';
import { finished } from 'node:stream/promises';
import type { Client, ClientCallback, ClientChannel } from 'ssh2';
import { ignore, untilAborted } from '../abort.js';
import { SessionRefused, SSH_SESSION_LIMIT, type Connection, type Session } from '../connection.js';
import { ConnectionLost, DialError, dialFailureIn, lastLines } from '../errors.js';
import { sessionStream } from '../session-stream.js';
import type { SshConfig } from './config.js';
import { matchesPatterns } from './known-hosts.js';
import { watchForSilence } from './silence.js';

const GOODBYE_MS = 500;

/** A login through ssh2. */
export class BuiltinConnection implements Connection {
  readonly sessionLimit = SSH_SESSION_LIMIT;
  readonly user: string;
  isClosed = false;
  lossCause: string | undefined;
  private readonly sentEnvironment: NodeJS.ProcessEnv;

  constructor(
    private readonly client: Client,
    private readonly stream: Duplex,
    config: SshConfig,
  ) {
    this.user = config.user;
    this.sentEnvironment = environmentToSend(config);
    const lose = (cause: string): void => {
      if (!this.isClosed) this.lossCause = cause;
      this.isClosed = true;
      stream.destroy();
    };
    const closed = (): void => lose('the host closed it');
    client
      .on('error', (error) => lose(lastLines(error.message).join(' ')))
      .on('end', closed)
      .on('close', closed);
    watchForSilence(stream, config, () =>
      lose('the host stopped answering; ServerAliveInterval and ServerAliveCountMax set how long that may last'),
    );
  }

  async start(command: string): Promise<Session> {
    try {
      return asSession(await this.open((done) => this.client.exec(command, { env: this.sentEnvironment }, done)));
    } catch {
      throw this.isClosed ? new ConnectionLost() : new SessionRefused();
    }
  }

  async forward(address: string, port: number, signal: AbortSignal): Promise<Duplex> {
    const opening = this.open((done) => this.client.forwardOut('127.0.0.1', 0, address, port, done)).then(
      (channel) => sessionStream(asSession(channel)),
      (error: Error) => {
        if (this.isClosed) throw new ConnectionLost();
        throw new DialError(dialFailureIn(error.message) ?? 'unavailable', address, port);
      },
    );
    return untilAborted(opening, signal, (late) => late.destroy());
  }

  async close(): Promise<void> {
    if (this.isClosed) return;
    this.isClosed = true;
    this.client.end();
    await finished(this.stream, { readable: false, signal: AbortSignal.timeout(GOODBYE_MS) }).catch(ignore);
    this.stream.destroy();
  }

  private open(request: (done: ClientCallback) => void): Promise<ClientChannel> {
    return new Promise((resolve, reject) => request((error, channel) => (error ? reject(error) : resolve(channel))));
  }
}

function asSession(channel: ClientChannel): Session {
  channel.on('error', ignore);
  return {
    stdin: channel,
    stdout: channel,
    stderr: channel.stderr,
    close() {
      channel.close();
      channel.resume();
    },
  };
}

function environmentToSend(config: SshConfig): NodeJS.ProcessEnv {
  const sent = Object.entries(config.environment).filter(([name]) => matchesPatterns(name, config.all('sendenv')));
  const set = config.all('setenv').map((assignment) => assignment.split(/=(.*)/).slice(0, 2));
  return Object.fromEntries([...sent, ...set]) as NodeJS.ProcessEnv;
}
