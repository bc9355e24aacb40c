import type { AnsibleConfig } from '../core/ansible-config.js';
import { InputError } from '../core/errors.js';
import { flattenLayers } from '../inventory/assign.js';
import { loadDataFile, parseData } from '../values/data-file.js';
import { isDict, type Dict } from '../values/value.js';
import type { VaultSecrets } from '../values/vault-secrets.js';
import { parseKeyValues } from './key-value.js';

const FLAG = '--extra-vars';

/** The variables of all `-e` flags, each `name=value ...`, inline YAML or JSON, or `@FILE`. The last wins. */
export function readExtraVariables(flags: readonly string[], config: AnsibleConfig, vault: VaultSecrets): Dict {
  return flattenLayers(
    flags.map((flag) => readFlag(flag, vault)),
    config,
  );
}

function readFlag(flag: string, vault: VaultSecrets): Dict {
  if (/^[./]/.test(flag)) throw new InputError(`${FLAG} ${flag} looks like a file`, { fix: `Write -e @${flag}.` });
  if (!/^[@[{]/.test(flag)) return parseKeyValues(flag, { position: { file: FLAG } });

  const isFile = flag.startsWith('@');
  const file = isFile ? flag.slice(1) : FLAG;
  const data = isFile ? loadDataFile(file, vault) : parseData(flag, { file, trusted: true, vault });
  if (isDict(data)) return data;
  throw new InputError(`${file} must hold a mapping of variables`, {
    position: { file },
    fix: 'Write each variable as "name: value".',
  });
}
