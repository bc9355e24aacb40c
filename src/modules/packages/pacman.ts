import type { Arguments } from '../../engine/argument-spec.js';
import { defineModule, ModuleFailure } from '../../engine/module.js';
import { sh, type Command } from '../../transport/command.js';
import type { HostReader } from '../../transport/host.js';
import { nonEmptyLines, type ToolOutput } from '../../transport/probe.js';
import { splitShellWords } from '../../values/shell-words.js';
import { checked, flag, probe, readTool, requireTool, runSteps, words } from '../support/system-tools.js';
import { refuseOptionLike } from './names.js';

const pacmanArguments = {
  name: { type: 'str[]', aliases: ['package', 'pkg'] },
  state: { type: 'str', default: 'present', choices: ['absent', 'installed', 'latest', 'present', 'removed'] },
  force: { type: 'bool', default: false },
  remove_nosave: { type: 'bool', default: false },
  executable: { type: 'str', default: 'pacman' },
  extra_args: { type: 'str', default: '' },
  update_cache: { type: 'bool' },
  update_cache_extra_args: { type: 'str', default: '' },
  upgrade: { type: 'bool' },
  upgrade_extra_args: { type: 'str', default: '' },
  reason: { type: 'str', choices: ['dependency', 'explicit'] },
  reason_for: { type: 'str', default: 'new', choices: ['all', 'new'] },
} as const;

type PacmanArguments = Arguments<typeof pacmanArguments>;

interface Plan {
  readonly steps: readonly Command[];
  readonly packages?: readonly string[];
}

const isFile = (target: string): boolean => /\.pkg\.tar(\.\w+)?$/.test(target);
const pairsIn = (listing: string): Map<string, string> =>
  new Map(nonEmptyLines(listing).map((line) => words(line).slice(0, 2) as [string, string]));

/** A `+` in the format tells these from pacman's remarks. */
const printedLines = ({ stdout }: ToolOutput): string[] => stdout.match(/(?<=^\+).+/gm) ?? [];

/** The packages that pacman would touch, with those that they need. */
async function affectedBy(host: HostReader, command: Command, format: string): Promise<string[]> {
  const output = await readTool(host, sh`${command} --print --print-format ${`+${format}`}`);
  return printedLines(checked(requireTool('pacman', output)));
}

async function planRemoval(host: HostReader, pacman: Command, args: PacmanArguments): Promise<Plan> {
  const names = args.name!.map((name) => name.replace(/^[\w-]+\/(?=[^/]+$)/, ''));
  const answers = await probe(host, {
    installed: sh`${pacman} --query`,
    groups: sh`${pacman} --query --groups`,
    files: names.some(isFile) ? sh`${pacman} --query --file ${names.filter(isFile)}` : undefined,
  });
  const installed = pairsIn(requireTool(args.executable, answers.installed).stdout);
  if (installed.size === 0 && answers.installed.stderr.includes('error')) checked(answers.installed);
  const members = nonEmptyLines(answers.groups.stdout)
    .map(words)
    .filter(([group]) => names.includes(group!));
  const meant = [...names, ...members.map(([, member]) => member!), ...pairsIn(checked(answers.files).stdout).keys()];
  const packages = [...new Set(meant)].filter((name) => installed.has(name));
  const options = [...splitShellWords(args.extra_args), ...(args.force ? ['--nodeps', '--nodeps'] : [])];
  if (packages.length === 0) return { packages, steps: [] };
  const remove = sh`${pacman} --remove ${options} ${packages}`;
  return {
    packages: await affectedBy(host, remove, '%n-%v'),
    steps: [sh`${remove} ${flag('--nosave', args.remove_nosave)}`],
  };
}

