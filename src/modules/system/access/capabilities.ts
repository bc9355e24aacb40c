import { defineModule, ModuleFailure } from '../../../engine/module.js';
import { sh } from '../../../transport/command.js';
import { assignPath, hostPath } from '../../support/host-path.js';
import { checked, readTool, requireTool, runSteps, words } from '../../support/system-tools.js';

const CLAUSE = /^([\w,]*)((?:[-+=][eip]*)+)$/;

/** The flags, in the order `eip`, that a text of cap_from_text(3) gives one capability. */
export function flagsOf(capability: string, text: string): string {
  let flags = '';
  for (const clause of words(text.toLowerCase())) {
    const [, names = '', actions = ''] = CLAUSE.exec(clause) ?? [];
    if (!names.split(',').some((name) => ['', 'all', capability].includes(name))) continue;
    for (const [, operator, letters = ''] of actions.matchAll(/([-+=])([eip]*)/g)) {
      const stays = (letter: string): boolean => operator !== '=' && flags.includes(letter);
      flags = ['e', 'i', 'p']
        .filter((letter) => (letters.includes(letter) ? operator !== '-' : stays(letter)))
        .join('');
    }
  }
  return flags;
}

export const capabilitiesModule = defineModule({
  name: 'community.general.capabilities',
  summary: 'Gives a program a Linux capability, or takes one away.',
  arguments: {
    path: { type: 'path', required: true, aliases: ['key'] },
    capability: { type: 'str', required: true, aliases: ['cap'] },
    state: { type: 'str', default: 'present', choices: ['absent', 'present'] },
  },
  async inspect({ path, capability, state }, { host }) {
    const clause = capability.trim().toLowerCase();
    const [, list = '', actions] = CLAUSE.exec(state === 'absent' ? clause.replace(/([-+=].*)?$/, '=') : clause) ?? [];
    if (!list || !actions)
      throw new ModuleFailure(
        `capability must be a name with an operator and flags, such as cap_net_raw+ep, not '${capability}'`,
      );
    const names = list.split(',');
    const wanted = flagsOf(names[0]!, list + actions);

    const read = sh`${assignPath('file', hostPath(path))}
[ -f "$file" ] && [ ! -L "$file" ] || { echo "$file is not a regular file" >&2; exit 1; }
found=$(getcap "$file") && printf %s "\${found#"$file"}"`;
    const output = checked(
      requireTool('getcap', await readTool(host, read)),
      `Unable to get capabilities of ${path}: `,
    );
    if (output.stderr) throw new ModuleFailure(`Unable to get capabilities of ${path}: ${output.stderr}`);
    const found = output.stdout.trim();
    if (names.every((name) => flagsOf(name, found) === wanted)) return { result: { state } };

    // A later clause overrides an earlier one.
    const text = `${found} ${list}=${wanted}`.trim();
    const isEmpty = ['all', ...(text.match(/\w+/g) ?? [])].every((name) => flagsOf(name, text) === '');
    return {
      result: { state, msg: 'capabilities changed' },
      async apply(writable) {
        return { stdout: (await runSteps(writable, [sh`setcap ${isEmpty ? '-r' : text} ${hostPath(path)}`])).stdout };
      },
    };
  },
});
