import { defineModule, ModuleFailure } from '../../../engine/module.js';
import { sh, type Command } from '../../../transport/command.js';
import { splitShellWords } from '../../../values/shell-words.js';
import { byRunning } from '../../support/combine.js';
import { checked, flag, probe, words } from '../../support/system-tools.js';
import { lvmReport } from './lvm.js';
import { parseSize, resizeTo, wantedExtents, type Size } from './volume-size.js';

const GROUPS = lvmReport('vgs', ['vg_name', 'vg_extent_size', 'vg_extent_count', 'vg_free_count']);
const VOLUMES = lvmReport('lvs', ['vg_name', 'lv_name', 'lv_size', 'lv_attr', 'origin', 'stripes']);

/** LVM works out a new volume's share itself, and so allows for mirrors and metadata. */
function sizeOptions({ sign, amount, unit }: Size, byteFlag: string): string[] {
  if (sign === '-') throw new ModuleFailure('A new volume cannot have a negative size');
  if (typeof unit === 'number') return [byteFlag, `${Math.ceil((amount * unit) / 512)}s`];
  if (byteFlag === '-V') throw new ModuleFailure('Thin volume sizing with percentage not supported.');
  return ['-l', `${amount}%${unit}`];
}

export const lvolModule = defineModule({
  name: 'community.general.lvol',
  summary: 'Makes, resizes, activates or removes an LVM volume, snapshot or thin pool.',
  arguments: {
    vg: { type: 'str', required: true },
    lv: { type: 'str' },
    thinpool: { type: 'str' },
    snapshot: { type: 'str' },
    size: { type: 'str' },
    state: { type: 'str', default: 'present', choices: ['absent', 'present'] },
    active: { type: 'bool', default: true },
    pvs: { type: 'str[]' },
    opts: { type: 'str' },
    shrink: { type: 'bool', default: true },
    resizefs: { type: 'bool', default: false },
    force: { type: 'bool', default: false },
  },
  requiredOneOf: [['lv', 'thinpool']],
  async inspect(args, { host }) {
    const { vg, lv, thinpool, snapshot, state, active, force } = args;
    // With an empty name, LVM would act on the whole group, and an empty snapshot would stand for its origin.
    const odd = [vg, lv, thinpool, snapshot].find((each) => each !== undefined && !/^[\w+.][\w+.-]*$/.test(each));
    if (odd !== undefined) throw new ModuleFailure(`'${odd}' cannot name a volume or a volume group`);
    const size = args.size ? parseSize(args.size) : undefined;
    const pvs = (args.pvs ?? []).flatMap(words);
    const answers = await probe(host, {
      groups: GROUPS.question,
      volumes: VOLUMES.question,
      extents: size?.unit === 'PVS' && pvs.length > 0 ? sh`pvs --noheadings -o pv_pe_count ${pvs}` : undefined,
    });
    const group = GROUPS.rows(answers.groups).find(({ vg_name }) => vg_name === vg);
    if (!group && state === 'absent') return { result: { stdout: `Volume group ${vg} does not exist.` } };
    if (!group) throw new ModuleFailure(`Volume group ${vg} does not exist.`);
    const volumes = VOLUMES.rows(answers.volumes).filter(({ vg_name }) => vg_name === vg);
    const named = (wanted: string | undefined): (typeof volumes)[number] | undefined =>
      volumes.find(({ lv_name }) => lv_name === wanted);
    const name = (snapshot ?? lv ?? thinpool)!;
    const [volume, path] = [named(name), `${vg}/${name}`];
    if (snapshot && volume && volume.origin !== lv) throw new ModuleFailure(`${path} is no snapshot of ${lv}`);

    if (state === 'absent') {
      if (volume && !force) throw new ModuleFailure(`Sorry, no removal of logical volume ${name} without force=true.`);
      return byRunning(volume && sh`lvremove --force ${path}`);
    }
    const activation = sh`lvchange --activate ${active ? 'y' : 'n'} ${path}`;
    if (!volume) {
      const source = snapshot ? lv : lv && thinpool;
      if ((snapshot || source) && !named(source))
        throw new ModuleFailure(`${source} does not exist in volume group ${vg}.`);
      if (!size && !(snapshot && named(lv)?.lv_attr.startsWith('V'))) throw new ModuleFailure('No size given.');
      const sized = size ? sizeOptions(size, source && !snapshot ? '-V' : '-L') : [];
      const place = snapshot
        ? ['-s', '-n', snapshot, `${vg}/${lv}`]
        : [...flag('-n', lv), ...(thinpool ? ['-T', `${vg}/${thinpool}`] : [vg])];
      const create = sh`lvcreate --yes ${sized} ${splitShellWords(args.opts ?? '')} ${place} ${pvs}`;
      return { ...byRunning(create, active ? undefined : activation), result: { msg: '' } };
    }

    const extentBytes = Number(group.vg_extent_size);
    const extentsOf = ({ lv_size }: typeof volume): number => Math.round(Number(lv_size) / extentBytes);
    const current = extentsOf(volume);
    let resize: Command | undefined;
    if (size) {
      const [VG, FREE] = [Number(group.vg_extent_count), Number(group.vg_free_count)];
      const PVS = words(checked(answers.extents).stdout).reduce((sum, count) => sum + Number(count), 0) || VG;
      const ORIGIN = snapshot ? extentsOf(named(lv)!) : undefined;
      const exact = wantedExtents(size, current, { extentBytes, VG, FREE, PVS, ORIGIN });
      // LVM rounds to whole stripes: a size up, and a share down.
      const stripes = Math.max(Number(volume.stripes), 1);
      const isRounded =
        exact < current ? current - exact < stripes : typeof size.unit !== 'number' && exact - current < stripes;
      const wanted = isRounded ? undefined : resizeTo(name, current, exact, args);
      const tool = exact > current ? ['lvextend'] : ['lvreduce', '--force'];
      const amount = size.sign === '+' && typeof size.unit !== 'number' ? `+${size.amount}%${size.unit}` : wanted;
      resize =
        wanted === undefined
          ? undefined
          : sh`${tool} ${flag('--resizefs', args.resizefs)} -l ${amount!} ${path} ${pvs} </dev/null`;
    }
    const isSwitched = (volume.lv_attr[4] === 'a') !== active && !(active && volume.lv_attr[9] === 'k');
    const steps = [resize, isSwitched ? activation : undefined];
    return {
      ...byRunning(...(active ? steps.reverse() : steps)),
      result: { vg, lv: name, size: Number(volume.lv_size) / (typeof size?.unit === 'number' ? size.unit : 2 ** 20) },
    };
  },
});
