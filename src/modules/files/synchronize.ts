import type { Arguments, ArgumentSpecs } from '../../engine/argument-spec.js';
import { defineModule, ModuleFailure, type ModuleContext } from '../../engine/module.js';
import { sh } from '../../transport/command.js';
import type { CommandResult } from '../../transport/host.js';
import { ConnectionPool } from '../../transport/pool.js';
import { nonEmptyLines } from '../../transport/probe.js';
import type { SshSettings } from '../../transport/settings.js';
import type { PlainRecord } from '../../values/plain.js';
import { pyStr } from '../../values/text.js';
import { hostPath } from '../support/host-path.js';
import { flag } from '../support/system-tools.js';

const synchronizeArguments = {
  src: { type: 'path', required: true },
  dest: { type: 'path', required: true },
  mode: { type: 'str', default: 'push', choices: ['pull', 'push'] },
  archive: { type: 'bool', default: true },
  checksum: { type: 'bool', default: false },
  compress: { type: 'bool', default: true },
  copy_links: { type: 'bool', default: false },
  delay_updates: { type: 'bool', default: true },
  delete: { type: 'bool', default: false },
  dirs: { type: 'bool', default: false },
  existing_only: { type: 'bool', default: false },
  partial: { type: 'bool', default: false },
  recursive: { type: 'bool' },
  links: { type: 'bool' },
  perms: { type: 'bool' },
  times: { type: 'bool' },
  owner: { type: 'bool' },
  group: { type: 'bool' },
  link_dest: { type: 'str[]' },
  rsync_opts: { type: 'str[]', default: [] },
  rsync_path: { type: 'str' },
  rsync_timeout: { type: 'int', default: 0 },
  dest_port: { type: 'int' },
  private_key: { type: 'path' },
  set_remote_user: { type: 'bool', default: true },
  verify_host: { type: 'bool', default: false },
  use_ssh_args: { type: 'bool', default: false },
  ssh_connection_multiplexing: { type: 'bool', default: false },
} as const satisfies ArgumentSpecs;

type SynchronizeRequest = Arguments<typeof synchronizeArguments>;

const CHANGE_MARK = '<<CHANGED>>';
const ARCHIVE_PARTS = ['recursive', 'links', 'perms', 'times', 'owner', 'group'] as const;

export const synchronizeModule = defineModule({
  name: 'ansible.posix.synchronize',
  summary: 'Runs rsync between the controller, or the delegate, and the host.',
  arguments: synchronizeArguments,

  async inspect(request, context) {
    const variable = (name: string): string => pyStr(context.templar.variable(name) ?? '');
    const isDelegated = context.hostName !== variable('inventory_hostname');
    const words = [
      variable('ansible_rsync_path') || 'rsync',
      ...transferOptions(request),
      ...(await endpoints(request, context, isDelegated)),
    ];
    const [program, ...rest] = words;
    const command = sh`exec ${program!} ${flag('--dry-run', context.checkMode)} ${rest.slice(0, -2)} -- ${rest.slice(-2).map(hostPath)}`;
    const report = (result: CommandResult): PlainRecord => describeTransfer(words.join(' '), result);
    if (isDelegated) {
      if (context.checkMode) return { result: report(await context.host.read(command)) };
      return { apply: async (host) => report(await host.run(command)) };
    }
    const runHere = async (): Promise<PlainRecord> => {
      const pool = new ConnectionPool();
      const controller = pool.host({
        kind: 'local',
        hostName: 'localhost',
        shell: '/bin/sh',
        directory: variable('playbook_dir') || undefined,
      });
      return report(await controller.run(command, { signal: context.signal }).finally(() => pool.close()));
    };
    return context.checkMode ? { result: await runHere() } : { apply: runHere };
  },
});

function transferOptions(request: SynchronizeRequest): string[] {
  const { archive } = request;
  return [
    ...(request.delay_updates ? ['--delay-updates', '-F'] : []),
    ...flag('--compress', request.compress),
    ...flag('--timeout', request.rsync_timeout || undefined),
    ...flag('--delete-after', request.delete),
    ...flag('--existing', request.existing_only),
    ...flag('--checksum', request.checksum),
    ...flag('--copy-links', request.copy_links),
    ...flag('--archive', archive),
    ...ARCHIVE_PARTS.flatMap((part) =>
      archive ? flag(`--no-${part}`, request[part] === false) : flag(`--${part}`, request[part]),
    ),
    ...flag('--dirs', request.dirs),
    ...flag('--partial', request.partial),
    ...(request.link_dest ? ['-H', ...request.link_dest.map((path) => `--link-dest=${path}`)] : []),
    ...request.rsync_opts,
    `--out-format=${CHANGE_MARK}%i %n%L`,
  ];
}

/** The options that reach the host, then source and destination. */
async function endpoints(
  request: SynchronizeRequest,
  { host, ownConnection, templar }: ModuleContext,
  isDelegated: boolean,
): Promise<string[]> {
  const settings = ownConnection();
  const isPush = request.mode === 'push';
  const [near, far] = isPush ? [request.src, request.dest] : [request.dest, request.src];
  const found = isPush && !isDelegated ? templar.files.find('files', near) : undefined;
  const local = found ? found.replace(/\/?$/, near.endsWith('/') ? '/' : '') : near;
  const ordered = (remote: string): string[] => (isPush ? [local, remote] : [remote, local]);
  if (settings.kind === 'local' || [near, far].some((path) => path.startsWith('rsync://'))) return ordered(far);
  if (settings.kind === 'container') throw new ModuleFailure('synchronize cannot reach a container: use copy or fetch');
  if (settings.password) throw new ModuleFailure('synchronize cannot log in with a password: use a key');

  // Under sudo the host says who logged in and who that became, whichever keyword or flag chose them.
  const identity = isDelegated ? '' : (await host.read(sh`echo "$(id -un) $SUDO_USER"`)).stdout;
  const [user = '', login] = identity.trim().split(' ');
  const rsyncPath = request.rsync_path ?? (login ? `sudo -u ${user} rsync` : undefined);
  const account = request.set_remote_user && user ? `${login ?? user}@` : '';
  const address = settings.address.includes(':') ? `[${settings.address}]` : settings.address;
  return [
    `--rsh=${remoteShell(request, settings)}`,
    ...flag('--rsync-path', rsyncPath),
    ...ordered(`${account}${address}:${far}`),
  ];
}

function remoteShell(request: SynchronizeRequest, settings: SshSettings): string {
  const words = [
    settings.executable ?? 'ssh',
    ...(request.ssh_connection_multiplexing ? [] : ['-S', 'none']),
    ...flag('-i', request.private_key),
    ...flag('-p', request.dest_port),
    ...(request.verify_host ? ['-o', 'StrictHostKeyChecking=yes'] : []),
    ...['-o', 'BatchMode=yes', ...settings.options],
  ];
  // rsync splits this by its own rules, in which a quote is doubled.
  return words.map((word) => `'${word.replaceAll("'", "''")}'`).join(' ');
}

function describeTransfer(cmd: string, { exitCode: rc, stdout, stderr }: CommandResult): PlainRecord {
  if (rc !== 0) throw new ModuleFailure(stderr, { rc, cmd });
  const msg = stdout.replaceAll(CHANGE_MARK, '');
  return { changed: stdout.includes(CHANGE_MARK), rc, cmd, msg, stdout_lines: nonEmptyLines(msg) };
}
