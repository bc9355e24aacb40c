import { Option, type Command } from 'commander';
import { loadAnsibleConfig, type AnsibleConfig } from '../core/ansible-config.js';
import { LIST_FORMATS } from '../report/ansible/galaxy-lists.js';
import { newCommand } from './common/new-command.js';
import { collect } from './flags/values.js';
import type { InstallFlags, Subject } from './galaxy/install.js';
import { listCollections, listRoles, type ListFlags } from './galaxy/list.js';
import { INTERRUPTED } from './terminal/interrupt.js';

const ROLES_PATH = ['-p, --roles-path <folder>', 'the folder of roles, ahead of roles_path', collect] as const;
const COLLECTIONS_PATH = ['-p, --collections-path <folder>', 'the folder, ahead of collections_path', collect] as const;

function config(): AnsibleConfig {
  return loadAnsibleConfig({ cwd: process.cwd(), env: process.env });
}

function addInstall(parent: Command, subject: Subject, summary: string): Command {
  const isCollection = subject === 'collection';
  const file = new Option(`-r, --${isCollection ? 'requirements' : 'role'}-file <file>`, 'a requirements.yml');
  const command = parent
    .command('install [names...]')
    .description(summary)
    .addOption(file)
    .option('-f, --force', 'install again what is asked for')
    .option('--force-with-deps', 'install its dependencies again too')
    .addOption(new Option('-n, --no-deps', 'leave out dependencies').conflicts('forceWithDeps'))
    .option('-i, --ignore-errors', 'go on without what cannot be fetched')
    .option('-s, --server <server>', 'the URL of a Galaxy server, or its name in server_list')
    .option('--token <token>', "the server's API key")
    .addOption(new Option('--api-key <token>').hideHelp())
    .option('-c, --ignore-certs', 'accept any TLS certificate')
    .option('-v, --verbose', 'has no effect');
  if (subject !== 'role') command.option('--disable-gpg-verify', 'install although gpg_keyring is set');
  return command.action(async (names: string[], flags: InstallFlags) => {
    const path = command.getOptionValue(file.attributeName()) as string | undefined;
    if (names.length > 0 === (path !== undefined)) command.error('error: give either names or a file with -r');
    // Leaving by exit() removes what was staged.
    for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => process.exit(INTERRUPTED));
    const { install } = await import('./galaxy/install.js');
    await install(subject, names, { ...flags, file: path }, config());
  });
}

function addRoleCommands(parent: Command, subject: Subject, summary: string): void {
  addInstall(parent, subject, summary).option(...ROLES_PATH);
  parent
    .command('list [name]')
    .description('list the installed roles')
    .option(...ROLES_PATH)
    .action((name: string | undefined, flags: ListFlags) => listRoles(name, flags, config()));
}

export async function main(argv: string[]): Promise<number> {
  const galaxy = newCommand(
    'tsprov galaxy',
    'Install and list roles and collections, as ansible-galaxy does',
    'tsprov galaxy install -r requirements.yml',
    "tsprov galaxy collection install 'community.general:>=10.0.0'",
  );
  addRoleCommands(galaxy, 'both', 'install the roles and collections of a file, or roles by name');
  addRoleCommands(galaxy.command('role').description('install and list roles'), 'role', 'install roles');

  const collection = galaxy.command('collection').description('install and list collections');
  addInstall(collection, 'collection', 'install collections')
    .option(...COLLECTIONS_PATH)
    .option('-U, --upgrade', 'take the newest versions that are allowed')
    .option('--pre', 'allow pre-releases')
    .option('--offline', 'ask no Galaxy server')
    .option('--no-cache', 'has no effect')
    .option('--clear-response-cache', 'has no effect');
  collection
    .command('list [name]')
    .description('list the installed collections')
    .option(...COLLECTIONS_PATH)
    .addOption(new Option('--format <format>', 'the form of the list').choices(LIST_FORMATS).default('human'))
    .action((name: string | undefined, flags: ListFlags) => listCollections(name, flags, config()));

  await galaxy.parseAsync(argv, { from: 'user' });
  return 0;
}
