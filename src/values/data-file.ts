import { InputError } from '../core/errors.js';
import { decodeText, MAX_TEXT_FILE_BYTES, readFileBytes } from '../core/text-file.js';
import type { DocumentOptions } from './document.js';
import { JsonSyntaxError, parseJson } from './json.js';
import type { Value } from './value.js';
import type { VaultSecrets } from './vault-secrets.js';
import { isVaultText } from './vault/envelope.js';
import { parseYaml } from './yaml-load.js';

/** A file's bytes, decrypted if it is a vault file. Files of any kind come through here, so size is not limited. */
export function readMaybeVaulted(path: string, vault: VaultSecrets, maxBytes = Infinity): Buffer {
  const bytes = readFileBytes(path, maxBytes);
  return isVaultText(bytes) ? vault.decrypt(bytes, { file: path }) : bytes;
}

export function readMaybeVaultedText(path: string, vault: VaultSecrets): string {
  return decodeText(readMaybeVaulted(path, vault, MAX_TEXT_FILE_BYTES), path);
}

/** JSON if the text is JSON, and YAML otherwise: the two differ on `1e3` and on tabs. Throws InputError. */
export function parseData(text: string, options: DocumentOptions = {}): Value {
  if (!/^\s*[[{]/.test(text)) return parseYaml(text, options);
  try {
    return parseJson(text, options);
  } catch (jsonError) {
    if (!(jsonError instanceof JsonSyntaxError)) throw jsonError;
    try {
      return parseYaml(text, options);
    } catch (yamlError) {
      if (!options.file?.endsWith('.json')) throw yamlError;
      const { reason, position } = jsonError;
      throw new InputError(`Invalid JSON: ${reason}`, { position, fix: 'Check the commas, quotes and brackets.' });
    }
  }
}

/** One of the user's own JSON or YAML files, vault or not, with its templates and positions. */
export function loadDataFile(path: string, vault: VaultSecrets, warn?: DocumentOptions['warn']): Value {
  return parseData(readMaybeVaultedText(path, vault), { file: path, trusted: true, vault, warn });
}
