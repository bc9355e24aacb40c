import { spawnSync } from 'node:child_process';
import { Argument } from 'commander';
import { newCommand } from './common/new-command.js';
import { candidates } from './completion/candidates.js';
import { COMPLETION_SCRIPTS } from './completion/scripts.js';

function readHelp(path: readonly string[]): string {
  return spawnSync(process.execPath, [process.argv[1]!, ...path, '--help'], { encoding: 'utf8' }).stdout;
}

function script(argv: string[]): string {
  const command = newCommand(
    'tsprov completion',
    "Print a script that completes tsprov's commands and flags.",
    'eval "$(tsprov completion bash)"   # in ~/.bashrc',
    'eval "$(tsprov completion zsh)"    # in ~/.zshrc',
    'tsprov completion fish > ~/.config/fish/completions/tsprov.fish',
  ).addArgument(new Argument('<shell>', 'your shell').choices(Object.keys(COMPLETION_SCRIPTS)));
  return COMPLETION_SCRIPTS[command.parse(argv, { from: 'user' }).args[0] as keyof typeof COMPLETION_SCRIPTS];
}

export function main(argv: string[]): Promise<number> {
  // The scripts call this with the words typed so far, which must not be read as flags.
  const found = argv[0] === '--for' ? candidates(argv.slice(1), readHelp) : undefined;
  process.stdout.write(found ? found.map((word) => `${word}\n`).join('') : script(argv));
  return Promise.resolve(0);
}
