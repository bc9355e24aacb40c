import { execFile } from 'node:child_process';
import type { Duplex } from 'node:stream';
import { promisify } from 'node:util';
import { messageOf } from '../core/errors.js';
import type { Connection, Session } from './connection.js';
import { DialError, Fault, lastLines } from './errors.js';
import { startProcess } from './process-session.js';
import type { ContainerSettings } from './settings.js';

/** The words of `docker` or `podman` that run a shell command in the container. */
function execWords({ options, user, container, shell }: ContainerSettings, command: string): string[] {
  return [...options, 'exec', '-i', ...(user === undefined ? [] : ['--user', user]), container, shell, '-c', command];
}

/** A running container, reached through the controller's `docker` or `podman`. */
export class ContainerConnection implements Connection {
  readonly sessionLimit = 32;
  isClosed = false;

  private constructor(
    private readonly settings: ContainerSettings,
    private readonly environment: NodeJS.ProcessEnv,
    readonly user: string,
  ) {}

  static async open(settings: ContainerSettings, env: NodeJS.ProcessEnv, signal: AbortSignal): Promise<Connection> {
    const { executable, container } = settings;
    try {
      // A user of a container need not have a name.
      const asking = promisify(execFile)(executable, execWords(settings, 'id -un 2>/dev/null || :'), { env, signal });
      asking.child.stdin?.end();
      return new ContainerConnection(settings, env, (await asking).stdout.trim() || (settings.user ?? 'root'));
    } catch (error) {
      signal.throwIfAborted();
      const { code, stdout = '', stderr = '' } = error as NodeJS.ErrnoException & { stdout?: string; stderr?: string };
      if (code === 'ENOENT') {
        throw new Fault('ssh-unreachable', `${executable} is not installed`, `Install ${executable} on this machine.`);
      }
      const evidence = lastLines(stderr + stdout);
      const message = `${executable} cannot enter the container ${container}: ${evidence.at(-1) ?? messageOf(error)}`;
      throw new Fault(
        'ssh-unreachable',
        message,
        'Start the container, or correct ansible_host and ansible_user.',
        evidence,
      );
    }
  }

  start(command: string): Promise<Session> {
    return startProcess(this.settings.executable, execWords(this.settings, `exec ${command}`), {
      env: this.environment,
    });
  }

  /** Leaves it to the relay inside the container. */
  forward(address: string, port: number): Promise<Duplex> {
    return Promise.reject(new DialError('unavailable', address, port));
  }

  close(): Promise<void> {
    this.isClosed = true;
    return Promise.resolve();
  }
}
