import { InputError, messageOf } from '../core/errors.js';
import { parseBoolean } from '../values/boolean.js';
import { splitShellWords } from '../values/shell-words.js';
import { pyStr } from '../values/text.js';
import type { Value } from '../values/value.js';

/** A host's variable with its templates evaluated; undefined if it is not set. */
export type VariableReader = (name: string) => Value | undefined;

/** What holds where no variable says otherwise: keywords, flags and ansible.cfg. An AnsibleConfig fits. */
export interface ConnectionDefaults {
  readonly transport?: string | undefined;
  readonly remoteUser?: string | undefined;
  readonly remotePort?: number | undefined;
  readonly privateKeyFile?: string | undefined;
  readonly password?: string | undefined;
  /** Seconds. */
  readonly timeout?: number | undefined;
  readonly hostKeyChecking?: boolean | undefined;
  readonly sshArgs?: string | undefined;
  readonly sshCommonArgs?: string | undefined;
  readonly sshExtraArgs?: string | undefined;
  readonly sshExecutable?: string | undefined;
  readonly sshRetries?: number | undefined;
  readonly executable?: string | undefined;
  /** Where commands start on a local connection: the playbook's folder. */
  readonly localDirectory?: string | undefined;
}

export interface BecomeDefaults {
  readonly become?: boolean | undefined;
  readonly becomeMethod?: string | undefined;
  readonly becomeUser?: string | undefined;
  readonly becomePassword?: string | undefined;
  readonly becomeExe?: string | undefined;
  readonly becomeFlags?: string | undefined;
}

interface CommonSettings {
  readonly hostName: string;
  readonly shell: string;
}

export interface LocalSettings extends CommonSettings {
  readonly kind: 'local';
  readonly directory: string | undefined;
}

export interface SshSettings extends CommonSettings {
  readonly kind: 'ssh';
  readonly address: string;
  /** The options of an `ssh` command line. Of two that set the same thing, the first wins. */
  readonly options: readonly string[];
  readonly password: string | undefined;
  readonly passphrase: string | undefined;
  /** Set when the user names a program, which is then used instead of the built-in client. */
  readonly executable: string | undefined;
  /** Further logins to try when the host does not answer. */
  readonly retries: number;
}

export interface ContainerSettings extends CommonSettings {
  readonly kind: 'container';
  readonly executable: string;
  /** The program's own, ahead of `exec`. */
  readonly options: readonly string[];
  readonly container: string;
  readonly user: string | undefined;
}

export type ConnectionSettings = LocalSettings | SshSettings | ContainerSettings;

export interface BecomeSettings {
  readonly method: 'sudo' | 'su';
  readonly user: string;
  readonly password: string | undefined;
  readonly executable: string;
  readonly flags: readonly string[];
}

const SSH_TRANSPORTS = ['ssh', 'smart', 'paramiko', 'paramiko_ssh'];
const CONTAINER_TRANSPORTS = /^(?:(?:community\.(?:docker|general)\.)?(docker)|(?:containers\.podman\.)?(podman))$/;

/** Reads a setting from the first of its variables that is set. */
class HostSettingsReader {
  constructor(
    private readonly hostName: string,
    private readonly variable: VariableReader,
  ) {}

  text(...names: string[]): string | undefined {
    return this.find(names)?.text;
  }

  flag(...names: string[]): boolean | undefined {
    const found = this.find(names);
    return (
      found && (parseBoolean(found.value) ?? this.refuse(`${found.name} is "${found.text}"`, 'Use true or false.'))
    );
  }

  integer(maximum: number, ...names: string[]): number | undefined {
    const found = this.find(names);
    if (!found) return undefined;
    if (/^\s*\d+\s*$/.test(found.text) && Number(found.text) <= maximum) return Number(found.text);
    return this.refuse(`${found.name} is "${found.text}"`, `Use a whole number up to ${maximum}.`);
  }

  words(name: string, fallback = ''): string[] {
    return this.split(name, this.text(name) ?? fallback);
  }

  split(name: string, text: string): string[] {
    try {
      return splitShellWords(text);
    } catch (error) {
      return this.refuse(`${name} cannot be split into words: ${messageOf(error)}`, 'Close each quote.');
    }
  }

  refuse(problem: string, fix: string): never {
    throw new InputError(`${this.hostName}: ${problem}`, { fix, code: 'connection-setting-invalid' });
  }

  private find(names: readonly string[]): { name: string; value: Value; text: string } | undefined {
    for (const name of names) {
      const value = this.variable(name);
      if (value !== undefined && value !== null && value !== '') return { name, value, text: pyStr(value) };
    }
    return undefined;
  }
}

