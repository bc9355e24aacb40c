import { defineModule, ModuleFailure } from '../../../engine/module.js';
import { sh } from '../../../transport/command.js';
import { checked, readTool, requireTool, words } from '../../support/system-tools.js';
import { runWhenUnlocked } from '../package-lock.js';
import { DEFAULT_LOCK_TIMEOUT } from './apt-arguments.js';

export const dpkgSelectionsModule = defineModule({
  name: 'ansible.builtin.dpkg_selections',
  summary: 'Holds or releases a Debian package, or marks it for removal.',
  arguments: {
    name: { type: 'str', required: true },
    selection: { type: 'str', required: true, choices: ['install', 'hold', 'deinstall', 'purge'] },
  },
  async inspect({ name, selection }, context) {
    const listing = requireTool('dpkg', await readTool(context.host, sh`dpkg --get-selections -- ${name}`));
    const [, before] = words(listing.stdout);
    if (before === undefined)
      throw new ModuleFailure(`Failed to find package '${name}' to perform selection '${selection}'.`);
    const result = { before, after: selection };
    if (before === selection) return { result };
    return {
      result,
      diffs: [{ before: `${before}\n`, after: `${selection}\n` }],
      async apply(host) {
        const input = (): string => `${name} ${selection}\n`;
        checked(await runWhenUnlocked(host, sh`dpkg --set-selections`, DEFAULT_LOCK_TIMEOUT, context, input));
      },
    };
  },
});
