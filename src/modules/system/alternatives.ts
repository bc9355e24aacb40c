import type { Arguments } from '../../engine/argument-spec.js';
import { defineModule, ModuleFailure } from '../../engine/module.js';
import { sh } from '../../transport/command.js';
import { byRunning } from '../support/combine.js';
import { textFields } from '../support/records.js';
import { flag, readTool, requireTool } from '../support/system-tools.js';
import { hasSubcommands, parseGroup, type Alternative, type AlternativesGroup } from './alternatives-group.js';

const alternativesArguments = {
  name: { type: 'str', required: true },
  path: { type: 'path' },
  family: { type: 'str' },
  link: { type: 'path' },
  priority: { type: 'int' },
  state: { type: 'str', default: 'selected', choices: ['present', 'selected', 'auto', 'absent'] },
  subcommands: { type: 'list', aliases: ['slaves'] },
} as const;

type AlternativesArguments = Arguments<typeof alternativesArguments>;

interface Step {
  readonly options: readonly string[];
  readonly message: string;
}

const DEFAULT_PRIORITY = 50;

function installStep(args: AlternativesArguments, group: AlternativesGroup, current: Alternative | undefined): Step[] {
  const { name, path, link = group.link, priority = current?.priority ?? DEFAULT_PRIORITY } = args;
  const subcommands = args.subcommands?.map((entry) => textFields('subcommands', entry, ['name', 'link', 'path']));
  const isCurrent = current?.priority === priority && (!subcommands || hasSubcommands(current, subcommands));
  if (path === undefined || isCurrent) return [];
  if (!link)
    throw new ModuleFailure('Needed to install the alternative, but unable to do so as we are missing the link');
  const followers = (subcommands ?? []).flatMap((follower) => ['--slave', follower.link, follower.name, follower.path]);
  const options = ['--install', link, name, path, String(priority), ...flag('--family', args.family), ...followers];
  return [{ options, message: `Install alternative '${path}' for '${name}'.` }];
}

function planSteps(args: AlternativesArguments, group: AlternativesGroup): Step[] {
  const { name, path, family, state } = args;
  const current = group.alternatives.find((one) => (path === undefined ? one.family === family : one.path === path));
  if (state === 'absent') {
    const message = `Remove alternative '${current?.path}' from '${name}'.`;
    return current ? [{ options: ['--remove', name, current.path], message }] : [];
  }
  const steps = installStep(args, group, current);
  const choice = path ?? family!;
  if (state === 'selected' && (!current || current.path !== group.selected)) {
    steps.push({ options: ['--set', name, choice], message: `Set alternative '${choice}' for '${name}'.` });
  }
  if (state === 'auto' && group.mode === 'manual') {
    steps.push({ options: ['--auto', name], message: `Set alternative to auto for '${name}'.` });
  }
  return steps;
}

export const alternativesModule = defineModule({
  name: 'community.general.alternatives',
  summary: 'Installs and selects the program behind a generic name, with update-alternatives.',
  arguments: alternativesArguments,
  requiredOneOf: [['path', 'family']],
  async inspect(args, { host }) {
    const display = requireTool(
      'update-alternatives',
      await readTool(host, sh`update-alternatives --display ${args.name}`),
    );
    const steps = planSteps(args, parseGroup(display.stdout));
    return {
      result: { msg: steps.map(({ message }) => message).join(' ') },
      ...byRunning(...steps.map(({ options }) => sh`update-alternatives ${options}`)),
    };
  },
});
