import { defineModule, ModuleFailure } from '../../engine/module.js';
import { sh, type Command } from '../../transport/command.js';
import type { ToolOutput } from '../../transport/probe.js';
import type { PlainRecord } from '../../values/plain.js';
import { checked, flag, probe, readTool, requireTool, runTool, words } from '../support/system-tools.js';
import { refuseOptionLike } from './names.js';

/** The packages in lines such as `(1/2) Installing curl (8.5.0-r0)`. */
export function packagesIn(output: string): string[] {
  return Array.from(output.matchAll(/^\( *\d+\/\d+\) (?:Updating pinning|\S+) (\S+)/gm), ([, name]) => name!);
}

/** Without a version or a repository's tag. */
const nameIn = (constraint: string): string => constraint.replace(/[@<>=~].*/, '');

export const apkModule = defineModule({
  name: 'community.general.apk',
  summary: "Installs, upgrades and removes Alpine's packages.",
  arguments: {
    name: { type: 'str[]' },
    state: { type: 'str', default: 'present', choices: ['present', 'absent', 'latest', 'installed', 'removed'] },
    update_cache: { type: 'bool', default: false },
    upgrade: { type: 'bool', default: false },
    available: { type: 'bool', default: false },
    no_cache: { type: 'bool', default: false },
    repository: { type: 'str[]' },
    world: { type: 'str', default: '/etc/apk/world' },
  },
  async inspect(args, { host, checkMode }) {
    const { state, update_cache, upgrade } = args;
    if (args.name && upgrade) throw new ModuleFailure('parameters are mutually exclusive: name|upgrade');
    if (!args.name && !upgrade && !update_cache)
      throw new ModuleFailure('one of the following is required: name, update_cache, upgrade');
    const names = (args.name ?? []).flatMap(words);
    refuseOptionLike(names);
    const sources = args.repository?.flatMap((url) => ['--repository', url]).concat('--repositories-file', '/dev/null');
    const apk = sh`apk --no-progress ${flag('--no-cache', args.no_cache)} ${sources ?? []}`;

    const answers = await probe(host, { installed: sh`apk info`, world: sh`cat -- ${args.world}` });
    const installed = words(checked(requireTool('apk', answers.installed)).stdout);
    const world = words(checked(answers.world).stdout);
    const isListed = (name: string): boolean => world.some((entry) => entry === name || nameIn(entry) === name);
    const isRemoval = state === 'absent' || state === 'removed';
    const due = isRemoval
      ? names.map(nameIn).filter((name) => isListed(name) || installed.includes(name))
      : names.filter((name) => !isListed(name));
    // A pin in the world file stays as it is.
    const pinned = names.map((name) => world.find((entry) => nameIn(entry) === name) ?? name);
    const operation = upgrade
      ? ['upgrade', ...flag('--available', args.available)]
      : state === 'latest' && names.length > 0
        ? ['add', '--upgrade', ...pinned]
        : due.length > 0
          ? [...(isRemoval ? ['del', '--purge'] : ['add']), ...due]
          : undefined;

    const command = (isTrial: boolean): Command => sh`${apk} ${flag('--simulate', isTrial)} ${operation!} </dev/null`;
    const report = (output: ToolOutput): PlainRecord => {
      const { stdout, stderr } = checked(output, `failed to ${operation![0]} ${names.join(' ')}: `);
      if (/not removed due to/.test(stdout))
        throw new ModuleFailure(`failed to remove ${due.join(' ')}: ${stdout}`, { stdout, stderr });
      const packages = packagesIn(stdout);
      return { changed: packages.length > 0 || due.length > 0, packages, stdout, stderr };
    };
    const isRefreshOnly = !args.name && !upgrade;
    if (checkMode)
      return { result: operation ? report(await readTool(host, command(true))) : { changed: isRefreshOnly } };
    if (!operation && !update_cache) return {};
    return {
      async apply(writable) {
        if (update_cache) checked(await runTool(writable, sh`${apk} update`), 'could not update package db: ');
        return operation ? report(await runTool(writable, command(false))) : { changed: isRefreshOnly };
      },
    };
  },
});
