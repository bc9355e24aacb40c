import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, existsSync, mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Duplex } from 'node:stream';
import { ignore, untilAborted } from '../abort.js';
import { SSH_SESSION_LIMIT, type Connection, type Session } from '../connection.js';
import { DialError } from '../errors.js';
import { startProcess } from '../process-session.js';
import { sessionStream } from '../session-stream.js';
import { FrameReader } from '../shell/frame-reader.js';
import { describeHop, type Hop } from './hop.js';
import type { HostKeys } from './host-keys.js';
import { keepaliveSeconds } from './silence.js';
import { systemSshFailure } from './system-failure.js';

/** How long the master outlives its last session, should the controller be killed. */
const PERSIST_SECONDS = 60;
/** A socket's path has about 100 bytes, and ssh adds to it. */
const LONGEST_TEMPORARY_FOLDER = 50;
const ASKPASS = `#!/bin/sh
case $1 in *assphrase*) printf '%s\\n' "$TSPROV_PASSPHRASE" ;; *) printf '%s\\n' "$TSPROV_PASSWORD" ;; esac
`;

/** A login through the system's ssh: one master process, and one client of it for each session. */
export class SystemConnection implements Connection {
  readonly sessionLimit = SSH_SESSION_LIMIT;
  readonly user: string;
  private readonly folder = mkdtempSync(
    join(tmpdir().length < LONGEST_TEMPORARY_FOLDER ? tmpdir() : '/tmp', 'tsprov-'),
  );
  private readonly socket = join(this.folder, 'master');

  constructor(
    private readonly executable: string,
    private readonly hop: Hop,
  ) {
    this.user = hop.config.user;
  }

  /** The master removes its socket when it ends. */
  get isClosed(): boolean {
    return !existsSync(this.socket);
  }

  async logIn(hostKeys: HostKeys, signal: AbortSignal): Promise<this> {
    const { config, emit } = this.hop;
    // A file and not a pipe, which the master and its proxy would hold open from the background.
    const logPath = join(this.folder, 'log');
    const log = openSync(logPath, 'w');
    try {
      const env = { ...config.environment, ...this.secretsEnvironment() };
      const master = spawn(this.executable, this.masterArgs(), {
        env,
        signal,
        detached: true,
        stdio: ['ignore', 'ignore', log],
      });
      const [exitCode] = await once(master, 'exit');
      const said = readFileSync(logPath, 'utf8');
      if (exitCode !== 0) throw systemSshFailure(this.hop, hostKeys, said);
      const [file] = config.files('userknownhostsfile');
      if (said.includes('Permanently added') && file !== '/dev/null' && config.isOn('stricthostkeychecking')) {
        emit({ type: 'notice', message: `New host key of ${describeHop(this.hop)} recorded in ${file}` });
      }
      return this;
    } catch (error) {
      await this.close();
      signal.throwIfAborted();
      throw error;
    } finally {
      closeSync(log);
    }
  }

  start(command: string): Promise<Session> {
    return this.client([], [command]);
  }

  /** The master does not pass on why a forwarding failed, so the relay is left to find that out. */
  async forward(address: string, port: number, signal: AbortSignal): Promise<Duplex> {
    const session = await this.client(['-v', '-W', `[${address}]:${port}`], []);
    try {
      const opened = await untilAborted(new FrameReader(session.stderr).until('master session id'), signal);
      if (!opened) throw new DialError('unavailable', address, port);
      return sessionStream(session);
    } catch (error) {
      session.close();
      throw error;
    }
  }

  async close(): Promise<void> {
    if (!this.isClosed) {
      const args = ['-F', '/dev/null', '-S', this.socket, '-O', 'exit', 'host'];
      await once(spawn(this.executable, args, { env: this.hop.config.environment, stdio: 'ignore' }), 'exit').catch(
        ignore,
      );
    }
    rmSync(this.folder, { recursive: true, force: true });
  }

  /** Has no configuration and no way to a server, so that it fails rather than logging in by itself. */
  private client(options: readonly string[], command: readonly string[]): Promise<Session> {
    const { config } = this.hop;
    const forwarded = [
      ...(config.isOn('forwardagent') ? ['-A'] : []),
      ...config.all('sendenv').map((pattern) => `-oSendEnv=${pattern}`),
      ...(config.has('setenv')
        ? [
            `-oSetEnv=${config
              .all('setenv')
              .map((entry) => JSON.stringify(entry))
              .join(' ')}`,
          ]
        : []),
    ];
    const args = ['-F', '/dev/null', '-S', this.socket, '-oProxyCommand=false', '-T', ...forwarded, ...options];
    return startProcess(this.executable, [...args, 'host', ...command], { env: config.environment });
  }

  private masterArgs(): string[] {
    const { config, password, passphrase } = this.hop;
    const overrides = [
      'ControlMaster=yes',
      `ControlPersist=${PERSIST_SECONDS}`,
      `ControlPath="${this.socket}"`,
      'RemoteCommand=none',
      'LogLevel=INFO',
      `BatchMode=${password === undefined && passphrase === undefined ? 'yes' : 'no'}`,
      'NumberOfPasswordPrompts=1',
      ...(password === undefined ? ['PasswordAuthentication=no', 'KbdInteractiveAuthentication=no'] : []),
      ...(config.get('stricthostkeychecking') === 'ask' ? ['StrictHostKeyChecking=accept-new'] : []),
      `ServerAliveInterval=${keepaliveSeconds(config)}`,
    ];
    return [...overrides.map((option) => `-o${option}`), '-f', '-N', ...config.args];
  }

  /** ssh gets secrets from a script that reads them from its environment, so they are in no file or command line. */
  private secretsEnvironment(): NodeJS.ProcessEnv {
    const { password, passphrase, config } = this.hop;
    if (password === undefined && passphrase === undefined) return {};
    const askpass = join(this.folder, 'askpass');
    writeFileSync(askpass, ASKPASS, { mode: 0o700 });
    return {
      SSH_ASKPASS: askpass,
      SSH_ASKPASS_REQUIRE: 'force',
      // Before OpenSSH 8.4 the script is used only with a display.
      DISPLAY: config.environment.DISPLAY ?? 'none',
      TSPROV_PASSWORD: password,
      TSPROV_PASSPHRASE: passphrase,
    };
  }
}
