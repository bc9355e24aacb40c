import type { Arguments } from '../../../engine/argument-spec.js';
import { defineModule, ModuleFailure } from '../../../engine/module.js';
import { sh, type Command } from '../../../transport/command.js';
import type { Host } from '../../../transport/host.js';
import { convergeText } from '../../support/converge-file.js';
import { decodeBytes } from '../../../values/codecs.js';
import { hostPath } from '../../support/host-path.js';
import { CONTENT_LIMIT, contentOf, readPaths } from '../../support/read-path.js';
import { flag, requireTool, runTool, words } from '../../support/system-tools.js';
import { kernelValue, procPath, settingIn, withSetting } from './sysctl-file.js';

const sysctlArguments = {
  name: { type: 'str', required: true, aliases: ['key'] },
  value: { type: 'str', aliases: ['val'] },
  state: { type: 'str', default: 'present', choices: ['present', 'absent'] },
  reload: { type: 'bool', default: true },
  sysctl_set: { type: 'bool', default: false },
  ignoreerrors: { type: 'bool', default: false },
  sysctl_file: { type: 'path', default: '/etc/sysctl.conf' },
} as const;

function wantedValue({ name, value, state }: Arguments<typeof sysctlArguments>): string | undefined {
  if (name.trim() === '') throw new ModuleFailure('name cannot be blank');
  if (state === 'absent') return undefined;
  if (!value?.trim()) throw new ModuleFailure('value cannot be blank');
  if (/\n/.test(name.trim() + value.trim())) throw new ModuleFailure('name and value must be one line each');
  return kernelValue(value);
}

async function runSysctl(host: Host, options: Command, failure: string): Promise<void> {
  const { exitCode, stdout, stderr } = requireTool('sysctl', await runTool(host, sh`sysctl ${options}`));
  // Some versions exit with 0 when the kernel refuses a value.
  if (exitCode !== 0 || /^sysctl: setting key .*: (Invalid argument|Read-only file system)$/m.test(stderr)) {
    throw new ModuleFailure(`${failure}: ${stdout}${stderr}`);
  }
}

export const sysctlModule = defineModule({
  name: 'ansible.posix.sysctl',
  summary: 'Keeps a kernel setting in a sysctl file, and in the running kernel.',
  arguments: sysctlArguments,
  requiredIf: [['state', 'present', ['value']]],
  async inspect(args, { host: reader }) {
    const name = args.name.trim();
    const value = wantedValue(args);
    const [file, kernel] = await readPaths(reader, [args.sysctl_file, procPath(name)], { contentUpTo: CONTENT_LIMIT });
    const text = decodeBytes(contentOf(file!) ?? Buffer.alloc(0));
    const running = kernel!.content?.toString() ?? '';
    const kernelDiffers = value !== undefined && words(running).join(' ') !== words(value).join(' ');
    const fileDiffers = settingIn(text, name) !== value;
    if (!fileDiffers && !(kernelDiffers && (args.reload || args.sysctl_set))) return {};

    const edit = fileDiffers ? convergeText(file!, withSetting(text, name, value), {}) : {};
    const lenient = flag('-e', args.ignoreerrors);
    return {
      diffs: edit.diffs ?? [],
      async apply(host) {
        // A value that the kernel refuses must not reach the file.
        if (args.sysctl_set && kernelDiffers) {
          await runSysctl(host, sh`${lenient} -w ${`${name}=${value}`}`, `setting ${name} failed`);
        }
        await edit.apply?.(host);
        if (args.reload)
          await runSysctl(host, sh`${lenient} -p ${hostPath(args.sysctl_file)}`, 'Failed to reload sysctl');
      },
    };
  },
});
