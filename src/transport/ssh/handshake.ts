import type { Duplex } from 'node:stream';
import ssh2, { type AnyAuthMethod, type Client, type ClientErrorExtensions, type ConnectConfig } from 'ssh2';
import { waitedMs } from '../../core/wait-clock.js';
import { ignore, untilAborted } from '../abort.js';
import { lastLines } from '../errors.js';
import { PATIENT_SECONDS, type Wait } from '../waits.js';
import { algorithmsFor } from './algorithms.js';
import { Credentials } from './credentials.js';
import {
  authenticationFailed,
  describeHop,
  DroppedEarly,
  handshakeFailed,
  handshakeWait,
  NeedsSystemSsh,
  tooManyOffers,
  turnedAway,
  type Hop,
} from './hop.js';
import type { HostKeys } from './host-keys.js';
import type { Keyring } from './keyring.js';
import { keepaliveSeconds } from './silence.js';

/** The reason of a disconnect with which sshd enforces MaxAuthTries. */
const PROTOCOL_ERROR = 2;

export interface Trust {
  readonly hostKeys: HostKeys;
  readonly keyring: Keyring;
}

/** Shared by all the connections to one server. */
export interface ServerActivity {
  heardAt: number;
}

/** One attempt to log in with ssh2 over an open stream. */
export class Handshake {
  private readonly client = new ssh2.Client();
  private readonly credentials: Credentials;
  private firstBytes = '';
  private lastBanner: string[] = [];
  private endStage: ((wasAnswered: boolean) => void) | undefined;
  private isOver = false;
  private fail: (error: unknown) => void = ignore;

  constructor(
    private readonly hop: Hop,
    private readonly trust: Trust,
    private readonly stream: Duplex,
    private readonly server: ServerActivity,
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
      client.on('banner', (text) => (this.lastBanner = lastLines(text.replace(/[^\P{Cc}\n]/gu, ''))));
      client.connect(this.connectConfig());
      stream.on('data', this.watchGreeting).on('data', () => (this.server.heardAt = waitedMs()));
      this.enter(this.greetingWait());
    });
    try {
      await untilAborted(ready, signal);
      this.enter(undefined);
      return client;
    } catch (error) {
      this.endStage?.(false);
      this.endStage = undefined;
      stream.destroy();
      throw error;
    } finally {
      this.isOver = true;
    }
  }

  private get wasGreeted(): boolean {
    return /^SSH-/m.test(this.firstBytes);
  }

  private readonly watchGreeting = (chunk: Buffer): void => {
    this.firstBytes = (this.firstBytes + chunk.toString('latin1')).slice(0, 8192);
    if (!this.wasGreeted) return;
    this.stream.off('data', this.watchGreeting);
    this.enter(handshakeWait(this.hop, 'key-exchange', 'the key exchange'));
  };

  /** Ends the stage under way, which the server has answered. */
  private enter(wait: Wait | undefined): void {
    this.endStage?.(true);
    this.endStage = wait && !this.isOver ? this.hop.waits.begin(wait, (error) => this.fail(error)) : undefined;
  }

  /** A server that is answering this run's other connections is an sshd, and only busy. */
  private greetingWait(): Wait {
    const { hop, server } = this;
    const latest = waitedMs() + PATIENT_SECONDS * 1000;
    return {
      stage: 'greeting',
      pending: () => `the SSH greeting of ${describeHop(hop)}`,
      seconds: hop.config.timeoutSeconds,
      movedAt: () => Math.min(server.heardAt, latest),
      overdue: (seconds) => handshakeFailed(hop, `timed out after ${seconds} s waiting for the SSH greeting`),
    };
  }

  private connectConfig(): ConnectConfig {
    const { config } = this.hop;
    const methods = this.credentials.methods();
    return {
      sock: this.stream,
      username: config.user,
      readyTimeout: 0,
      keepaliveInterval: 1000 * keepaliveSeconds(config),
      // watchForSilence is the judge.
      keepaliveCountMax: Infinity,
      algorithms: algorithmsFor(config, this.trust.hostKeys.known(config)),
      hostVerifier: this.keyVerifier(),
      authHandler: (allowed: string[] | null, _partial: boolean | null, next: (method: AnyAuthMethod) => void) => {
        // The next method may need a passphrase, and the time to type it is not the host's.
        this.enter(undefined);
        this.credentials.allowed = allowed ?? undefined;
        const offer = (method: AnyAuthMethod): void => {
          this.enter(handshakeWait(this.hop, 'authentication', `the authentication of ${config.user}`));
          next(method);
        };
        methods.next().then(({ value }) => (value ? offer(value) : this.fail(this.refusal())), this.fail);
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

  private explain(error?: Error & ClientErrorExtensions & { code?: unknown }): Error {
    const { hop, credentials, lastBanner } = this;
    if (!this.wasGreeted) return new DroppedEarly(lastLines(this.firstBytes.replace(/[^ -~\n]/g, ''))[0] ?? '');
    if (error?.message.includes('no matching')) return new NeedsSystemSsh();
    if (error?.code === PROTOCOL_ERROR && credentials.tried.length > 0) {
      const notes = [...credentials.notes, `the server said: ${error.message}`];
      return credentials.hasForeignKeys ? new NeedsSystemSsh() : tooManyOffers(hop, credentials.tried, notes);
    }
    if (lastBanner.length > 0) return turnedAway(hop, lastBanner);
    return credentials.allowed ? this.refusal(error) : handshakeFailed(hop, error?.message ?? 'the server hung up');
  }

  private refusal(error?: Error): Error {
    const { tried, notes, allowed = [], hasForeignKeys } = this.credentials;
    const needsKerberos = allowed.includes('gssapi-with-mic') && this.hop.password === undefined;
    if (hasForeignKeys || (needsKerberos && tried.length === 0)) return new NeedsSystemSsh();
    const said = [...this.lastBanner, ...(error ? [error.message] : [])].map((line) => `the server said: ${line}`);
    return authenticationFailed(this.hop, tried, [...notes, `the server allows: ${allowed.join(', ')}`, ...said]);
  }
}
