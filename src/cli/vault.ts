import { Option, type Command } from 'commander';
import { loadAnsibleConfig } from '../core/ansible-config.js';
import { describeError, printError } from '../report/errors.js';
import { newCommand } from './common/new-command.js';
import { collect } from './flags/values.js';
import { addVaultOptions } from './flags/vault.js';
import { VaultActions, type VaultCommandFlags } from './vault/actions.js';
import { SeveralPasswords } from './vault/passwords.js';

/** Ansible's exit code for flags that leave a choice open. */
const BAD_OPTIONS = 5;
const OUTPUT = ['--output <file>', 'write here instead; - is stdout'] as const;
const ENCRYPT_ID = ['--encrypt-vault-id <label>', 'the password to encrypt with, if there are several'] as const;

export async function main(argv: string[]): Promise<number> {
  const vault = newCommand(
    'tsprov vault',
    'Encrypt and decrypt files and values, as ansible-vault does',
    'tsprov vault encrypt group_vars/all/secrets.yml',
    'tsprov vault encrypt_string --prompt --vault-password-file ~/.vault',
  );
  const subcommand = (
    usage: string,
    summary: string,
    run: (actions: VaultActions, args: string[]) => Promise<void>,
  ): Command => {
    const command = addVaultOptions(vault.command(usage).description(summary)).option('-v, --verbose', 'has no effect');
    return command.action(() => {
      const config = loadAnsibleConfig({ cwd: process.cwd(), env: process.env });
      return run(new VaultActions(command.opts<VaultCommandFlags>(), config), command.args);
    });
  };

  subcommand('create <file>', 'write a new encrypted file in your editor', (actions, [file]) => actions.create(file!))
    .option(...ENCRYPT_ID)
    .option('--skip-tty-check', 'start the editor without a terminal');
  subcommand('edit <files...>', 'change encrypted files in your editor', (actions, files) =>
    actions.edit(files),
  ).option(...ENCRYPT_ID);
  subcommand('view <files...>', 'print encrypted files', (actions, files) => actions.view(files));
  subcommand('encrypt [files...]', 'encrypt files, or stdin', (actions, files) => actions.encrypt(files))
    .option(...OUTPUT)
    .option(...ENCRYPT_ID);
  subcommand('decrypt [files...]', 'decrypt files, or stdin', (actions, files) => actions.decrypt(files)).option(
    ...OUTPUT,
  );
  subcommand('encrypt_string [texts...]', 'encrypt values for YAML', (actions, texts) => actions.encryptStrings(texts))
    .option(...OUTPUT)
    .option(...ENCRYPT_ID)
    .option('-n, --name <name>', 'the variable name, once for each text', collect)
    .option('--stdin-name <name>', 'the variable name for the text on stdin')
    .option('-p, --prompt', 'ask for the text')
    .option('--show-input', 'show the text while it is typed');
  subcommand('rekey <files...>', 'change the password of files', (actions, files) => actions.rekey(files))
    .option(...ENCRYPT_ID)
    .option('--new-vault-password-file <file>', 'a file or script that gives the new password')
    .addOption(
      new Option('--new-vault-id <[label@]source>', 'the new password, with its label').conflicts(
        'newVaultPasswordFile',
      ),
    );

  try {
    await vault.parseAsync(argv, { from: 'user' });
    return 0;
  } catch (error) {
    if (!(error instanceof SeveralPasswords)) throw error;
    printError(describeError(error));
    return BAD_OPTIONS;
  }
}
