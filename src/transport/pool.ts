import type { ActivitySink } from '../core/events.js';
import { ContainerConnection } from './container-connection.js';
import type { LockingHost } from './host.js';
import { LocalConnection } from './local-connection.js';
import { Login, type Connect } from './login.js';
import { RemoteHost } from './remote-host.js';
import type { BecomeSettings, ConnectionSettings } from './settings.js';
import type { SshConnector } from './ssh/connector.js';
import { Waits } from './waits.js';

/** How long an interrupted run may still use its hosts, to end commands and to put things back. */
const GRACE_MS = 3000;

export interface PoolOptions {
  /** Told of host keys that are new, and of waits that last. */
  readonly emit?: ActivitySink;
  /** The run's. Soon after it aborts, every call rejects with its reason. */
  readonly signal?: AbortSignal;
  /** For local commands, ssh and the agent; the process's own unless given. */
  readonly environment?: NodeJS.ProcessEnv;
  /** Asked once for each encrypted key that is needed. Without it, such a key works only through an agent. */
  readonly askPassphrase?: (keyFile: string) => Promise<string>;
}

/** A run's connections: one for each inventory host and account, and one for all local hosts. */
export class ConnectionPool {
  private readonly logins = new Map<string, Login>();
  private readonly options: PoolOptions & { readonly environment: NodeJS.ProcessEnv };
  private readonly cutOff = new AbortController();
  private connector: Promise<SshConnector> | undefined;

  constructor(options: PoolOptions = {}) {
    this.options = { ...options, environment: options.environment ?? process.env };
    options.signal?.addEventListener('abort', this.startGrace);
  }

  /**
   * Cheap to call for each task. Nothing is sent until the host is used. With `isLimited`, a command that lasts is
   * shown, and one that stands still is ended; a user's task may rightly be silent for hours.
   */
  host(settings: ConnectionSettings, become?: BecomeSettings, { isLimited = false } = {}): LockingHost {
    const isLocal = settings.kind === 'local';
    const key = JSON.stringify(isLocal ? [settings.directory] : settings);
    let login = this.logins.get(key);
    if (!login) {
      const waits = new Waits((event) => this.options.emit?.({ ...event, host: settings.hostName }));
      this.logins.set(key, (login = new Login(this.connectionTo(settings, waits), waits, this.cutOff.signal)));
    }
    const limits = { isLimited, interrupt: this.options.signal, cutOff: this.cutOff.signal };
    return new RemoteHost(settings.hostName, login, { shell: settings.shell, become }, isLocal, limits);
  }

  async close(): Promise<void> {
    await Promise.all(Array.from(this.logins.values(), (login) => login.close()));
    await (await this.connector)?.close();
    this.options.signal?.removeEventListener('abort', this.startGrace);
  }

  private readonly startGrace = (): void => {
    setTimeout(() => this.cutOff.abort(this.options.signal?.reason), GRACE_MS).unref();
  };

  private connectionTo(settings: ConnectionSettings, waits: Waits): Connect {
    if (settings.kind === 'local') {
      return () => Promise.resolve(new LocalConnection(settings.directory, this.options.environment));
    }
    if (settings.kind === 'container') {
      return (signal) => ContainerConnection.open(settings, this.options.environment, signal);
    }
    return async (signal) => {
      this.connector ??= import('./ssh/connector.js').then(({ SshConnector }) => new SshConnector(this.options));
      return (await this.connector).connect(settings, waits, signal);
    };
  }
}
