import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { loadAnsibleConfig, type AnsibleConfig } from '../core/ansible-config.js';
import { expandPath } from '../core/config/setting.js';
import { InputError } from '../core/errors.js';
import type { ApplyOptions as OperationOptions } from '../operations/scope.js';
import type { RunOptions } from '../operations/open-run.js';
import { withBundle } from '../operations/with-bundle.js';
import { VaultSecrets } from '../values/vault-secrets.js';
import { loadVaultSecrets } from '../values/vault-sources.js';
import type { CallContext, Given, OptionTypes } from './call.js';
import { engineCheck, engineFilters } from './extensions.js';
import type { ApplyOptions, CommonOptions, Consent, InventoryObject, Variables } from './types.js';

export const COMMON_OPTIONS: OptionTypes<CommonOptions> = {
  inventory: ['string', 'array', 'object'],
  inventoryDirectory: ['string'],
  variables: ['object'],
  user: ['string'],
  privateKeyFile: ['string'],
  password: ['string'],
  becomePassword: ['string'],
  vaultPassword: ['string'],
  filters: ['object'],
  signal: ['AbortSignal'],
  onEvent: ['function'],
};

export function isInventoryObject(inventory: CommonOptions['inventory']): inventory is InventoryObject {
  return typeof inventory === 'object' && !Array.isArray(inventory);
}

/** For an option that is required, and takes one text or several. */
export function required(name: string, texts: string | readonly string[] | undefined): string[] {
  const list = [texts ?? []].flat();
  if (list.length > 0) return list;
  throw new InputError(`the option ${name} is missing`, { fix: `Set ${name}.` });
}

/** An unset variable must not hide the inventory's value. */
export function setVariables(variables: Variables = {}): Variables {
  return Object.fromEntries(Object.entries(variables).filter(([, value]) => value !== null && value !== ''));
}

function inventoryOf({
  inventory,
  inventoryDirectory: folder,
}: Given<CommonOptions>): Pick<RunOptions, 'inventory' | 'inlineInventory'> {
  if (!isInventoryObject(inventory)) {
    if (folder === undefined) return { inventory: required('inventory', inventory) };
    throw new InputError('inventoryDirectory is for an inventory object', {
      fix: 'Leave it out: a file has its folder.',
    });
  }
  if (folder !== undefined && !statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
    throw new InputError(`inventoryDirectory ${folder} is not a folder`, { fix: 'Create it, or correct the path.' });
  }
  return { inlineInventory: { json: JSON.stringify(inventory), directory: folder && resolve(folder) } };
}

/** The options as the command line would have made them from its flags and ansible.cfg. */
export async function runOptionsOf(
  given: Given<CommonOptions>,
  context: CallContext,
  settings: Partial<AnsibleConfig> = {},
): Promise<RunOptions> {
  const { variables, user, privateKeyFile, password, becomePassword, vaultPassword } = given;
  const place = { base: process.cwd(), cwd: process.cwd(), env: process.env };
  const chosen = { ...settings, remoteUser: user, privateKeyFile: privateKeyFile && expandPath(privateKeyFile, place) };
  const config = {
    ...loadAnsibleConfig(place),
    ...Object.fromEntries(Object.entries(chosen).filter(([, value]) => value !== undefined)),
  };
  const vault =
    vaultPassword === undefined
      ? await loadVaultSecrets({}, config)
      : new VaultSecrets([{ id: config.vaultIdentity, password: Buffer.from(vaultPassword.trim()) }]);
  return {
    ...context,
    ...inventoryOf(given),
    extraVars: [JSON.stringify(setVariables(variables))],
    filters: engineFilters(given.filters),
    config,
    vault,
    password,
    becomePassword,
  };
}

/** Only `true` is a yes, whatever else a function of an unchecked caller may return. */
function confirmerOf({ confirm }: Given<Consent>): RunOptions['confirm'] {
  if (!confirm) return undefined;
  return async (losses) => (confirm === true ? true : ((await confirm(losses)) as unknown) === true);
}

export async function clusterOptionsOf(given: Given<ApplyOptions>, context: CallContext): Promise<OperationOptions> {
  return {
    ...withBundle(await runOptionsOf(given, context, { diffAlways: given.diff }), given.bundle),
    confirm: confirmerOf(given),
    limit: given.limit,
    tags: given.etcdOnly ? ['etcd'] : undefined,
    checks: given.checks?.map(engineCheck),
  };
}
