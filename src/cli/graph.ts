import { Option } from 'commander';
import { loadAnsibleConfig } from '../core/ansible-config.js';
import { playGraph } from '../operations/graph.js';
import { GRAPH_FORMATS } from '../report/graph.js';
import { newCommand } from './common/new-command.js';
import { collect } from './flags/values.js';
import { addVaultOptions, vaultSecretsFrom, type VaultFlags } from './flags/vault.js';

interface GraphFlags extends VaultFlags {
  readonly format: keyof typeof GRAPH_FORMATS;
  readonly inventory?: string[];
  readonly extraVars?: string[];
}

export async function main(argv: string[]): Promise<number> {
  const command = newCommand(
    'tsprov graph',
    'Print the plays, their roles and what each waits for.',
    'tsprov graph',
    'tsprov graph site.yml --format dot | dot -Tsvg > site.svg',
  )
    .argument('[playbook]', 'a playbook of your own (default: that of apply)')
    .addOption(new Option('--format <format>', 'the language').choices(Object.keys(GRAPH_FORMATS)).default('mermaid'))
    .option('-i, --inventory <source>', 'the inventory, if imports depend on it', collect)
    .option('-e, --extra-vars <variables>', 'name=value, YAML, JSON or @file', collect);
  const flags = addVaultOptions(command).parse(argv, { from: 'user' }).opts<GraphFlags>();
  const config = loadAnsibleConfig({ cwd: process.cwd(), env: process.env });
  const { inventory, extraVars } = flags;
  const vault = await vaultSecretsFrom(flags, config);
  const plays = await playGraph(command.args[0], { inventory, extraVars, config, vault });
  process.stdout.write(`${GRAPH_FORMATS[flags.format](plays).join('\n')}\n`);
  return 0;
}
