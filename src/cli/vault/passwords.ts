import type { AnsibleConfig } from '../../core/ansible-config.js';
import { InputError } from '../../core/errors.js';
import { pyRepr } from '../../values/text.js';
import { VaultSecrets, type VaultSecret } from '../../values/vault-secrets.js';
import { readVaultSecrets, vaultIdsOf, type PasswordPrompt } from '../../values/vault-sources.js';
import { askVaultPassword, vaultSourcesFrom, warnOfVaultSource, type VaultFlags } from '../flags/vault.js';
import { askSecret } from '../terminal/secret-prompt.js';

export interface PasswordFlags extends VaultFlags {
  readonly encryptVaultId?: string;
  readonly newVaultId?: string;
  readonly newVaultPasswordFile?: string;
}

/** The passwords of one `tsprov vault` command, which asks for one if none is named. */
export class VaultPasswords {
  private given: Promise<VaultSecret[]> | undefined;

  constructor(
    private readonly flags: PasswordFlags,
    private readonly config: AnsibleConfig,
  ) {}

  async forOpening(): Promise<VaultSecrets> {
    return new VaultSecrets(await this.read(askVaultPassword), this.config.vaultIdMatch);
  }

  async forEncrypting(): Promise<VaultSecret> {
    return choose(await this.read(askNewPassword), this.flags.encryptVaultId ?? this.config.vaultEncryptIdentity);
  }

  async forRekeying(): Promise<VaultSecret> {
    const { newVaultId, newVaultPasswordFile, encryptVaultId = this.config.vaultEncryptIdentity } = this.flags;
    const source = newVaultId ?? (newVaultPasswordFile === undefined ? undefined : `@${newVaultPasswordFile}`);
    if (source === undefined && encryptVaultId !== undefined) return this.forEncrypting();
    return choose(await readVaultSecrets([source ?? 'prompt'], this.config, askNewPassword), this.flags.encryptVaultId);
  }

  private read(prompt: PasswordPrompt): Promise<VaultSecret[]> {
    const ids = vaultIdsOf(vaultSourcesFrom(this.flags), this.config);
    return (this.given ??= readVaultSecrets(ids.length > 0 ? ids : ['prompt'], this.config, prompt, warnOfVaultSource));
  }
}

export class SeveralPasswords extends InputError {}

function choose(secrets: readonly VaultSecret[], id: string | undefined): VaultSecret {
  const candidates = id === undefined ? secrets : secrets.filter((secret) => secret.id === id).slice(0, 1);
  if (candidates.length === 1) return candidates[0]!;
  const known = secrets.map((secret) => secret.id);
  const fix = `Choose among ${known.join(', ')} with --encrypt-vault-id.`;
  if (id === undefined) throw new SeveralPasswords('There are several passwords to encrypt with', { fix });
  throw new InputError(`Did not find a match for --encrypt-vault-id=${id} in the known vault-ids ${pyRepr(known)}`, {
    fix,
  });
}

async function askNewPassword(id: string): Promise<string> {
  const label = id === 'default' ? '' : ` (${id})`;
  const password = await askSecret(`New vault password${label}: `);
  if (password === (await askSecret(`Confirm new vault password${label}: `))) return password;
  throw new InputError('The passwords do not match', { fix: 'Try again.' });
}
