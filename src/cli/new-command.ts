import { Command } from 'commander';
import { BAD_USAGE } from './dispatch.js';

export function examples(...lines: string[]): string {
  return `\nExample${lines.length > 1 ? 's' : ''}:\n${lines.map((line) => `  ${line}`).join('\n')}`;
}

/** A command that exits with 2 for wrong flags. */
export function newCommand(name: string, description: string, ...exampleLines: string[]): Command {
  return new Command(name)
    .description(description)
    .addHelpText('after', examples(...exampleLines))
    .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : BAD_USAGE));
}
