import { dirname, resolve } from 'node:path';
import type { Command } from 'commander';
import type { Playbook } from '../playbook/tree.js';
import { listPlaybook } from '../report/ansible/listing.js';
import { PlaybookReport } from '../report/ansible/playbook-report.js';
import { ansibleCommand, playbookOptionsFrom, withRun, type AnsibleFlags } from './common/ansible-command.js';
import { addOutputOptions } from './common/run-outputs.js';
import { collect, commaList } from './flags/values.js';

interface PlaybookFlags extends AnsibleFlags {
  readonly tags?: string[];
  readonly skipTags?: string[];
  readonly startAtTask?: string;
  readonly forceHandlers?: boolean;
  readonly syntaxCheck?: boolean;
  readonly listTasks?: boolean;
  readonly listTags?: boolean;
}

function playbookCommand(): Command {
  const command = ansibleCommand(
    'tsprov playbook',
    'Run playbooks, as ansible-playbook does',
    'tsprov playbook -i hosts.yaml site.yml --check --diff',
    'tsprov playbook -i hosts.yaml site.yml --diff --report run.html',
  )
    .argument('<playbook...>', 'the playbooks, in order')
    .option('-t, --tags <tags>', 'run only the tasks that have these tags', collect)
    .option('--skip-tags <tags>', 'leave out the tasks that have these tags', collect)
    .option('--start-at-task <name>', 'start at the task of this name')
    .option('--force-handlers', 'run handlers even on hosts that have failed')
    .option('--syntax-check', 'read the playbooks, and run nothing')
    .option('--list-tasks', 'list the tasks, and run nothing')
    .option('--list-tags', 'list the tags, and run nothing');
  return addOutputOptions(command);
}

function tagList(configured: readonly string[], flags: readonly string[] = []): string[] {
  return [...configured, ...flags.flatMap(commaList)];
}

export async function main(argv: string[]): Promise<number> {
  const command = playbookCommand().parse(argv, { from: 'user' });
  const flags = command.opts<PlaybookFlags>();
  return withRun(
    { ...flags, playbookFolders: command.args.map((path) => resolve(dirname(path))) },
    (screen, config) => new PlaybookReport(screen, config).emit,
    async ({ run, config }, screen) => {
      const options = {
        ...playbookOptionsFrom(flags, config),
        tags: tagList(config.runTags, flags.tags ?? (flags.listTags && !flags.skipTags ? ['all,never'] : [])),
        skipTags: tagList(config.skipTags, flags.skipTags),
        startAtTask: flags.startAtTask,
        forceHandlers: flags.forceHandlers,
      };
      if (!flags.syntaxCheck && !flags.listHosts && !flags.listTasks && !flags.listTags) {
        const onPlaybook = ({ path, plays }: Playbook): void => {
          if (config.verbosity > 1) screen.line(`${plays.length} plays in ${path}`, 'detail');
        };
        const showsArguments = config.verbosity > 2;
        return (await run.runPlaybooks(command.args, { ...options, onPlaybook, showsArguments })).exitCode;
      }
      const listings = command.args.map((path) => [
        `\nplaybook: ${path}`,
        ...listPlaybook(run, run.load(path, options), options, flags),
      ]);
      screen.line(listings.flat().join('\n'));
      return 0;
    },
  );
}
