import { loadAnsibleConfig, type AnsibleConfig } from '../core/ansible-config.js';
import { createRun } from '../engine/create-run.js';
import type { EventSink } from '../engine/events.js';
import type { Ask } from '../engine/module.js';
import type { Run } from '../engine/run.js';
import { FactCache } from '../engine/variables/fact-cache.js';
import type { InlineInventory, Inventory } from '../inventory/inventory.js';
import { loadInventory } from '../inventory/load.js';
import { builtinModules, moduleAdapters } from '../modules/index.js';
import { readExtraVariables } from '../playbook/extra-variables.js';
import { builtinPlugins } from '../template/builtin-plugins.js';
import type { Filter, TemplatePlugins } from '../template/plugins.js';
import type { Dict } from '../values/value.js';
import { VaultSecrets } from '../values/vault-secrets.js';
import type { ClusterLabel } from './cluster-label.js';
import type { Secrets } from './secrets.js';

export interface RunOptions {
  /** Files, folders or comma lists, as for `-i`. None means the configured one. */
  readonly inventory?: readonly string[] | undefined;
  readonly inlineInventory?: InlineInventory | undefined;
  /** Where else inventory plugins and their collections are looked for. */
  readonly playbookFolders?: readonly string[] | undefined;
  /** Beside the built-in ones. */
  readonly filters?: ReadonlyMap<string, Filter> | undefined;
  /** Each as for `-e`. */
  readonly extraVars?: readonly string[] | undefined;
  /** ansible.cfg with the flags on top, such as `remoteUser` for `-u`. Read from the usual places when left out. */
  readonly config?: AnsibleConfig | undefined;
  readonly vault?: VaultSecrets | undefined;
  readonly password?: string | undefined;
  readonly becomePassword?: string | undefined;
  /** For `vars_prompt`, `pause` and the passphrases of keys. */
  readonly ask?: Ask | undefined;
  /** Asked before anything is destroyed, with a sentence for each loss. Without it, such a command is refused. */
  readonly confirm?: ((losses: readonly string[]) => boolean | Promise<boolean>) | undefined;
  /** Is told of the secrets that the run uses. */
  readonly secrets?: Secrets | undefined;
  /** Is told which cluster a command works on. */
  readonly onLabel?: ((label: ClusterLabel) => void) | undefined;
  readonly emit?: EventSink | undefined;
  readonly signal?: AbortSignal | undefined;
}

export interface OpenRun {
  readonly run: Run;
  readonly inventory: Inventory;
  readonly config: AnsibleConfig;
  readonly extraVariables: Dict;
}

/** Reads the inventory and the variables. No host is logged in to until something needs it. */
export async function openRun(options: RunOptions, plugins: TemplatePlugins = builtinPlugins()): Promise<OpenRun> {
  const { emit = () => {}, vault: passwords = new VaultSecrets(), signal = new AbortController().signal } = options;
  const { secrets } = options;
  const vault = secrets ? passwords.watchedBy(secrets.noteDecrypted) : passwords;
  for (const password of [options.password, options.becomePassword]) secrets?.add(password);
  const config = options.config ?? loadAnsibleConfig({ cwd: process.cwd(), env: process.env });
  for (const warning of config.warnings) emit(warning);
  const extraVariables = readExtraVariables(options.extraVars ?? [], config, vault);
  const inventory = await loadInventory(options.inventory ?? [], {
    config,
    vault,
    emit,
    inline: options.inlineInventory,
    extraVariables,
    cachedFacts: (host) => FactCache.from(config)?.read(host),
    playbookFolders: options.playbookFolders,
  });
  const run = createRun({
    config,
    inventory,
    vault,
    extraVariables,
    modules: builtinModules,
    adapters: moduleAdapters,
    plugins: { ...plugins, filters: new Map([...plugins.filters, ...(options.filters ?? [])]) },
    password: options.password,
    becomePassword: options.becomePassword,
    ask: options.ask,
    onVariable: secrets?.noteVariable,
    emit,
    signal,
  });
  return { run, inventory, config, extraVariables };
}
