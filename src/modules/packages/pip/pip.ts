import { posix } from 'node:path';
import type { Arguments } from '../../../engine/argument-spec.js';
import { defineModule, ModuleFailure, type ModuleContext } from '../../../engine/module.js';
import { sh, type Command } from '../../../transport/command.js';
import type { Host } from '../../../transport/host.js';
import type { PlainRecord } from '../../../values/plain.js';
import { splitShellWords } from '../../../values/shell-words.js';
import { hostPath } from '../../support/host-path.js';
import { checked, flag, probe, readTool, runSteps } from '../../support/system-tools.js';
import { isInstalled, joinRequirements, parseInstalled } from './requirements.js';

const pipArguments = {
  name: { type: 'str[]' },
  version: { type: 'str' },
  requirements: { type: 'str' },
  state: { type: 'str', default: 'present', choices: ['absent', 'forcereinstall', 'latest', 'present'] },
  virtualenv: { type: 'path' },
  virtualenv_command: { type: 'path', default: 'virtualenv' },
  virtualenv_python: { type: 'str' },
  virtualenv_site_packages: { type: 'bool', default: false },
  executable: { type: 'path' },
  extra_args: { type: 'str' },
  editable: { type: 'bool', default: false },
  chdir: { type: 'path' },
  umask: { type: 'str' },
  break_system_packages: { type: 'bool', default: false },
} as const;

type PipArguments = Arguments<typeof pipArguments>;

const VERBS = {
  present: ['install'],
  latest: ['install', '-U'],
  forcereinstall: ['install', '-U', '--force-reinstall'],
  absent: ['uninstall', '-y'],
} as const;

/** Enters the folder, and sets what pip reads from its surroundings. */
function preamble({ chdir, umask, break_system_packages }: PipArguments): Command {
  if (umask !== undefined && !/^[0-7]{1,4}$/.test(umask)) throw new ModuleFailure('umask must be an octal integer');
  const variables = [
    'PIP_DISABLE_PIP_VERSION_CHECK=1',
    'LC_ALL=C.UTF-8',
    ...flag('PIP_BREAK_SYSTEM_PACKAGES=1', break_system_packages),
  ];
  return sh`cd -- ${hostPath(chdir ?? '/tmp')} || exit; export ${variables}; ${umask ? sh`umask ${umask}` : sh`:`}`;
}

/** `-m pip` would import from the working folder, which by default is /tmp, where anyone may put a pip.py. */
const RUN_PIP = `import sys
sys.path = [entry for entry in sys.path if entry]
import runpy
runpy.run_module("pip", run_name="__main__", alter_sys=True)`;

function pip({ virtualenv, executable }: PipArguments): Command {
  if (virtualenv) return hostPath(posix.join(virtualenv, 'bin/pip'));
  return executable ? hostPath(executable) : sh`python3 -c ${RUN_PIP}`;
}

/** Prints what `pip list` does, in a fraction of the time that pip takes to load. The first on the path comes last. */
const LIST_DISTRIBUTIONS = `import sys
sys.path = [entry for entry in sys.path if entry]
import importlib.metadata, pip
for found in reversed(list(importlib.metadata.distributions())):
    fields = found.metadata
    print(fields["Name"] + "==" + fields["Version"])`;

/** pip itself answers where its Python is unknown or older than 3.8, or a package's metadata is damaged. */
function listInstalled(args: PipArguments): Command {
  const byPip = sh`${pip(args)} list --format=freeze`;
  if (args.executable) return sh`${preamble(args)}; ${byPip}`;
  const python = args.virtualenv ? hostPath(posix.join(args.virtualenv, 'bin/python')) : sh`python3`;
  return sh`${preamble(args)}; ${python} -c ${LIST_DISTRIBUTIONS} 2>/dev/null || ${byPip}`;
}

/** A URL or a folder is installed again each time, so there only the list can tell of a change. */
function isDirect(args: PipArguments, words: readonly string[]): boolean {
  return args.requirements !== undefined || words.some((word) => /^(git|hg|svn|bzr)\+/.test(word));
}

function createEnvironment(args: PipArguments, folder: string): Command {
  const usesVenv = /pyvenv|-m venv/.test(args.virtualenv_command);
  if (usesVenv && args.virtualenv_python) {
    throw new ModuleFailure(
      'virtualenv_python should not be used when using the venv module or pyvenv as virtualenv_command',
    );
  }
  const options = [
    ...flag('--system-site-packages', args.virtualenv_site_packages),
    ...flag('-p', args.virtualenv_python),
  ];
  return sh`${splitShellWords(args.virtualenv_command).map(hostPath)} ${options} ${hostPath(folder)}`;
}

