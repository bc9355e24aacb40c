import { Option, type Command } from 'commander';
import type { AnsibleConfig } from '../../core/ansible-config.js';
import { printError } from '../../report/errors.js';
import { oneLine } from '../../report/style.js';
import type { VaultSecrets } from '../../values/vault-secrets.js';
import { loadVaultSecrets, type VaultSources } from '../../values/vault-sources.js';
import { askSecret } from '../terminal/secret-prompt.js';
import { collect } from './values.js';

export interface VaultFlags {
  readonly vaultId?: string[];
  readonly vaultPasswordFile?: string[];
  readonly vaultPassFile?: string[];
  readonly askVaultPassword?: boolean;
  readonly askVaultPass?: boolean;
}

export function addVaultOptions(command: Command): Command {
  return command
    .option('--vault-id <[label@]source>', 'a vault password: a file, a script or "prompt"', collect)
    .option('--vault-password-file <file>', 'a file or script that gives the vault password', collect)
    .option('-J, --ask-vault-password', 'ask for the vault password')
    .addOption(new Option('--vault-pass-file <file>').argParser(collect).hideHelp())
    .addOption(new Option('--ask-vault-pass').hideHelp());
}

export function vaultSourcesFrom(flags: VaultFlags): VaultSources {
  return {
    ids: flags.vaultId,
    passwordFiles: [...(flags.vaultPasswordFile ?? []), ...(flags.vaultPassFile ?? [])],
    ask: flags.askVaultPassword ?? flags.askVaultPass,
  };
}

export function askVaultPassword(id: string): Promise<string> {
  return askSecret(id === 'default' ? 'Vault password: ' : `Vault password (${id}): `);
}

export function warnOfVaultSource(message: string): void {
  printError(`[WARNING]: ${oneLine(message)}`);
}

export function vaultSecretsFrom(flags: VaultFlags, config: AnsibleConfig): Promise<VaultSecrets> {
  return loadVaultSecrets(vaultSourcesFrom(flags), config, askVaultPassword, warnOfVaultSource);
}
