import { existsSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import type { Duplex } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import PQueue from 'p-queue';
import type { ActivitySink } from '../../core/events.js';
import { ignore, untilAborted } from '../abort.js';
import type { Connection } from '../connection.js';
import { ConnectionLost, DialError, Fault, lastLines } from '../errors.js';
import { startProcess } from '../process-session.js';
import { sessionStream } from '../session-stream.js';
import type { SshSettings } from '../settings.js';
import { FrameReader } from '../shell/frame-reader.js';
import { connectTcp } from '../tcp.js';
import type { Wait, Waits } from '../waits.js';
import { BuiltinConnection } from './builtin-connection.js';
import { readSshConfig, type SshConfig } from './config.js';
import { identityFiles } from './credentials.js';
import { Handshake, type ServerActivity, type Trust } from './handshake.js';
import {
  describeHop,
  DroppedEarly,
  handshakeFailed,
  handshakeWait,
  NeedsSystemSsh,
  overLimit,
  unreachable,
  type Hop,
} from './hop.js';
import { HostKeys } from './host-keys.js';
import { Keyring } from './keyring.js';
import { routeTo, type Route } from './route.js';
import { SystemConnection } from './system-connection.js';

/** sshd starts to drop connections at ten that have not logged in yet. */
const HANDSHAKES_PER_SERVER = 8;
const HANDSHAKES_AT_ONCE = 128;
const ATTEMPTS_WHEN_DROPPED = 5;
const ATTEMPTS_WHEN_OVER_LIMIT = 10;
const MAXIMUM_JUMPS = 8;

/** Options that only the system's ssh can follow. */
const SYSTEM_ONLY_OPTIONS = [
  'bindaddress',
  'bindinterface',
  'certificatefile',
  'dynamicforward',
  'forwardagent',
  'gssapikeyexchange',
  'hostbasedauthentication',
  'knownhostscommand',
  'localforward',
  'pkcs11provider',
  'proxyusefdpass',
  'remoteforward',
  'revokedhostkeys',
  'verifyhostkeydns',
];

export interface ConnectorOptions {
  readonly emit?: ActivitySink;
  readonly environment: NodeJS.ProcessEnv;
  readonly askPassphrase?: (keyFile: string) => Promise<string>;
}

interface Server extends ServerActivity {
  readonly queue: PQueue;
}

interface JumpHost {
  readonly hop: Hop;
  readonly connection: Connection;
}

/** Makes a run's SSH logins, within the servers' limits and through shared jump hosts. */
export class SshConnector {
  private readonly trust: Trust;
  private readonly configReads = new PQueue({ concurrency: 2 * availableParallelism() });
  private readonly handshakes = new PQueue({ concurrency: HANDSHAKES_AT_ONCE });
  private readonly servers = new Map<string, Server>();
  private readonly jumpHosts = new Map<string, Promise<JumpHost>>();
  private readonly closing = new AbortController();

  constructor(private readonly options: ConnectorOptions) {
    this.trust = { hostKeys: new HostKeys(), keyring: new Keyring(options.askPassphrase) };
  }

  async connect(settings: SshSettings, waits: Waits, signal: AbortSignal): Promise<Connection> {
    const { password, passphrase, executable } = settings;
    const config = await this.readConfig([...settings.options, settings.address], waits, signal, executable);
    waits.allowFor(config.timeoutSeconds);
    const emit: ActivitySink = (event) => this.options.emit?.({ ...event, host: settings.hostName });
    const hop: Hop = { config, isJump: false, password, passphrase, emit, waits };
    for (let retry = 0; ; retry++) {
      try {
        return await (executable ? this.withSystemSsh(executable, hop, signal) : this.logIn(hop, 0, signal));
      } catch (error) {
        if (retry >= settings.retries || !(error instanceof Fault && error.code === 'ssh-unreachable')) throw error;
        await sleep(1000 * Math.min(2 ** retry - 1, 30), undefined, { signal });
      }
    }
  }

  async close(): Promise<void> {
    this.closing.abort(new ConnectionLost());
    const jumps = await Promise.all(Array.from(this.jumpHosts.values(), (jump) => jump.catch(ignore)));
    for (const jump of jumps.toReversed()) await jump?.connection.close();
  }

  private readConfig(
    args: readonly string[],
    waits: Waits,
    signal: AbortSignal,
    executable = 'ssh',
  ): Promise<SshConfig> {
    const fix = 'Look in ssh_config for a "Match exec" that hangs, or CanonicalizeHostname with a silent resolver.';
    const wait: Wait = {
      pending: () => `${executable} on this machine to read its settings`,
      seconds: waits.patientSeconds,
      overdue: (seconds) => new Fault('ssh-config-invalid', `"${executable} -G" did not end within ${seconds} s`, fix),
    };
    const read = (limit: AbortSignal): Promise<SshConfig> =>
      untilAborted(readSshConfig(executable, args, this.options.environment, limit), limit);
    return this.configReads.add(() => waits.during(wait, signal, read), { signal });
  }

  private async logIn(hop: Hop, depth: number, signal: AbortSignal): Promise<Connection> {
    if (this.needsSystemSsh(hop.config)) return this.withSystemSsh('ssh', hop, signal);
    const route = routeTo(hop.config);
    const via =
      route.kind === 'jump' ? await untilAborted(this.jumpHost(route.args, hop, depth + 1), signal) : undefined;
    const { hostname, port } = hop.config;
    try {
      return await this.withinLimits(JSON.stringify([route, hostname, port]), hop, signal, async (server) => {
        if (route.kind === 'command') return this.throughCommand(hop, route.command, server, signal);
        return this.shakeHands(hop, await openStream(hop, via, signal), server, signal);
      });
    } catch (error) {
      if (error instanceof NeedsSystemSsh) return this.withSystemSsh('ssh', hop, signal);
      throw error;
    }
  }

  private needsSystemSsh(config: SshConfig): boolean {
    return (
      SYSTEM_ONLY_OPTIONS.some((option) => config.isOn(option)) ||
      identityFiles(config).some((path) => existsSync(`${path}-cert.pub`)) ||
      this.trust.hostKeys.known(config).some(({ marker }) => marker === '@cert-authority')
    );
  }

  /** Each such ssh logs in to the jump host by itself, so that is the server whose limit counts. */
  private withSystemSsh(executable: string, hop: Hop, signal: AbortSignal): Promise<Connection> {
    const route: Route = routeTo(hop.config);
    const server = JSON.stringify(route.kind === 'jump' ? route : [route, hop.config.hostname, hop.config.port]);
    // It does not tell its stages apart.
    return this.withinLimits(server, hop, signal, () =>
      hop.waits.during(handshakeWait(hop, 'authentication', `the login of ${hop.config.user}`), signal, (limit) =>
        new SystemConnection(executable, hop).logIn(this.trust.hostKeys, limit),
      ),
    );
  }

  private async withinLimits(
    key: string,
    hop: Hop,
    signal: AbortSignal,
    attempt: (server: Server) => Promise<Connection>,
  ): Promise<Connection> {
    const server = this.servers.get(key) ?? { queue: new PQueue({ concurrency: HANDSHAKES_PER_SERVER }), heardAt: 0 };
    this.servers.set(key, server);
    const { queue } = server;
    let limitNotice: string | undefined;
    for (let attempts = 1; ; attempts++) {
      try {
        const unlessAborted = (): Promise<Connection> =>
          signal.aborted ? Promise.reject(signal.reason) : attempt(server);
        const connecting = queue.add(() => this.handshakes.add(unlessAborted));
        return await untilAborted(connecting, signal, (late) => void late.close());
      } catch (error) {
        if (!(error instanceof DroppedEarly)) throw error;
        queue.concurrency = Math.max(1, queue.concurrency - 1);
        if (error.isOverLimit) limitNotice = error.said;
        if (limitNotice && attempts >= ATTEMPTS_WHEN_OVER_LIMIT) throw overLimit(hop, attempts, limitNotice);
        if (!limitNotice && attempts >= ATTEMPTS_WHEN_DROPPED)
          throw handshakeFailed(hop, error.message, lastLines(error.said));
        await sleep(Math.min(50 * 2 ** attempts, 2000) * (0.5 + Math.random()), undefined, { signal });
      }
    }
  }

  private async shakeHands(hop: Hop, stream: Duplex, server: Server, signal: AbortSignal): Promise<Connection> {
    return new BuiltinConnection(
      await new Handshake(hop, this.trust, stream, server).complete(signal),
      stream,
      hop.config,
    );
  }

  private async throughCommand(hop: Hop, command: string, server: Server, signal: AbortSignal): Promise<Connection> {
    const proxy = await startProcess('/bin/sh', ['-c', `exec ${command}`], { env: this.options.environment });
    const complaints = new FrameReader(proxy.stderr);
    try {
      return await this.shakeHands(hop, sessionStream(proxy), server, signal);
    } catch (error) {
      const said = lastLines(complaints.pending);
      if (!(error instanceof DroppedEarly) || said.length === 0) throw error;
      throw handshakeFailed(hop, `the ProxyCommand failed: ${said.at(-1)}`, said);
    }
  }

  /** One connection for all the hosts behind it, made again when it has gone. */
  private async jumpHost(args: readonly string[], target: Hop, depth: number): Promise<JumpHost> {
    const key = JSON.stringify([depth, args]);
    const shared = this.jumpHosts.get(key);
    if (shared) {
      const jump = await shared;
      if (!jump.connection.isClosed) return jump;
      if (this.jumpHosts.get(key) !== shared) return this.jumpHost(args, target, depth);
      void jump.connection.close();
    }
    const opening = this.openJumpHost(args, target, depth);
    this.jumpHosts.set(key, opening);
    opening.catch(() => this.jumpHosts.delete(key));
    return opening;
  }

  private async openJumpHost(args: readonly string[], target: Hop, depth: number): Promise<JumpHost> {
    if (depth > MAXIMUM_JUMPS) {
      const fix = 'A jump host is set as its own proxy: give it "ProxyJump none" in ssh_config.';
      throw new Fault('ssh-config-invalid', `more than ${MAXIMUM_JUMPS} jump hosts in a row`, fix);
    }
    const { signal } = this.closing;
    const config = await this.readConfig(
      [`-oConnectTimeout=${target.config.timeoutSeconds}`, ...args],
      target.waits,
      signal,
    );
    const hop: Hop = { ...target, config, isJump: true, password: undefined };
    return { hop, connection: await this.logIn(hop, depth, signal) };
  }
}

async function openStream(hop: Hop, via: JumpHost | undefined, parent: AbortSignal): Promise<Duplex> {
  const { hostname, port, timeoutSeconds } = hop.config;
  const wait: Wait = {
    stage: 'connection',
    pending: () => `a connection to ${describeHop(hop)}`,
    seconds: timeoutSeconds,
    overdue: () => new DialError('timed-out', hostname, port),
  };
  try {
    return await hop.waits.during(wait, parent, (signal) =>
      via ? via.connection.forward(hostname, port, signal) : connectTcp(hostname, port, signal),
    );
  } catch (error) {
    throw error instanceof DialError ? unreachable(hop, error.reason, via?.hop) : error;
  }
}
