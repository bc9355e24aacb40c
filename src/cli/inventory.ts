import { resolve } from 'node:path';
import { Option, type Command } from 'commander';
import { loadAnsibleConfig } from '../core/ansible-config.js';
import { FactCache } from '../engine/variables/fact-cache.js';
import type { Inventory } from '../inventory/inventory.js';
import { listingAsJson, listingAsYaml } from '../inventory/listing-text.js';
import { InventoryListing } from '../inventory/listing.js';
import { loadInventory } from '../inventory/load.js';
import { readExtraVariables } from '../playbook/extra-variables.js';
import { replaceFile } from '../values/vault/files.js';
import { newCommand } from './common/new-command.js';
import { showWarning } from './common/show-warning.js';
import { collect } from './flags/values.js';
import { addVaultOptions, vaultSecretsFrom, type VaultFlags } from './flags/vault.js';

interface InventoryFlags extends VaultFlags {
  readonly inventory?: string[];
  readonly inventoryFile?: string[];
  readonly extraVars?: string[];
  readonly list?: boolean;
  readonly host?: string;
  readonly graph?: boolean;
  readonly yaml?: boolean;
  readonly vars?: boolean;
  readonly export?: boolean;
  readonly limit?: string;
  readonly playbookDir?: string;
  readonly output?: string;
}

/** Ansible's exit code for flags that do not fit together. */
const BAD_OPTIONS = { exitCode: 5 };

function inventoryCommand(): Command {
  const command = newCommand(
    'tsprov inventory',
    'Show an inventory, as ansible-inventory does',
    'tsprov inventory -i hosts.yaml --graph',
    'tsprov inventory -i hosts.yaml --host node1',
  )
    .argument('[group]', 'the group at the top of --graph', 'all')
    .option('-i, --inventory <source>', 'a file, a folder, a script or a comma-separated list of hosts', collect)
    .addOption(new Option('--inventory-file <source>').argParser(collect).hideHelp())
    .option('--list', 'show all groups and hosts, with their variables')
    .option('--host <name>', 'show the variables of one host')
    .option('--graph', 'show the groups as a tree')
    .option('-y, --yaml', 'write YAML instead of JSON')
    .option('--vars', 'show variables in --graph')
    .option('--export', 'keep variables on the groups where they were written')
    .option('-l, --limit <pattern>', 'show only these hosts in --list')
    .option('--playbook-dir <folder>', 'also read the group_vars and host_vars of this folder')
    .option('-e, --extra-vars <variables>', 'name=value, YAML, JSON or @file', collect)
    .option('--output <file>', 'write to a file instead of stdout')
    .option('-v, --verbose', 'has no effect');
  return addVaultOptions(command);
}

export async function main(argv: string[]): Promise<number> {
  const command = inventoryCommand().parse(argv, { from: 'user' });
  const flags = command.opts<InventoryFlags>();
  if ([flags.list, flags.host, flags.graph].filter(Boolean).length !== 1) {
    command.error('error: give exactly one of --list, --host and --graph', BAD_OPTIONS);
  }

  const config = loadAnsibleConfig({ cwd: process.cwd(), env: process.env });
  config.warnings.forEach(showWarning);
  const vault = await vaultSecretsFrom(flags, config);
  const sources = [...(flags.inventory ?? []), ...(flags.inventoryFile ?? [])];
  const extraVariables = readExtraVariables(flags.extraVars ?? [], config, vault);
  const playbookDir = resolve(flags.playbookDir ?? config.playbookDir ?? '.');
  const inventory = await loadInventory(sources, {
    config,
    vault,
    extraVariables,
    cachedFacts: (host) => FactCache.from(config)?.read(host),
    playbookFolders: (flags.playbookDir ?? config.playbookDir) ? [playbookDir] : [],
    emit: showWarning,
  });
  const listing = new InventoryListing(inventory, {
    export: flags.export ?? config.inventoryExport,
    limit: flags.limit,
    extraVariables,
    playbookDir,
  });

  const format = flags.yaml ? listingAsYaml : listingAsJson;
  let text: string;
  if (flags.graph) text = `${listing.graph(command.args[0] ?? 'all', flags.vars ?? false).join('\n')}\n`;
  else if (flags.host) text = format(listing.hostVariables(onlyHost(flags.host, inventory, command)));
  else text = format(flags.yaml ? listing.yamlFormat() : listing.scriptFormat());

  if (flags.output === undefined) process.stdout.write(text);
  else replaceFile(flags.output, text, { keepMode: true });
  return 0;
}

function onlyHost(pattern: string, inventory: Inventory, command: Command): string {
  const [host, ...others] = inventory.match(pattern);
  if (host !== undefined && others.length === 0) return host;
  return command.error(`error: --host needs exactly one host, and ${pattern} is not one`, BAD_OPTIONS);
}
