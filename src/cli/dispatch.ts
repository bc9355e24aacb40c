import { nearestName } from '../core/nearest.js';
import { printError } from '../report/errors.js';

export interface Subcommand {
  readonly summary: string;
  readonly load: () => Promise<{ main(argv: string[]): Promise<number> }>;
}

export type Subcommands = Readonly<Record<string, Subcommand>>;

export const BAD_USAGE = 2;

function usage(program: string, commands: Subcommands): string {
  const width = Math.max(...Object.keys(commands).map((name) => name.length));
  const rows = Object.entries(commands).map(([name, { summary }]) => `  ${name.padEnd(width)}  ${summary}`);
  const footer = `Run '${program} COMMAND --help' for a command's options.`;
  return [`Usage: ${program} COMMAND [options]`, '', 'Commands:', ...rows, '', footer].join('\n');
}

/** Runs the command that the first word names. `program` is the words before it. */
export async function dispatch(program: string, commands: Subcommands, [name, ...argv]: string[]): Promise<number> {
  if (name === 'help' && argv.length > 0) return dispatch(program, commands, [...argv, '--help']);
  if (name === undefined) {
    printError(usage(program, commands));
    return BAD_USAGE;
  }
  if (Object.hasOwn(commands, name)) return (await commands[name]!.load()).main(argv);
  if (['help', '--help', '-h'].includes(name)) {
    process.stdout.write(`${usage(program, commands)}\n`);
    return 0;
  }
  const nearest = nearestName(name, Object.keys(commands));
  const hint = nearest ? `Did you mean '${nearest}'?` : `See '${program} --help'.`;
  printError(`error: unknown command '${name}'. ${hint}`);
  return BAD_USAGE;
}
