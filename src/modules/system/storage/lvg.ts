import { defineModule, ModuleFailure } from '../../../engine/module.js';
import { sh, type Command } from '../../../transport/command.js';
import type { HostReader } from '../../../transport/host.js';
import { splitShellWords } from '../../../values/shell-words.js';
import { byRunning } from '../../support/combine.js';
import { checked, probe } from '../../support/system-tools.js';
import { lvmReport } from './lvm.js';
import { describeContent, signatureQuestion, signaturesIn } from './signatures.js';

const GROUPS = lvmReport('vgs', ['vg_name', 'lv_count', 'vg_extent_size', 'vg_missing_pv_count']);
const DISKS = lvmReport('pvs', ['pv_name', 'vg_name', 'pv_size', 'dev_size', 'pe_start', 'pv_used']);
const VOLUMES = lvmReport('lvs', ['vg_name', 'lv_attr']);

/** One name for each device, whichever link was given. Undefined where there is no such device. */
async function realPaths(host: HostReader, paths: readonly string[]): Promise<(string | undefined)[]> {
  const print = sh`for each in ${paths}; do if [ -e "$each" ]; then readlink -f -- "$each" || exit; else echo; fi; done`;
  const lines = checked((await probe(host, { print })).print).stdout.split('\n');
  return paths.map((_, index) => lines[index] || undefined);
}

async function requireBlank(host: HostReader, devices: readonly string[]): Promise<void> {
  if (devices.length === 0) return;
  const answers = await probe(host, Object.fromEntries(devices.map((device) => [device, signatureQuestion(device)])));
  for (const device of devices) {
    const content = describeContent(signaturesIn(device, answers[device]!));
    if (content) throw new ModuleFailure(`${device} is already used as ${content}, use force=true to overwrite`);
  }
}

export const lvgModule = defineModule({
  name: 'community.general.lvg',
  summary: 'Makes, extends, reduces, activates or removes an LVM volume group.',
  arguments: {
    vg: { type: 'str', required: true },
    pvs: { type: 'str[]' },
    state: { type: 'str', default: 'present', choices: ['absent', 'present', 'active', 'inactive'] },
    pesize: { type: 'str', default: '4' },
    pv_options: { type: 'str', default: '' },
    vg_options: { type: 'str', default: '' },
    pvresize: { type: 'bool', default: false },
    remove_extra_pvs: { type: 'bool', default: true },
    force: { type: 'bool', default: false },
  },
  async inspect(args, { host, checkMode }) {
    const { vg, state, force } = args;
    if (!/^[\w+.][\w+.-]*$/.test(vg)) throw new ModuleFailure(`'${vg}' cannot name a volume group`);
    const answers = await probe(host, { groups: GROUPS.question, disks: DISKS.question, volumes: VOLUMES.question });
    const [group, namesake] = GROUPS.rows(answers.groups).filter(({ vg_name }) => vg_name === vg);
    if (namesake) throw new ModuleFailure(`Two volume groups are named ${vg}: rename one with vgrename`);
    if (state === 'absent') {
      // In check mode, the volumes that earlier tasks remove are still there.
      if (group && group.lv_count !== '0' && !force && !checkMode)
        throw new ModuleFailure(`Refuse to remove non-empty volume group ${vg} without force=true`);
      return byRunning(group && sh`vgremove --force ${vg}`);
    }

    const given = (args.pvs ?? []).map((path) => path.trim()).filter(Boolean);
    if (!group && given.length === 0) throw new ModuleFailure('No physical volumes given.');
    const listed = DISKS.rows(answers.disks);
    const paths = await realPaths(host, [...given, ...listed.map(({ pv_name }) => pv_name)]);
    const lost = given.find((_, index) => !paths[index]);
    if (lost) throw new ModuleFailure(`Device ${lost} not found.`);
    const wanted = [...new Set(paths.slice(0, given.length) as string[])];
    const disks = listed.map((disk, index) => ({ ...disk, path: paths[given.length + index] ?? '' }));
    const taken = disks.find(({ path, vg_name }) => wanted.includes(path) && vg_name && vg_name !== vg);
    if (taken) throw new ModuleFailure(`Device ${taken.pv_name} is already in ${taken.vg_name} volume group.`);

    const own = disks.filter(({ vg_name }) => vg_name === vg);
    const added = wanted.filter((device) => !own.some(({ path }) => path === device));
    const fresh = added.filter((device) => !disks.some(({ path }) => path === device));
    if (!force) await requireBlank(host, fresh);
    const extra = args.remove_extra_pvs && wanted.length > 0 ? own.filter(({ path }) => !wanted.includes(path)) : [];
    const busy = extra.find(({ pv_used }) => Number(pv_used) > 0);
    if (busy)
      throw new ModuleFailure(
        `${busy.pv_name} is not in pvs, but still holds data of ${vg}: list it, or empty it with pvmove`,
      );
    const grown = own.filter(
      (disk) =>
        args.pvresize &&
        !extra.includes(disk) &&
        Number(disk.dev_size) - Number(disk.pe_start) - Number(disk.pv_size) >= Number(group?.vg_extent_size),
    );
    // A volume that skips activation, such as a thin snapshot, has a k.
    const volumes = VOLUMES.rows(answers.volumes).filter(
      ({ vg_name, lv_attr }) => vg_name === vg && lv_attr[9] !== 'k',
    );
    const isSwitched =
      state !== 'present' && volumes.some(({ lv_attr }) => (lv_attr[4] === 'a') !== (state === 'active'));

    const when = (items: readonly unknown[], command: Command): Command | undefined =>
      items.length > 0 ? command : undefined;
    return byRunning(
      when(fresh, sh`pvcreate -f ${splitShellWords(args.pv_options)} ${fresh}`),
      group
        ? when(added, sh`vgextend ${vg} ${added}`)
        : sh`vgcreate ${splitShellWords(args.vg_options)} -s ${args.pesize} ${vg} ${added}`,
      when(grown, sh`pvresize ${grown.map(({ pv_name }) => pv_name)}`),
      when(extra, sh`vgreduce ${vg} ${extra.map(({ pv_name }) => pv_name)}`),
      isSwitched ? sh`vgchange --activate ${state === 'active' ? 'y' : 'n'} ${vg}` : undefined,
    );
  },
});
