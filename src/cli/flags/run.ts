import { Option, type Command } from 'commander';
import { loadAnsibleConfig, type AnsibleConfig } from '../../core/ansible-config.js';
import { expandPath } from '../../core/config/setting.js';
import { InputError } from '../../core/errors.js';
import { isProgram, runUserProgram } from '../../core/program.js';
import { readTextFile } from '../../core/text-file.js';
import type { Ask } from '../../engine/module.js';
import type { RunOptions } from '../../operations/open-run.js';
import { askSecret } from '../terminal/secret-prompt.js';
import { collect, positiveNumber } from './values.js';
import { addVaultOptions, vaultSecretsFrom, type VaultFlags } from './vault.js';

export interface RunFlags extends VaultFlags {
  readonly inventory?: string[];
  readonly inventoryFile?: string[];
  readonly extraVars?: string[];
  readonly user?: string;
  readonly privateKey?: string;
  readonly keyFile?: string;
  readonly connection?: string;
  readonly timeout?: number;
  readonly sshCommonArgs?: string;
  readonly sshExtraArgs?: string;
  readonly askPass?: boolean;
  readonly connectionPasswordFile?: string;
  readonly connPassFile?: string;
  readonly become?: boolean;
  readonly becomeMethod?: string;
  readonly becomeUser?: string;
  readonly askBecomePass?: boolean;
  readonly becomePasswordFile?: string;
  readonly becomePassFile?: string;
  readonly verbose?: number;
}

const hidden = (flags: string): Option => new Option(flags).hideHelp();

/** Ansible's flags for the inventory, variables, logging in, becoming another user and the vault. */
export function addRunOptions(command: Command): Command {
  command
    .option('-i, --inventory <source>', 'a file, a folder, a script or a comma-separated list of hosts', collect)
    .option('-e, --extra-vars <variables>', 'name=value, YAML, JSON or @file', collect)
    .option('-u, --user <name>', 'log in over SSH as this user')
    .option('--private-key <file>', 'log in with this key')
    .option('-c, --connection <type>', 'ssh or local')
    .option('-T, --timeout <seconds>', 'how long a login may take', positiveNumber)
    .option('--ssh-common-args <options>', 'options for ssh, such as -o ProxyJump=bastion')
    .option('--ssh-extra-args <options>', 'more options for ssh')
    .option('-k, --ask-pass', 'ask for the login password')
    .option('--connection-password-file <file>', 'a file or script that gives the login password')
    .option('-b, --become', 'run tasks as another user')
    .option('--become-method <method>', 'sudo or su')
    .option('--become-user <name>', 'the user to become (default: root)')
    .option('-K, --ask-become-pass', 'ask for the password for becoming that user')
    .option('--become-password-file <file>', 'a file or script that gives that password')
    .option('-v, --verbose', 'show more; may be repeated', (_: string, level?: number) => (level ?? 0) + 1)
    .addOption(hidden('--inventory-file <source>').argParser(collect))
    .addOption(hidden('--key-file <file>'))
    .addOption(hidden('--conn-pass-file <file>'))
    .addOption(hidden('--become-pass-file <file>'))
    // Files travel over the shell's connection, so these two have nothing to act on.
    .addOption(hidden('--sftp-extra-args <options>'))
    .addOption(hidden('--scp-extra-args <options>'));
  return addVaultOptions(command);
}

/** Reads ansible.cfg and asks for passwords. The caller adds `emit` and `signal`. */
export async function runOptionsFrom(flags: RunFlags): Promise<RunOptions & { readonly config: AnsibleConfig }> {
  const config = withFlags(loadAnsibleConfig({ cwd: process.cwd(), env: process.env }), flags);
  const password = config.askPass
    ? await askSecret('SSH password: ')
    : await readPassword(config.connectionPasswordFile);
  const becomePassword = config.becomeAskPass
    ? (await askSecret(`BECOME password${config.askPass ? '[defaults to SSH password]' : ''}: `)) || password
    : await readPassword(config.becomePasswordFile);
  return {
    inventory: [...(flags.inventory ?? []), ...(flags.inventoryFile ?? [])],
    extraVars: flags.extraVars,
    config,
    password,
    becomePassword,
    vault: await vaultSecretsFrom(flags, config),
    ask: process.stdin.isTTY ? askAtTerminal : undefined,
  };
}

const askAtTerminal: Ask = async (question, { echo, signal }) => {
  const answer = await askSecret(question, { visible: echo, signal });
  signal.throwIfAborted();
  return answer;
};

function withFlags(config: AnsibleConfig, flags: RunFlags): AnsibleConfig {
  const given: Partial<AnsibleConfig> = {
    remoteUser: flags.user,
    privateKeyFile: fullPath(flags.privateKey ?? flags.keyFile),
    transport: flags.connection,
    timeout: flags.timeout,
    sshCommonArgs: flags.sshCommonArgs,
    sshExtraArgs: flags.sshExtraArgs,
    askPass: flags.askPass,
    connectionPasswordFile: fullPath(flags.connectionPasswordFile ?? flags.connPassFile),
    become: flags.become,
    becomeMethod: flags.becomeMethod,
    becomeUser: flags.becomeUser,
    becomeAskPass: flags.askBecomePass,
    becomePasswordFile: fullPath(flags.becomePasswordFile ?? flags.becomePassFile),
    verbosity: flags.verbose,
  };
  return { ...config, ...Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined)) };
}

function fullPath(path: string | undefined): string | undefined {
  if (path === undefined || path === '-') return path && '/dev/stdin';
  return expandPath(path, { base: process.cwd(), cwd: process.cwd(), env: process.env });
}

async function readPassword(path: string | undefined): Promise<string | undefined> {
  if (path === undefined) return undefined;
  const text = isProgram(path) ? (await runUserProgram(path, [])).toString() : readTextFile(path);
  const password = text.replace(/^[\r\n]+|[\r\n]+$/g, '');
  if (password !== '') return password;
  throw new InputError('The password is empty', { position: { file: path }, fix: 'Put the password in the file.' });
}
