import { Command } from 'commander';
import { BAD_USAGE } from '../dispatch.js';

export function examples(...lines: string[]): string {
  return `\nExample${lines.length > 1 ? 's' : ''}:\n${lines.map((line) => `  ${line}`).join('\n')}`;
}

/** A command that exits with 2 for wrong flags, where commander would with 1. Its subcommands do too. */
export function newCommand(name: string, description: string, ...exampleLines: string[]): Command {
  return new Command(name)
    .description(description)
    .addHelpText('afterAll', examples(...exampleLines))
    .exitOverride(({ exitCode }) => process.exit(exitCode === 1 ? BAD_USAGE : exitCode));
}
