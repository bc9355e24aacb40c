import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { loadAnsibleConfig } from '../../src/core/ansible-config.js';
import { loadInventory } from '../../src/inventory/load.js';
import { VaultSecrets } from '../../src/values/vault-secrets.js';
import { scratchFiles } from '../support/scratch-files.js';

/** Results of ansible-core 2.17.6. */
export function recorded(name: string) {
  return JSON.parse(readFileSync(new URL(`fixtures/${name}.json`, import.meta.url), 'utf8'));
}

/** Loads the first of the files, unless `sources` names others. */
export async function loadFiles(
  files: Record<string, string | Buffer>,
  { sources = Object.keys(files).slice(0, 1), env = {}, vault = new VaultSecrets() } = {},
) {
  const folder = scratchFiles({ ...files, 'ansible.cfg': '' });
  const config = loadAnsibleConfig({ cwd: folder, env });
  const paths = sources.map((source) => (source.includes(',') ? source : join(folder, source)));
  return { folder, inventory: await loadInventory(paths, { config, vault }) };
}
