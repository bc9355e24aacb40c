import { InputError } from '../core/errors.js';
import type { SourcePosition } from '../core/source.js';
import { seal, unseal } from './vault/cipher.js';
import { readEnvelope, writeEnvelope } from './vault/envelope.js';

export { isVaultText } from './vault/envelope.js';

export interface VaultSecret {
  /** `default` for a password without a label. */
  readonly id: string;
  readonly password: Buffer;
}

export interface OpenedVault {
  readonly plaintext: Buffer;
  /** The password that fitted, under the label that the vault text has. */
  readonly secret: VaultSecret;
}

/** No password that was given opens a vault text. */
export class VaultLocked extends InputError {}

export class NoVaultSecrets extends VaultLocked {}

/** The vault passwords of one run. */
export class VaultSecrets {
  // Private to the runtime too, so that no dump of this object shows a password.
  readonly #secrets: readonly VaultSecret[];

  /** With `matchIds`, a password opens only what carries its label. */
  constructor(
    secrets: readonly VaultSecret[] = [],
    private readonly matchIds = false,
    private readonly onDecrypted?: (plaintext: Buffer) => void,
  ) {
    this.#secrets = secrets;
  }

  /** The same passwords, with a listener for what they open. */
  watchedBy(onDecrypted: (plaintext: Buffer) => void): VaultSecrets {
    return new VaultSecrets(this.#secrets, this.matchIds, onDecrypted);
  }

  /** Throws InputError. */
  decrypt(vaultText: string | Buffer, position?: SourcePosition): Buffer {
    const { plaintext } = this.open(vaultText, position);
    this.onDecrypted?.(plaintext);
    return plaintext;
  }

  open(vaultText: string | Buffer, position?: SourcePosition): OpenedVault {
    const envelope = readEnvelope(vaultText, position);
    if (this.#secrets.length === 0) {
      const fix = 'Give the password with --vault-password-file, --vault-id or --ask-vault-password.';
      throw new NoVaultSecrets('Attempting to decrypt but no vault secrets found', { position, fix });
    }
    const id = envelope.id ?? 'default';
    const labelled = this.#secrets.filter((secret) => secret.id === id);
    for (const { password } of this.matchIds ? labelled : new Set([...labelled, ...this.#secrets])) {
      const plaintext = unseal(envelope, password);
      if (plaintext) return { plaintext, secret: { id, password } };
    }
    throw new VaultLocked('Decryption failed (no vault secrets were found that could decrypt)', {
      position,
      fix: envelope.id === undefined ? 'Check the vault password.' : `Check the password of the vault ID ${id}.`,
    });
  }
}

/** Vault text that ansible-vault can open. Without a salt, a random one is used. */
export function encryptVault(plaintext: Buffer, { id, password }: VaultSecret, salt?: string): string {
  const sealed = seal(plaintext, password, salt ? Buffer.from(salt) : undefined);
  return writeEnvelope({ ...sealed, id: id === '' || id === 'default' ? undefined : id });
}
