import { inventorySchema } from '../cluster/spec/json-schema.js';
import { newCommand } from './common/new-command.js';

export function main(argv: string[]): Promise<number> {
  const description = 'Print a JSON Schema of the inventory and its variables, for editors.';
  newCommand('tsprov schema', description, 'tsprov schema > tsprov.schema.json').parse(argv, { from: 'user' });
  process.stdout.write(`${JSON.stringify(inventorySchema(), null, 2)}\n`);
  return Promise.resolve(0);
}
