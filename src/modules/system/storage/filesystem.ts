import { defineModule, ModuleFailure, type Inspection } from '../../../engine/module.js';
import { script, sh, type Command } from '../../../transport/command.js';
import type { HostReader } from '../../../transport/host.js';
import { splitShellWords } from '../../../values/shell-words.js';
import { byRunning } from '../../support/combine.js';
import { operand } from '../../support/host-path.js';
import { probe, requireTool, runSteps } from '../../support/system-tools.js';
import { FILESYSTEM_TYPES, type FilesystemType } from './filesystem-types.js';
import { describeContent, signatureQuestion, signaturesIn } from './signatures.js';

const on = (device: string, command: Command): Command => script([sh`device=${device}`, command]);

async function inspectGrowth(
  host: HostReader,
  device: string,
  { size, grow }: FilesystemType['growth'] & {},
): Promise<Inspection> {
  const answers = await probe(host, {
    used: on(device, size),
    available: on(
      device,
      sh`if [ -b "$device" ]; then blockdev --getsize64 "$device"; else stat -L -c %s "$device"; fi`,
    ),
  });
  const [used = 0, available = 0] = [answers.used, answers.available].map(({ stdout, stderr }) => {
    if (Number(stdout) > 0) return Number(stdout);
    throw new ModuleFailure(`Cannot read the size of ${device}: ${stderr.trim()}`);
  });
  // These tools would also shrink. A remainder of less than this is no room for any of them.
  if (available - used < 2 ** 20) return { result: { msg: `The file system is using the whole device ${device}` } };
  return {
    async apply(writable) {
      const { stdout } = await runSteps(writable, [on(device, grow)]);
      const after = await probe(writable, { used: on(device, size) });
      return { msg: stdout, changed: Number(after.used.stdout) !== used };
    },
  };
}

export const filesystemModule = defineModule({
  name: 'community.general.filesystem',
  summary: 'Makes, grows or wipes the file system of a device or an image file.',
  arguments: {
    dev: { type: 'path', required: true, aliases: ['device'] },
    fstype: { type: 'str', aliases: ['type'], choices: Object.keys(FILESYSTEM_TYPES) },
    state: { type: 'str', default: 'present', choices: ['present', 'absent'] },
    opts: { type: 'str' },
    force: { type: 'bool', default: false },
    resizefs: { type: 'bool', default: false },
    uuid: { type: 'str' },
  },
  requiredIf: [['state', 'present', ['fstype']]],
  mutuallyExclusive: [['resizefs', 'uuid']],
  async inspect({ dev, fstype = '', state, opts = '', force, resizefs, uuid }, { host }) {
    const device = operand(dev);
    const type = FILESYSTEM_TYPES[fstype];
    const answers = await probe(host, {
      exists: sh`[ -e ${device} ]`,
      signatures: signatureQuestion(device),
      program: type && sh`command -v ${type.make[0]!} || exit 127`,
      // The kernel's own list has swap areas, and follows other names of the device.
      users: sh`if [ -b ${device} ]; then lsblk -nr -o MOUNTPOINT ${device}; else losetup -n -O NAME -j ${device}; fi`,
    });
    if (answers.exists.exitCode !== 0) {
      if (state === 'absent') return { result: { msg: `Device ${dev} not found.` } };
      throw new ModuleFailure(`Device ${dev} not found.`);
    }
    const found = signaturesIn(dev, answers.signatures);
    const refuseIfInUse = (): void => {
      const user = answers.users.stdout.trim().split('\n')[0];
      if (user) throw new ModuleFailure(`${dev} is in use (${user}), so it is left as it is: release it first`);
    };
    if (state === 'absent' || !type) {
      if (!found.type) return {};
      refuseIfInUse();
      return byRunning(sh`wipefs --all ${device}`);
    }

    if (uuid && !type.identity) throw new ModuleFailure(`uuid is not supported for ${fstype}`);
    if (found.type === (type.signature ?? fstype) && !force) {
      if (uuid)
        return byRunning(found.uuid === uuid.toLowerCase() ? undefined : on(device, type.identity!.change(uuid)));
      if (!resizefs) return {};
      if (!type.growth) throw new ModuleFailure(`resizefs is not supported for ${fstype}`);
      return inspectGrowth(host, device, type.growth);
    }
    const content = describeContent(found);
    if (content && !force)
      throw new ModuleFailure(`'${dev}' is already used as ${content}, use force=true to overwrite`);
    refuseIfInUse();
    requireTool(type.make[0]!, answers.program);
    const options = splitShellWords(opts);
    const identity = uuid && !/(^|\s)-U|uuid=/.test(opts) ? type.identity!.atCreation(uuid) : [];
    return byRunning(sh`${type.make} ${options} ${identity} ${device} </dev/null`);
  },
});
