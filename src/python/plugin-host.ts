import type { AnsibleConfig } from '../core/ansible-config.js';
import { findAnsibleCore, type AnsibleCore, type MissingCore } from '../core/ansible-core.js';
import { messageOf } from '../core/errors.js';
import { packageFile } from '../core/package-files.js';
import { PyBytes } from '../values/bytes.js';
import { PyError } from '../values/errors.js';
import type { Json } from '../values/plain.js';
import { pyStr } from '../values/text.js';
import { Undefined } from '../values/undefined.js';
import type { LazyDict, Value } from '../values/value.js';
import type { VaultSecrets } from '../values/vault-secrets.js';
import { decode, encode } from './codec.js';
import { LineProcess } from './line-process.js';

export const INSTALL_CORE = 'Install ansible-core on this machine, so that `ansible --version` works.';

/** One Python process for all of a run's plugins. It starts when the first is needed. */
export class PluginHost {
  /** Playbooks' folders and roles, whose `NAME_plugins` folders count from the time that they are read. */
  readonly folders = new Set<string>();
  private foundCore: AnsibleCore | MissingCore | undefined;
  private process: LineProcess | undefined;
  private foldersSent = 0;
  private depth = 0;
  private readonly remotes: LazyDict[] = [];

  constructor(
    readonly config: AnsibleConfig,
    private readonly vault: VaultSecrets,
    private readonly warn: (message: string) => void,
  ) {}

  core(): AnsibleCore | MissingCore {
    return (this.foundCore ??= findAnsibleCore());
  }

  /** Calls a function of python/plugin_host.py. Throws PyError. */
  call(verb: string, args: Value[]): Value {
    this.depth++;
    try {
      while (this.foldersSent < this.folders.size)
        this.converse('add_folder', [[...this.folders][this.foldersSent++]!]);
      return this.converse(verb, args);
    } finally {
      if (--this.depth === 0) this.remotes.length = 0;
    }
  }

  close(): void {
    this.process?.close();
    [this.process, this.foldersSent] = [undefined, 0];
  }

  private converse(verb: string, args: Value[]): Value {
    let message: Json = [verb, encode(args, this.remotes)];
    const process = (this.process ??= this.start());
    let ownError: unknown;
    for (;;) {
      const line = process === this.process ? process.exchange(JSON.stringify(message)) : undefined;
      if (line === undefined) {
        this.close();
        const fix = 'Look at what it printed above.';
        throw new PyError('RuntimeError', 'the Python process that runs plugins has ended', fix);
      }
      const [kind, data] = JSON.parse(line) as [string, Json];
      const value = decode(data);
      if (kind === 'return') return value;
      if (kind === 'raise') throw errorFrom(value as string[], ownError);
      try {
        message = ['return', encode(this.answer(kind, value as Value[]), this.remotes)];
      } catch (error) {
        // The plugin may catch it. If not, it comes back with its file and line.
        ownError = error;
        message = ['raise', messageOf(error)];
      }
    }
  }

  private answer(verb: string, [first = null, key = null]: readonly Value[]): Value {
    if (verb === 'decrypt')
      return new PyBytes(this.vault.decrypt(first instanceof PyBytes ? first.bytes : pyStr(first)));
    if (verb === 'warn') {
      this.warn(pyStr(first));
      return null;
    }
    const remote = this.remotes[Number(first)];
    if (!remote) throw new PyError('RuntimeError', 'a plugin has kept the variables of an earlier call');
    if (verb === 'keys') return [...remote.keys()];
    const value = remote.get(key);
    return value === undefined ? [] : [value];
  }

  private start(): LineProcess {
    const core = this.core();
    if ('problem' in core)
      throw new PyError('RuntimeError', `it needs ansible-core, but ${core.problem}`, INSTALL_CORE);
    const { config } = this;
    return new LineProcess(core.python, [packageFile('python/plugin_host.py')], {
      ...process.env,
      ...(config.configFile && { ANSIBLE_CONFIG: config.configFile }),
      ANSIBLE_COLLECTIONS_PATH: config.collectionsPath.join(':'),
      ANSIBLE_FILTER_PLUGINS: config.filterPlugins.join(':'),
      ANSIBLE_TEST_PLUGINS: config.testPlugins.join(':'),
      ANSIBLE_LOOKUP_PLUGINS: config.lookupPlugins.join(':'),
      ANSIBLE_INVENTORY_PLUGINS: config.inventoryPlugins.join(':'),
    });
  }
}

function errorFrom([kind = '', message = '']: readonly string[], ownError: unknown): unknown {
  if (ownError !== undefined && message.includes(messageOf(ownError))) return ownError;
  return kind === 'UndefinedError' ? new Undefined(message).fail() : new PyError(kind, message);
}
