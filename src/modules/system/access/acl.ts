import { defineModule, ModuleFailure } from '../../../engine/module.js';
import { sh } from '../../../transport/command.js';
import { nonEmptyLines } from '../../../transport/probe.js';
import { hostPath } from '../../support/host-path.js';
import { checked, flag, probe, requireTool, runSteps } from '../../support/system-tools.js';

const MASK_FLAGS = { default: [], mask: ['--mask'], no_mask: ['--no-mask'] };

interface Entry {
  readonly isDefault: boolean;
  readonly etype: string | undefined;
  readonly entity: string;
  readonly permissions: string | undefined;
}

function parseEntry(entry: string): Entry {
  const fields = entry.split(':');
  const isDefault = /^d/.test(entry);
  const [etype, entity, permissions, ...extra] = fields.slice(Number(isDefault));
  if (entity === undefined || extra.length > 0)
    throw new ModuleFailure(`entry must be [default:]TYPE:NAME[:PERMISSIONS], not '${entry}'`);
  return { isDefault, etype, entity, permissions: permissions || undefined };
}

export const aclModule = defineModule({
  name: 'ansible.posix.acl',
  summary: "Sets, removes or lists the entries of a file's POSIX access control list.",
  arguments: {
    path: { type: 'path', required: true, aliases: ['name'] },
    state: { type: 'str', default: 'query', choices: ['absent', 'present', 'query'] },
    entry: { type: 'str' },
    etype: { type: 'str', choices: ['group', 'mask', 'other', 'user'] },
    entity: { type: 'str', default: '' },
    permissions: { type: 'str' },
    default: { type: 'bool', default: false },
    follow: { type: 'bool', default: true },
    recursive: { type: 'bool', default: false, aliases: ['recurse'] },
    recalculate_mask: { type: 'str', default: 'default', choices: ['default', 'mask', 'no_mask'] },
  },
  async inspect(args, { host }) {
    const { state } = args;
    if (args.entry && (args.etype || args.entity || args.permissions))
      throw new ModuleFailure("'entry' MUST NOT be set when 'entity', 'etype' or 'permissions' are set.");
    if (state === 'query' && (args.entry || args.recursive || args.recalculate_mask !== 'default'))
      throw new ModuleFailure("'entry', 'recursive' and 'recalculate_mask' MUST NOT be set when 'state=query'.");
    const { isDefault, etype, entity, permissions } = args.entry
      ? parseEntry(args.entry)
      : { ...args, isDefault: false };
    if (state !== 'query' && !etype) throw new ModuleFailure(`'etype' MUST be set when 'state=${state}'.`);
    if (state === 'absent' && permissions)
      throw new ModuleFailure("'permissions' MUST NOT be set when 'state=absent'.");
    if (state === 'present' && !permissions) throw new ModuleFailure("'permissions' MUST be set when 'state=present'.");

    const entry = [etype, entity, ...(permissions ? [permissions] : [])].join(':');
    const path = hostPath(args.path);
    const scope = [
      ...flag('-d', isDefault || args.default),
      ...flag('--recursive', args.recursive),
      ...flag('--physical', !args.follow),
    ];
    const list = sh`getfacl --omit-header --absolute-names ${scope} -- ${path}`;
    const change = sh`${scope} ${MASK_FLAGS[args.recalculate_mask]} ${state === 'present' ? '-m' : '-x'} ${entry} -- ${path}`;
    const answers = await probe(host, {
      exists: sh`[ -e ${path} ]`,
      list,
      trial: state === 'query' ? undefined : sh`setfacl --test ${change}`,
    });
    if (answers.exists.exitCode !== 0) throw new ModuleFailure(`Path not found or not accessible: ${args.path}`);
    const entriesIn = (listing: string): string[] => listing.replace(/\n$/, '').split('\n').slice(0, -1);
    const acl = entriesIn(checked(requireTool('getfacl', answers.list)).stdout);
    const result = { msg: state === 'query' ? 'current acl' : `${entry} is ${state}`, acl };
    // setfacl ends the line of a file that would stay as it is with two stars.
    if (nonEmptyLines(checked(answers.trial).stdout).every((line) => line.endsWith('*,*'))) return { result };
    return {
      result,
      apply: async (writable) => ({ acl: entriesIn((await runSteps(writable, [sh`setfacl ${change}`, list])).stdout) }),
    };
  },
});
