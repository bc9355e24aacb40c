import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { InputError, messageOf } from '../core/errors.js';
import { starterInventory } from '../operations/starter-inventory.js';
import { quote } from '../transport/command.js';
import { newCommand } from './common/new-command.js';
import { positiveNumber } from './flags/values.js';

interface InitFlags {
  readonly output: string;
  readonly user?: string;
  readonly controlPlanes?: number;
  readonly force?: boolean;
}

function save(file: string, text: string, mayReplace: boolean): void {
  const position = { file };
  if (!mayReplace && existsSync(file)) {
    throw new InputError('this file exists', {
      position,
      fix: 'Name another with --output, or replace it with --force.',
    });
  }
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text, { flag: mayReplace ? 'w' : 'wx' });
  } catch (error) {
    throw new InputError(`cannot write: ${messageOf(error)}`, { position, fix: 'Name another file with --output.' });
  }
}

export function main(argv: string[]): Promise<number> {
  const command = newCommand(
    'tsprov init',
    'Write a commented inventory for these hosts. Nothing is dialled.',
    'tsprov init -u ubuntu 10.0.0.11 10.0.0.12 10.0.0.13',
    'tsprov init -o cloud/hosts.yaml 10.0.0.11,203.0.113.11 10.0.0.12,203.0.113.12',
  )
    .argument('<address...>', 'for each host an address, a name, or PRIVATE,PUBLIC')
    .option('-o, --output <file>', 'where to write; - is stdout', 'hosts.yaml')
    .option('-u, --user <name>', 'log in as this user')
    .option(
      '--control-planes <count>',
      'how many hosts run the API (default: 1, and 3 from five hosts)',
      positiveNumber,
    )
    .option('--force', 'replace the file if it exists')
    .parse(argv, { from: 'user' });
  const { output, force = false, ...flags } = command.opts<InitFlags>();
  const text = starterInventory({ ...flags, addresses: command.args });
  if (output !== '-') save(output, text, force);
  process.stdout.write(output === '-' ? text : `Wrote ${output}. Next: tsprov plan -i ${quote(output)}\n`);
  return Promise.resolve(0);
}