function wantedRequirements({ name = [], version, state }: PipArguments): string[] {
  const requirements = joinRequirements(name);
  if (!version) return requirements;
  if (state === 'latest') throw new ModuleFailure('version is incompatible with state=latest');
  if (requirements.length !== 1 || /[<=>]/.test(requirements[0]!)) {
    throw new ModuleFailure("'version' goes with one package that has no specifier: put the versions in 'name'");
  }
  return [`${requirements[0]}${/^\d/.test(version) ? '==' : ''}${version}`];
}

function pipWords(args: PipArguments, requirements: readonly string[]): string[] {
  const targets = requirements.flatMap((requirement) => [...flag('-e', args.editable), requirement]);
  return [
    ...VERBS[args.state],
    ...splitShellWords(args.extra_args ?? ''),
    ...targets,
    ...flag('-r', args.requirements),
  ];
}

/** pip's own dry run tells of upgrades, requirement files and URLs. */
async function wouldChange(args: PipArguments, words: readonly string[], { host }: ModuleContext): Promise<boolean> {
  if (args.state === 'absent' || args.state === 'forcereinstall') return true;
  const { exitCode, stdout } = await readTool(host, sh`${preamble(args)}; ${pip(args)} ${words} --dry-run`);
  return exitCode !== 0 || /^Would install/m.test(stdout);
}

async function runPip(
  host: Host,
  args: PipArguments,
  words: readonly string[],
  before: string,
  create: Command | undefined,
): Promise<PlainRecord> {
  const { stdout, stderr } = await runSteps(host, [preamble(args), create, sh`${pip(args)} ${words}`]);
  const reportsChange = /^\s*Successfully (un)?installed/m.test(stdout) || args.state === 'forcereinstall';
  const goesByList = isDirect(args, words) && args.state !== 'forcereinstall';
  const changed =
    create !== undefined ||
    (goesByList ? (await readTool(host, listInstalled(args))).stdout !== before : reportsChange);
  return { changed, stdout, stderr };
}

/** `create` makes the virtual environment, if that is missing. */
async function readEnvironment(
  args: PipArguments,
  needsList: boolean,
  { host }: ModuleContext,
): Promise<{ readonly create?: Command; readonly listing: string }> {
  const { virtualenv } = args;
  if (!virtualenv && !needsList) return { listing: '' };
  const { environment, list } = await probe(host, {
    environment: virtualenv
      ? sh`${preamble(args)}; [ -e ${hostPath(posix.join(virtualenv, 'bin/activate'))} ]`
      : undefined,
    list: needsList ? listInstalled(args) : undefined,
  });
  if (virtualenv && environment.exitCode !== 0) return { create: createEnvironment(args, virtualenv), listing: '' };
  return { listing: checked(list, 'Unable to run pip: ').stdout };
}

export const pipModule = defineModule({
  name: 'ansible.builtin.pip',
  summary: "Installs and removes Python packages with the host's pip.",
  arguments: pipArguments,
  requiredOneOf: [['name', 'requirements']],
  mutuallyExclusive: [
    ['name', 'requirements'],
    ['executable', 'virtualenv'],
  ],
  async inspect(args, context) {
    const { name = null, version = null, requirements = null, virtualenv = null, state } = args;
    const wanted = wantedRequirements(args);
    if (wanted.length === 0 && !requirements) {
      context.emit({ type: 'warning', message: 'No valid name or requirements file found.' });
      return {};
    }
    const words = pipWords(args, wanted);
    const isPlain = (state === 'present' || state === 'absent') && !requirements && !args.extra_args;
    const needsList = isPlain || isDirect(args, words) || context.checkMode;
    const { create, listing } = await readEnvironment(args, needsList, context);
    const installed = parseInstalled(listing);
    const result = { cmd: ['pip', ...words], name, version, state, requirements, virtualenv, stdout: '', stderr: '' };
    const isSettled = (requirement: string): boolean => isInstalled(requirement, installed) === (state === 'present');
    if (!create && isPlain && wanted.every(isSettled)) return { result };
    if (context.checkMode)
      return { result: { ...result, changed: Boolean(create) || (await wouldChange(args, words, context)) } };
    return { result, apply: (host) => runPip(host, args, words, listing, create) };
  },
});