async function planInstallation(host: HostReader, pacman: Command, args: PacmanArguments): Promise<Plan> {
  const names = args.name!;
  const [files, others] = [names.filter(isFile), names.filter((name) => !isFile(name))];
  const options = splitShellWords(args.extra_args);
  const print = ['--print', '--print-format', '+%n %v'];
  const answers = await probe(host, {
    installed: sh`${pacman} --query`,
    explicit: args.reason ? sh`${pacman} --query --explicit --quiet` : undefined,
    // Prints what neither an installed package's name nor its provisions satisfy.
    unmet: others.length > 0 ? sh`${pacman} --deptest ${others}` : undefined,
  });
  const installed = pairsIn(requireTool(args.executable, answers.installed).stdout);
  const asked = args.state === 'latest' ? others : nonEmptyLines(answers.unmet.stdout);
  if (asked.length === 0) checked(answers.unmet);
  const resolve = (operation: string, target: string): Command =>
    sh`${pacman} ${operation} --nodeps --nodeps ${print} ${options} ${target}`;
  const questions = [
    ...asked.map((name) => [name, resolve('--sync', name)]),
    ...files.map((file) => [file, resolve('--upgrade', file)]),
  ];
  const resolved =
    questions.length > 0 ? await probe<string>(host, Object.fromEntries(questions) as Record<string, Command>) : {};

  const targets = Object.entries(resolved).flatMap(([target, answer]) => {
    if (answer.exitCode !== 0 && installed.has(target)) return [];
    const found = [...pairsIn(printedLines(checked(answer, `Failed to find ${target}: `)).join('\n'))];
    // A group's members are named one by one. A single package keeps its spelling, which may name a repository.
    return found.map(([name, version]) => ({ name, version, target: found.length > 1 ? name : target }));
  });
  const isLatest = args.state === 'latest';
  const due = targets.filter(({ name, version, target }) => {
    if (!installed.has(name)) return true;
    return installed.get(name) !== version && (isLatest || isFile(target) || /[<>=]/.test(target));
  });
  const steps = (['--sync', '--upgrade'] as const).flatMap((operation) => {
    const chosen = due.map(({ target }) => target).filter((target) => isFile(target) === (operation === '--upgrade'));
    return chosen.length > 0 ? [sh`${pacman} ${operation} --needed ${options} ${chosen}`] : [];
  });

  const explicit = words(answers.explicit.stdout);
  const marked = [
    ...new Set([...others.filter((name) => installed.has(name)), ...targets.map(({ name }) => name)]),
  ].filter((name) =>
    installed.has(name) ? args.reason_for === 'all' && explicit.includes(name) !== (args.reason === 'explicit') : true,
  );
  // A file may need what the first step brings, so only that step is tried.
  const brought = due.some(({ target }) => !isFile(target)) ? await affectedBy(host, steps[0]!, '%n') : [];
  const packages = [...new Set([...brought, ...due.map(({ name }) => name), ...(args.reason ? marked : [])])].sort();
  if (!args.reason || marked.length === 0) return { steps, packages };
  return {
    steps: [...steps, sh`${pacman} --database ${args.reason === 'explicit' ? '--asexplicit' : '--asdeps'} ${marked}`],
    packages,
  };
}

async function planUpgrade(host: HostReader, pacman: Command, args: PacmanArguments): Promise<Plan> {
  const upgrade = sh`${pacman} --sync --sysupgrade ${splitShellWords(args.upgrade_extra_args)}`;
  const packages = await affectedBy(host, upgrade, '%n');
  return packages.length > 0 ? { packages, steps: [upgrade] } : { steps: [] };
}

function plan(host: HostReader, pacman: Command, args: PacmanArguments): Promise<Plan> {
  if (args.upgrade) return planUpgrade(host, pacman, args);
  if (!args.name?.length) return Promise.resolve({ steps: [], packages: [] });
  return (/absent|removed/.test(args.state) ? planRemoval : planInstallation)(host, pacman, args);
}

export const pacmanModule = defineModule({
  name: 'community.general.pacman',
  summary: "Installs, upgrades and removes Arch Linux's packages.",
  arguments: pacmanArguments,
  requiredOneOf: [['name', 'update_cache', 'upgrade']],
  async inspect(args, { host, checkMode }) {
    if (args.name && args.upgrade) throw new ModuleFailure('parameters are mutually exclusive: name|upgrade');
    refuseOptionLike(args.name ?? []);
    const pacman = sh`${args.executable} --noconfirm`;
    const isRefreshOnly = !args.name && !args.upgrade;
    if (args.update_cache && checkMode && isRefreshOnly) return { result: { changed: true, cache_updated: true } };
    const early = args.update_cache && !checkMode ? undefined : await plan(host, pacman, args);
    const result = { packages: early?.packages };
    if (early?.steps.length === 0) return { result };
    return {
      result,
      async apply(writable) {
        let isRefreshed: boolean | undefined;
        if (!early) {
          const lists = sh`${pacman} --sync --list 2>/dev/null | cksum`;
          const refresh = sh`${pacman} --sync --refresh ${flag('--refresh', args.force)} ${splitShellWords(args.update_cache_extra_args)} >&2`;
          const [before, after] = nonEmptyLines((await runSteps(writable, [lists, refresh, lists])).stdout);
          isRefreshed = args.force || before !== after;
        }
        const { steps, packages } = early ?? (await plan(writable, pacman, args));
        const { stdout, stderr } = await runSteps(writable, steps);
        const changed = steps.length > 0 || Boolean(isRefreshed && isRefreshOnly);
        return { changed, cache_updated: isRefreshed, packages: isRefreshOnly ? undefined : packages, stdout, stderr };
      },
    };
  },
});
