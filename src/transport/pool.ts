import type { ActivitySink } from '../core/events.js';
import type { LockingHost } from './host.js';
import { LocalConnection } from './local-connection.js';
import { Login, type Connect } from './login.js';
import { RemoteHost } from './remote-host.js';
import type { BecomeSettings, ConnectionSettings } from './settings.js';
import type { SshConnector } from './ssh/connector.js';

export interface PoolOptions {
  /** Told of host keys that are new. */
  readonly emit?: ActivitySink;
  /** For local commands, ssh and the agent; the process's own unless given. */
  readonly environment?: NodeJS.ProcessEnv;
  /** Asked once for each encrypted key that is needed. Without it, such a key works only through an agent. */
  readonly askPassphrase?: (keyFile: string) => Promise<string>;
}

/** A run's connections: one for each inventory host and account, and one for all local hosts. */
export class ConnectionPool {
  private readonly logins = new Map<string, Login>();
  private readonly options: PoolOptions & { readonly environment: NodeJS.ProcessEnv };
  private connector: Promise<SshConnector> | undefined;

  constructor(options: PoolOptions = {}) {
    this.options = { ...options, environment: options.environment ?? process.env };
  }

  /** Cheap to call for each task. Nothing is sent until the host is used. */
  host(settings: ConnectionSettings, become?: BecomeSettings): LockingHost {
    const isLocal = settings.kind === 'local';
    const key = JSON.stringify(isLocal ? [settings.directory] : settings);
    let login = this.logins.get(key);
    if (!login) this.logins.set(key, (login = new Login(this.connectionTo(settings))));
    return new RemoteHost(settings.hostName, login, { shell: settings.shell, become }, isLocal);
  }

  async close(): Promise<void> {
    await Promise.all(Array.from(this.logins.values(), (login) => login.close()));
    await (await this.connector)?.close();
  }

  private connectionTo(settings: ConnectionSettings): Connect {
    if (settings.kind === 'local') {
      return () => Promise.resolve(new LocalConnection(settings.directory, this.options.environment));
    }
    return async (signal) => {
      this.connector ??= import('./ssh/connector.js').then(({ SshConnector }) => new SshConnector(this.options));
      return (await this.connector).connect(settings, signal);
    };
  }
}
