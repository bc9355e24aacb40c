import { mkdirSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Command } from 'commander';
import type { AnsibleConfig } from '../core/ansible-config.js';
import type { RunEvent } from '../engine/events.js';
import { showExecEvent } from '../report/ansible/exec-report.js';
import { resultAsJson, shownResult } from '../report/ansible/results.js';
import { printError } from '../report/errors.js';
import { parseData } from '../values/data-file.js';
import { toValue } from '../values/plain.js';
import { trustedText, type Value } from '../values/value.js';
import { ansibleCommand, EXIT, playbookOptionsFrom, withRun, type AnsibleFlags } from './common/ansible-command.js';
import { positiveNumber } from './flags/values.js';

interface ExecFlags extends AnsibleFlags {
  readonly moduleName?: string;
  readonly args?: string;
  readonly background?: number;
  readonly poll?: string;
  readonly oneLine?: boolean;
  readonly tree?: string;
  readonly playbookDir?: string;
  readonly taskTimeout?: number;
}

function execCommand(): Command {
  return ansibleCommand(
    'tsprov exec',
    'Run one module on some hosts, as ansible does',
    'tsprov exec -i hosts.yaml all -m ping',
    "tsprov exec -i hosts.yaml etcd -b -a 'systemctl is-active etcd'",
  )
    .argument('<pattern>', 'the hosts')
    .option('-m, --module-name <name>', 'the module (default: command)')
    .option('-a, --args <arguments>', "the module's arguments, as name=value or JSON")
    .option('-B, --background <seconds>', 'run in the background, for this long at most', positiveNumber)
    .option('-P, --poll <seconds>', 'how often to look at a background job; 0 does not wait for it')
    .option('-o, --one-line', 'print one line a host')
    .option('-t, --tree <folder>', "save each host's result in this folder")
    .option('--playbook-dir <folder>', 'where to find roles, files and group_vars')
    .option('--task-timeout <seconds>', 'fail a host that takes longer', positiveNumber);
}

function singleTaskPlay(pattern: string, module: string, text: string, flags: ExecFlags): Value {
  const args = /^\{\s*["'}]/.test(text) ? parseData(text, { trusted: true }) : trustedText(text);
  const task = { [module]: args, async: flags.background, poll: flags.poll, timeout: flags.taskTimeout };
  return toValue([{ name: 'Ansible Ad-Hoc', hosts: pattern, gather_facts: false, tasks: [task] }]);
}

function saveResult(event: RunEvent, folder: string): void {
  if (event.type !== 'task-result') return;
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, event.host.replaceAll('/', '_')), resultAsJson(shownResult(event), false));
}

function baseFolder(flags: ExecFlags, config: AnsibleConfig): string {
  return resolve(flags.playbookDir ?? config.playbookDir ?? '.');
}

export async function main(argv: string[]): Promise<number> {
  const command = execCommand().parse(argv, { from: 'user' });
  const flags = command.opts<ExecFlags>();
  return withRun(
    flags,
    (screen, config) => (event) => {
      showExecEvent(event, screen, config, flags.oneLine ?? false);
      if (flags.tree !== undefined) saveResult(event, flags.tree);
    },
    async ({ run, config }, screen) => {
      const module = flags.moduleName ?? config.moduleName;
      const text = flags.args ?? config.moduleArgs ?? '';
      if (text === '' && !flags.listHosts && /(^|\.)(command|shell|raw|script)$/.test(module)) {
        printError(`ERROR! No argument passed to ${module} module\n  Fix: Give it with -a.`);
        return EXIT.badOptions;
      }
      const options = playbookOptionsFrom(flags, config);
      const plays = singleTaskPlay(command.args[0]!, module, text, flags);
      const playbook = run.load({ plays, directory: baseFolder(flags, config) }, options);
      if (!flags.listHosts) return (await run.runPlaybooks([playbook], options)).exitCode;
      const { hosts } = run.describe(playbook.plays[0]!, options);
      screen.line([`  hosts (${hosts.length}):`, ...hosts.map((host) => `    ${host}`)].join('\n'));
      return 0;
    },
  );
}
