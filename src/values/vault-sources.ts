import type { AnsibleConfig } from '../core/ansible-config.js';
import { expandPath } from '../core/config/setting.js';
import { InputError } from '../core/errors.js';
import { isFile } from '../core/local-paths.js';
import { isProgram, runUserProgram } from '../core/program.js';
import { readFileBytes } from '../core/text-file.js';
import { VaultSecrets, type VaultSecret } from './vault-secrets.js';

/** Where vault passwords come from, beside those that the configuration names. */
export interface VaultSources {
  /** Each is `LABEL@SOURCE` or `SOURCE`; a source is a file, a script or `prompt`. */
  readonly ids?: readonly string[] | undefined;
  readonly passwordFiles?: readonly string[] | undefined;
  readonly ask?: boolean | undefined;
}

/** Asks the user for the password with this label. */
export type PasswordPrompt = (id: string) => Promise<string>;

export async function loadVaultSecrets(
  sources: VaultSources,
  config: AnsibleConfig,
  prompt?: PasswordPrompt,
  warn?: (message: string) => void,
): Promise<VaultSecrets> {
  const secrets = await readVaultSecrets(vaultIdsOf(sources, config), config, prompt, warn);
  return new VaultSecrets(secrets, config.vaultIdMatch);
}

/** Every source as a vault ID, in the order in which they are tried. */
export function vaultIdsOf({ ids = [], passwordFiles = [], ask }: VaultSources, config: AnsibleConfig): string[] {
  const files = config.vaultPasswordFile === undefined ? passwordFiles : [...passwordFiles, config.vaultPasswordFile];
  const unlabelled = ask || config.askVaultPass ? [...files, 'prompt'] : files;
  return [...config.vaultIdentityList, ...ids, ...unlabelled.map((source) => `${config.vaultIdentity}@${source}`)];
}

/** With `warn`, a file or script that gives no password is passed over, as long as another source gives one. */
export async function readVaultSecrets(
  vaultIds: readonly string[],
  config: AnsibleConfig,
  prompt?: PasswordPrompt,
  warn?: (message: string) => void,
): Promise<VaultSecret[]> {
  const secrets: VaultSecret[] = [];
  const failures: { error: InputError; warning: string }[] = [];
  for (const vaultId of new Set(vaultIds)) {
    const separator = vaultId.indexOf('@');
    const id = vaultId.slice(0, Math.max(separator, 0)) || config.vaultIdentity;
    const source = vaultId.slice(separator + 1);
    const path = expandPath(source, { base: process.cwd(), cwd: process.cwd(), env: process.env });
    try {
      const password = source === 'prompt' ? await askPassword(id, prompt) : await readPassword(path, id);
      if (password.length === 0)
        throw new InputError(`The vault password from ${source} is empty`, {
          fix: 'Give a password that is not empty.',
        });
      secrets.push({ id, password });
    } catch (error) {
      if (!warn || source === 'prompt' || !(error instanceof InputError)) throw error;
      const lead = isFile(path) ? 'Error in vault password file loading' : 'Error getting vault password file';
      failures.push({ error, warning: `${lead} (${id}): ${error.message}` });
    }
  }
  if (secrets.length === 0 && failures[0]) throw failures[0].error;
  for (const { warning } of failures) warn?.(warning);
  return secrets;
}

async function askPassword(id: string, prompt: PasswordPrompt | undefined): Promise<Buffer> {
  if (prompt) return Buffer.from((await prompt(id)).trim());
  throw new InputError(`Nobody can be asked for the vault password ${id}`, { fix: 'Use a password file or script.' });
}

async function readPassword(path: string, id: string): Promise<Buffer> {
  if (!isProgram(path)) return trimBytes(readFileBytes(path), /^[ \t-\r]+|[ \t-\r]+$/g);
  // By Ansible's convention, a script named like keyring-client.py serves several labels.
  const args = /-client(\.[^./]*)?$/.test(path) ? ['--vault-id', id] : [];
  return trimBytes(await runUserProgram(path, args), /^[\r\n]+|[\r\n]+$/g);
}

/** A password is bytes, and need not be UTF-8. */
function trimBytes(bytes: Buffer, edges: RegExp): Buffer {
  return Buffer.from(bytes.toString('latin1').replace(edges, ''), 'latin1');
}
