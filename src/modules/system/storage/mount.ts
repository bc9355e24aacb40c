import type { Arguments } from '../../../engine/argument-spec.js';
import { defineModule, ModuleFailure, type Inspection, type ModuleContext } from '../../../engine/module.js';
import { sh, type Command } from '../../../transport/command.js';
import type { Host } from '../../../transport/host.js';
import { nonEmptyLines } from '../../../transport/probe.js';
import { byRunning, combine } from '../../support/combine.js';
import { convergeText, readTextState } from '../../support/converge-file.js';
import { hostPath } from '../../support/host-path.js';
import { checked, flag, probe, runTool, words } from '../../support/system-tools.js';
import { unescapeField, withEntry, withoutEntry, type FstabEntry } from './fstab.js';

const mountArguments = {
  path: { type: 'path', required: true, aliases: ['name'] },
  state: {
    type: 'str',
    required: true,
    choices: ['absent', 'absent_from_fstab', 'mounted', 'present', 'unmounted', 'remounted', 'ephemeral'],
  },
  src: { type: 'path' },
  fstype: { type: 'str' },
  opts: { type: 'str' },
  opts_no_log: { type: 'bool', default: false },
  dump: { type: 'str', default: '0' },
  passno: { type: 'str', default: '0' },
  boot: { type: 'bool', default: true },
  fstab: { type: 'str', default: '/etc/fstab' },
  backup: { type: 'bool', default: false },
} as const;

type MountArguments = Arguments<typeof mountArguments>;

interface MountPoint {
  readonly path: string;
  readonly exists: boolean;
  /** Undefined while nothing is mounted there. */
  readonly source: string | undefined;
  /** Whether it shows the folder that `src` names, as a bind mount does. */
  readonly isBoundToSource: boolean;
}

async function readMountPoint({ path, src }: MountArguments, { host }: ModuleContext): Promise<MountPoint> {
  const answers = await probe(host, {
    path: sh`printf %s ${hostPath(path)}`,
    realPath: sh`cd -P -- ${hostPath(path)} && printf %s "$PWD"`,
    mounts: sh`cat /proc/mounts`,
    bound: sh`[ ${hostPath(path)} -ef ${hostPath(src ?? '')} ]`,
  });
  const mounts = nonEmptyLines(answers.mounts.stdout).map((line) => words(line).map(unescapeField));
  // A mount whose server is gone cannot be entered, yet is mounted.
  const realPath = answers.realPath.stdout || answers.path.stdout;
  return {
    path: answers.path.stdout,
    exists: answers.realPath.exitCode === 0,
    source: mounts.findLast(([, point]) => point === realPath)?.[0],
    isBoundToSource: answers.bound.exitCode === 0,
  };
}

function wantedEntry(args: MountArguments, name: string): FstabEntry {
  const options = (args.opts || 'defaults').split(',');
  const opts = [...options, ...flag('noauto', !args.boot && !options.includes('noauto'))].join(',');
  return { src: args.src ?? '', name, fstype: args.fstype ?? '', opts, dump: args.dump, passno: args.passno };
}

function mount({ fstab }: MountArguments, ...options: string[]): Command {
  return sh`mount ${fstab === '/etc/fstab' ? [] : ['-T', fstab]} ${options}`;
}

/** Some options cannot change while mounted. Unmounting is safe only when fstab says how to mount again. */
function remount(args: MountArguments, { path }: MountPoint): Command {
  if (args.state !== 'mounted' && args.opts) return mount(args, '-o', `remount,${args.opts}`, path);
  const inPlace = mount(args, '-o', 'remount', path);
  return args.state === 'ephemeral' ? inPlace : sh`${inPlace} || { umount ${path} && ${mount(args, path)}; }`;
}

function mountEphemeral(args: MountArguments, point: MountPoint): Command {
  const { src = '', fstype = '', opts } = args;
  if (point.source === undefined) {
    return sh`mkdir -p ${point.path} && mount -t ${fstype} ${flag('-o', opts)} -- ${src} ${point.path}`;
  }
  if (point.source === src || point.isBoundToSource) return remount(args, point);
  throw new ModuleFailure(`${point.path} is already mounted from ${point.source}, not ${src}: unmount it first`);
}

/** An entry that cannot be mounted would stop the next boot, so fstab is put back. */
function mountOrRestore(args: MountArguments, point: MountPoint, edit: Inspection, restore: Restore): Inspection {
  if (point.source !== undefined && !edit.apply) return {};
  const { path } = point;
  const mountAfresh = sh`mkdir -p ${path} && ${mount(args, path)} || { ${point.exists ? sh`:` : sh`rmdir ${path}`}; false; }`;
  return {
    async apply(host) {
      const output = await runTool(host, point.source === undefined ? mountAfresh : remount(args, point));
      if (output.exitCode !== 0) await restore(host);
      checked(output, `Error mounting ${path}: `);
    },
  };
}

type Restore = (host: Host) => Promise<unknown>;

async function inspectFstab(args: MountArguments, point: MountPoint, context: ModuleContext): Promise<Inspection[]> {
  const file = await readTextState(context.host, args.fstab);
  const before = file.text ?? '';
  const isRemoval = args.state === 'absent' || args.state === 'absent_from_fstab';
  const after = isRemoval
    ? withoutEntry(before, point.path, args.src)
    : withEntry(before, wantedEntry(args, point.path));
  const change =
    after === before
      ? {}
      : convergeText(file, after, { backup: args.backup }, ({ backupFile = '' }) => ({ backup_file: backupFile }));
  const edit = args.opts_no_log ? { ...change, diffs: [] } : change;
  if (args.state === 'mounted') {
    const restore: Restore = async (host) =>
      convergeText(await readTextState(host, args.fstab), before, {}).apply?.(host);
    return [edit, mountOrRestore(args, point, edit, restore)];
  }
  if (args.state !== 'absent' || !edit.apply) return [edit];
  const unmount = point.source === undefined ? undefined : sh`umount ${point.path}`;
  // The entry goes last of all that can be retried: without it, a second run would leave the mount alone.
  return [byRunning(unmount), edit, byRunning(point.exists ? sh`rmdir ${point.path}` : undefined)];
}

async function inspectState(args: MountArguments, point: MountPoint, context: ModuleContext): Promise<Inspection[]> {
  if (args.state === 'unmounted') return [byRunning(point.source === undefined ? undefined : sh`umount ${point.path}`)];
  if (args.state === 'remounted') return [byRunning(remount(args, point))];
  if (args.state === 'ephemeral') return [byRunning(mountEphemeral(args, point))];
  return inspectFstab(args, point, context);
}

export const mountModule = defineModule({
  name: 'ansible.posix.mount',
  summary: 'Keeps an entry in fstab, and mounts or unmounts it.',
  arguments: mountArguments,
  requiredIf: [
    ['state', 'mounted', ['src', 'fstype']],
    ['state', 'present', ['src', 'fstype']],
    ['state', 'ephemeral', ['src', 'fstype']],
  ],
  async inspect(args, context) {
    const point = await readMountPoint(args, context);
    const { name, opts, dump, passno } = wantedEntry(args, point.path);
    const result = {
      name,
      src: args.src,
      fstype: args.fstype,
      opts: args.opts_no_log ? 'VALUE_SPECIFIED_IN_NO_LOG_PARAMETER' : opts,
      dump,
      passno,
      fstab: args.fstab,
      boot: args.boot ? 'yes' : 'no',
      backup_file: '',
    };
    return combine(result, await inspectState(args, point, context));
  },
});
