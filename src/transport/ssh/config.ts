import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { hostname } from 'node:os';
import { text } from 'node:stream/consumers';
import { ownAccount } from '../../core/account.js';
import { Fault, lastLines } from '../errors.js';

const DEFAULT_TIMEOUT_SECONDS = 10;

/** What `ssh` would do with a command line, as `ssh -G` reports it. Option names are in lower case. */
export class SshConfig {
  private readonly options = new Map<string, string[]>();

  constructor(
    /** The command line: options and destination. */
    readonly args: readonly string[],
    report: string,
    readonly environment: NodeJS.ProcessEnv,
  ) {
    for (const [, name, value] of report.matchAll(/^(\S+) (.*)$/gm)) {
      this.options.set(name!, [...(this.options.get(name!) ?? []), value!]);
    }
  }

  get hostname(): string {
    return this.get('hostname') ?? '';
  }

  get port(): number {
    return Number(this.get('port') ?? 22);
  }

  get user(): string {
    return this.get('user') ?? '';
  }

  get timeoutSeconds(): number {
    return Number(this.get('connecttimeout')) || DEFAULT_TIMEOUT_SECONDS;
  }

  has(name: string): boolean {
    return this.options.has(name);
  }

  /** Undefined also for `none`. */
  get(name: string): string | undefined {
    const value = this.options.get(name)?.[0];
    return value === 'none' ? undefined : value;
  }

  all(name: string): readonly string[] {
    return (this.options.get(name) ?? []).filter((value) => value !== 'none');
  }

  isOn(name: string): boolean {
    return !['no', 'false', undefined].includes(this.get(name));
  }

  /** The files of an option that takes several. `ssh -G` joins them with blanks, which paths may hold too. */
  files(name: string): string[] {
    return this.all(name).flatMap((paths) => paths.split(/ (?=[/~])/).map((path) => this.expandPath(path)));
  }

  /** ssh takes the home folder from the account, not from HOME. */
  expandPath(path: string): string {
    const withVariables = path.replace(/\$\{(\w+)\}/g, (_, name: string) => this.environment[name] ?? '');
    return this.expandTokens(withVariables).replace(/^~(?=\/|$)/, () => ownAccount().home);
  }

  /** ssh_config's `%h`, `%p` and the like. */
  expandTokens(text: string): string {
    const tokens: Record<string, () => string | number | undefined> = {
      '%': () => '%',
      C: () => createHash('sha1').update(`${hostname()}${this.hostname}${this.port}${this.user}`).digest('hex'),
      d: () => ownAccount().home,
      h: () => this.hostname,
      i: () => process.getuid?.(),
      k: () => this.get('hostkeyalias') ?? this.get('host'),
      L: () => hostname().split('.')[0],
      l: hostname,
      n: () => this.get('host'),
      p: () => this.port,
      r: () => this.user,
      u: () => ownAccount().name ?? '',
    };
    return text.replace(/%(.)/g, (token, letter: string) => String(tokens[letter]?.() ?? token));
  }
}

export async function readSshConfig(
  executable: string,
  args: readonly string[],
  environment: NodeJS.ProcessEnv,
  signal: AbortSignal,
): Promise<SshConfig> {
  // Not zx: its AsyncLocalStorage slows every later promise of the process on Node 20.
  const ssh = spawn(executable, ['-G', ...args], { env: environment, signal, stdio: ['ignore', 'pipe', 'pipe'] });
  await once(ssh, 'spawn').catch((error: NodeJS.ErrnoException) => {
    const problem = error.code === 'ENOENT' ? 'was not found' : `cannot be started (${error.code})`;
    throw new Fault('ssh-config-invalid', `${executable} ${problem}`, "Install OpenSSH's client on this machine.");
  });
  const [stdout, stderr] = await Promise.all([text(ssh.stdout), text(ssh.stderr), once(ssh, 'close')]);
  if (ssh.exitCode === 0) return new SshConfig(args, stdout, environment);
  const complaints = stderr.replace(/^usage:[^]*/m, '').replace(/^Pseudo-terminal.*/m, '');
  const evidence = lastLines(complaints);
  throw new Fault(
    'ssh-config-invalid',
    `ssh does not accept the settings: ${evidence[0] ?? 'no reason given'}`,
    'Correct ssh_config, ansible_ssh_common_args, ansible_ssh_extra_args or ssh_args.',
    evidence,
  );
}
