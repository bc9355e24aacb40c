import type { Duplex } from 'node:stream';
import ssh2, { type AnyAuthMethod, type Client, type ClientErrorExtensions, type ConnectConfig } from 'ssh2';
import { ignore, untilAborted } from '../abort.js';
import { lastLines } from '../errors.js';
import { algorithmsFor } from './algorithms.js';
import { Credentials } from './credentials.js';
import { authenticationFailed, DroppedEarly, handshakeFailed, NeedsSystemSsh, type Hop } from './hop.js';
import type { HostKeys } from './host-keys.js';
import type { Keyring } from './keyring.js';

export const KEEPALIVE_SECONDS = 15;
/** Once the server has greeted, it is only slow: sshd's own default patience with a login. */
const LOGIN_SECONDS = 120;

export interface Trust {
  readonly hostKeys: HostKeys;
  readonly keyring: Keyring;
}

/** One attempt to log in with ssh2 over an open stream. */
export class Handshake {
  private readonly client = new ssh2.Client();
  private readonly credentials: Credentials;
  private firstBytes = '';
  private isAuthenticating = false;
  private timer: NodeJS.Timeout | undefined;
  private fail: (error: unknown) => void = ignore;

  constructor(
    private readonly hop: Hop,
    private readonly trust: Trust,
    private readonly stream: Duplex,
  ) {
    this.credentials = new Credentials(hop, trust.keyring);
  }

  async complete(signal: AbortSignal): Promise<Client> {
    const { client, stream } = this;
    const ready = new Promise<Client>((resolve, reject) => {
      this.fail = reject;
      client.once('ready', () => resolve(client)).once('close', () => reject(this.explain()));
      client.on('error', (error) => {
        // ssh2 goes on to the next method when an agent fails.
        if (error.level === 'agent') this.credentials.notes.push(`the agent failed: ${error.message}`);
        else reject(this.explain(error));
      });
      client.connect(this.connectConfig());
      stream.on('data', this.watchGreeting);
      this.allow(this.hop.config.timeoutSeconds, 'waiting for the SSH greeting');
    });
    try {
      return await untilAborted(ready, signal);
    } catch (error) {
      stream.destroy();
      throw error;
    } finally {
      clearTimeout(this.timer);
    }
  }

  private get wasGreeted(): boolean {
    return /^SSH-/m.test(this.firstBytes);
  }

  private readonly watchGreeting = (chunk: Buffer): void => {
    this.firstBytes = (this.firstBytes + chunk.toString('latin1')).slice(0, 8192);
    if (!this.wasGreeted) return;
    this.stream.off('data', this.watchGreeting);
    this.allow(LOGIN_SECONDS, 'during the login');
  };

  private allow(seconds: number, stage: string): void {
    clearTimeout(this.timer);
    const expire = (): void => this.fail(handshakeFailed(this.hop, `timed out after ${seconds} s ${stage}`));
    this.timer = setTimeout(expire, seconds * 1000);
  }

  private connectConfig(): ConnectConfig {
    const { config } = this.hop;
    const methods = this.credentials.methods();
    return {
      sock: this.stream,
      username: config.user,
      readyTimeout: 0,
      keepaliveInterval: 1000 * (Number(config.get('serveraliveinterval')) || KEEPALIVE_SECONDS),
      keepaliveCountMax: Number(config.get('serveralivecountmax')) || 3,
      algorithms: algorithmsFor(config, this.trust.hostKeys.known(config)),
      hostVerifier: this.keyVerifier(),
      authHandler: (allowed: string[] | null, _partial: boolean | null, next: (method: AnyAuthMethod) => void) => {
        this.isAuthenticating = true;
        this.credentials.allowed = allowed ?? undefined;
        methods.next().then(({ value }) => (value ? next(value) : this.fail(this.explain())), this.fail);
      },
    };
  }

  /** Must answer with a plain boolean: ssh2 takes a promise for a yes. It is asked again at each rekeying. */
  private keyVerifier(): (key: Buffer) => boolean {
    let accepted: Buffer | undefined;
    return (key) => {
      if (accepted) return accepted.equals(key);
      try {
        this.credentials.maySendPassword = this.trust.hostKeys.verify(this.hop, key) === 'trusted';
        accepted = Buffer.from(key);
        return true;
      } catch (error) {
        this.fail(error);
        return false;
      }
    };
  }

  private explain(error?: Error & ClientErrorExtensions): Error {
    const { tried, notes, allowed, hasForeignKeys } = this.credentials;
    if (!this.wasGreeted) return new DroppedEarly(lastLines(this.firstBytes.replace(/[^ -~\n]/g, ''))[0] ?? '');
    if (error?.message.includes('no matching')) return new NeedsSystemSsh();
    if (!this.isAuthenticating || !allowed) return handshakeFailed(this.hop, error?.message ?? 'the server hung up');
    const needsKerberos = allowed.includes('gssapi-with-mic') && this.hop.password === undefined;
    if (hasForeignKeys || (needsKerberos && tried.length === 0)) return new NeedsSystemSsh();
    const said = error ? [`the server said: ${error.message}`] : [];
    return authenticationFailed(this.hop, tried, [...notes, `the server allows: ${allowed.join(', ')}`, ...said]);
  }
}