export function connectionSettings(
  hostName: string,
  variable: VariableReader,
  defaults: ConnectionDefaults = {},
): ConnectionSettings {
  const read = new HostSettingsReader(hostName, variable);
  const transport = withoutCollection(read.text('ansible_connection') ?? defaults.transport ?? 'ssh');
  const shell = read.text('ansible_shell_executable') ?? defaults.executable ?? '/bin/sh';
  if (transport === 'local') return { kind: 'local', hostName, shell, directory: defaults.localDirectory };
  const [, docker, podman] = CONTAINER_TRANSPORTS.exec(transport) ?? [];
  const engine = docker ?? podman;
  if (engine) return { kind: 'container', hostName, shell, ...containerOf(engine, hostName, read, defaults) };
  if (!SSH_TRANSPORTS.includes(transport)) {
    read.refuse(
      `the connection "${transport}" is not supported`,
      'Set ansible_connection to ssh, local, docker or podman.',
    );
  }
  const address = (read.text('ansible_ssh_host', 'ansible_host') ?? hostName).trim();
  if (/^-|[\s'"`$;&|<>(){}\\]/.test(address)) {
    read.refuse(`"${address}" is not a host name or address`, 'Correct ansible_host.');
  }
  return {
    kind: 'ssh',
    hostName,
    shell,
    address,
    options: sshOptions(read, defaults),
    password: read.text('ansible_ssh_password', 'ansible_ssh_pass', 'ansible_password') ?? defaults.password,
    passphrase: read.text('ansible_ssh_private_key_passphrase', 'ansible_private_key_passphrase'),
    executable: read.text('ansible_ssh_executable') ?? defaults.sshExecutable,
    retries: read.integer(1000, 'ansible_ssh_retries') ?? defaults.sshRetries ?? 0,
  };
}

function containerOf(
  engine: string,
  hostName: string,
  read: HostSettingsReader,
  defaults: ConnectionDefaults,
): Omit<ContainerSettings, 'kind' | keyof CommonSettings> {
  const container = read.text(`ansible_${engine}_host`, 'ansible_host') ?? hostName;
  if (container.startsWith('-')) read.refuse(`"${container}" is not the name of a container`, 'Correct ansible_host.');
  return {
    container,
    executable: read.text(`ansible_${engine}_executable`) ?? engine,
    options: read.words(`ansible_${engine}_extra_args`),
    user: read.text(`ansible_${engine}_user`, 'ansible_user') ?? defaults.remoteUser,
  };
}

/** In the order in which Ansible passes them, since that decides which one wins. */
function sshOptions(read: HostSettingsReader, defaults: ConnectionDefaults): string[] {
  const checksKeys =
    read.flag('ansible_ssh_host_key_checking', 'ansible_host_key_checking') ?? defaults.hostKeyChecking;
  const port = read.integer(65535, 'ansible_ssh_port', 'ansible_port') ?? defaults.remotePort;
  const user = read.text('ansible_ssh_user', 'ansible_user') ?? defaults.remoteUser;
  const key = read.text('ansible_ssh_private_key_file', 'ansible_private_key_file') ?? defaults.privateKeyFile;
  const timeout = read.integer(86400, 'ansible_ssh_timeout', 'ansible_timeout') ?? defaults.timeout ?? 10;
  return [
    ...read.words('ansible_ssh_args', defaults.sshArgs),
    ...option('StrictHostKeyChecking', checksKeys === false ? 'no' : undefined),
    ...option('Port', port),
    ...option('IdentityFile', key && JSON.stringify(key)),
    ...option('User', user && `"${user}"`),
    ...option('ConnectTimeout', timeout),
    ...read.words('ansible_ssh_common_args', defaults.sshCommonArgs),
    ...read.words('ansible_ssh_extra_args', defaults.sshExtraArgs),
  ];
}

function option(name: string, value: string | number | undefined): string[] {
  return value === undefined ? [] : ['-o', `${name}=${value}`];
}

/** Undefined when the task does not become another user. */
export function becomeSettings(
  hostName: string,
  variable: VariableReader,
  defaults: BecomeDefaults = {},
): BecomeSettings | undefined {
  const read: HostSettingsReader = new HostSettingsReader(hostName, variable);
  if (!(read.flag('ansible_become') ?? defaults.become)) return undefined;
  const method = withoutCollection(read.text('ansible_become_method') ?? defaults.becomeMethod ?? 'sudo');
  if (method !== 'sudo' && method !== 'su') {
    read.refuse(`the become method "${method}" is not supported`, 'Set become_method to sudo or su.');
  }
  const setting = (name: string): string | undefined =>
    read.text(`ansible_${method}_${name}`, `ansible_become_${name}`);
  return {
    method,
    user: setting('user') ?? defaults.becomeUser ?? 'root',
    password: setting('pass') ?? read.text('ansible_become_password') ?? defaults.becomePassword,
    executable: setting('exe') ?? defaults.becomeExe ?? method,
    flags: read.split(
      'become_flags',
      setting('flags') ?? defaults.becomeFlags ?? (method === 'sudo' ? '-H -S -n' : ''),
    ),
  };
}

/** How to become root on a host, whatever its variables say of `become` and `become_user`. */
export function rootSettings(
  hostName: string,
  variable: VariableReader,
  defaults: BecomeDefaults = {},
): BecomeSettings {
  const alwaysBecoming: VariableReader = (name) => name === 'ansible_become' || variable(name);
  return { ...becomeSettings(hostName, alwaysBecoming, defaults)!, user: 'root' };
}

function withoutCollection(pluginName: string): string {
  return pluginName.replace(/^ansible\.(builtin|legacy)\./, '');
}
