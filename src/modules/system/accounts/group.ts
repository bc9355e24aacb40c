import { defineModule } from '../../../engine/module.js';
import { sh, type Command } from '../../../transport/command.js';
import type { PlainRecord } from '../../../values/plain.js';
import { flag, readTool, runSteps } from '../../support/system-tools.js';
import { loginDefaults, lookUpFor, parseGroups, type Group } from './database.js';

export const groupModule = defineModule({
  name: 'ansible.builtin.group',
  summary: 'Adds, renumbers and removes groups.',
  arguments: {
    name: { type: 'str', required: true },
    state: { type: 'str', default: 'present', choices: ['absent', 'present'] },
    gid: { type: 'int' },
    gid_min: { type: 'int' },
    gid_max: { type: 'int' },
    system: { type: 'bool', default: false },
    non_unique: { type: 'bool', default: false },
    force: { type: 'bool', default: false },
    local: { type: 'bool', default: false },
  },
  requiredIf: [['non_unique', true, ['gid']]],
  async inspect(args, { host: reader }) {
    const { name, state, gid, system } = args;
    const tool = (program: string): string => (args.local ? `l${program}` : program);
    const find = (entries: string): Group | undefined => parseGroups(entries).find((group) => group.name === name);
    const describe = (group: Group | undefined): PlainRecord => ({
      name,
      state,
      ...(group && { gid: group.gid, system }),
    });
    const current = find((await readTool(reader, lookUpFor(args, 'group', name))).stdout);

    const gidOptions = [...flag('-g', gid), ...flag('-o', args.non_unique)];
    let change: Command | undefined;
    if (state === 'absent') {
      change = current && sh`${tool('groupdel')} ${flag('-f', args.force)} -- ${name}`;
    } else if (!current) {
      const range = loginDefaults({ GID_MIN: args.gid_min, GID_MAX: args.gid_max });
      change = sh`${tool('groupadd')} ${gidOptions} ${flag('-r', system)} ${range} -- ${name}`;
    } else if (gid !== undefined && gid !== current.gid) {
      change = sh`${tool('groupmod')} ${gidOptions} -- ${name}`;
    }
    if (!change) return { result: describe(current) };
    return {
      result: current && state === 'present' ? describe(current) : {},
      async apply(host) {
        const { stdout } = await runSteps(host, [
          change,
          state === 'present' ? lookUpFor(args, 'group', name) : undefined,
        ]);
        return describe(find(stdout));
      },
    };
  },
});
