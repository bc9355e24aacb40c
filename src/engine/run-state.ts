import { randomBytes } from 'node:crypto';
import { statSync } from 'node:fs';
import { withPythonPlugins } from '../python/template-plugins.js';
import { ConnectionPool } from '../transport/pool.js';
import { loadDataFile } from '../values/data-file.js';
import { onDuplicateKey } from '../values/document.js';
import type { Dict, Value } from '../values/value.js';
import { typingByFile } from './ansible-version.js';
import type { RunSetup, RunState } from './state.js';

export function createRunState(setup: RunSetup): RunState {
  const { config, inventory, vault, emit, ask, signal } = setup;
  const warned = new Set<string>();
  const warn = (message: string): void => {
    if (!warned.has(message)) emit({ type: 'warning', message });
    warned.add(message);
  };
  const duplicateKey = onDuplicateKey(config, (message, position) => emit({ type: 'warning', message, position }));
  const files = new Map<string, { stamp: string; data: Value }>();
  const omit = `__omit_place_holder__${randomBytes(20).toString('hex')}`;
  let groups: { revision: number; dict: Dict } | undefined;
  return {
    ...setup,
    pool: new ConnectionPool({
      emit,
      signal,
      askPassphrase: ask && ((keyFile) => ask(`Enter passphrase for key '${keyFile}': `, { echo: false, signal })),
    }),
    background: new Set(),
    inventoryChanges: [],
    taskIds: { next: 1 },
    addedFromHosts: new Set(),
    templates: {
      plugins: withPythonPlugins(setup.plugins, inventory.python),
      warn,
      onVariable: setup.onVariable,
      extensions: config.jinja2Extensions,
      ansibleManaged: config.ansibleManaged,
      typingOf: typingByFile(config),
      allowsBrokenConditions: config.allowBrokenConditionals,
      omit,
    },
    omit,
    readData(path) {
      const stats = statSync(path, { throwIfNoEntry: false });
      const stamp = `${stats?.ino} ${stats?.size} ${stats?.mtimeMs}`;
      if (files.get(path)?.stamp !== stamp) {
        const data = loadDataFile(path, vault, duplicateKey);
        files.set(path, { stamp, data });
      }
      return files.get(path)!.data;
    },
    groups() {
      if (groups?.revision !== inventory.revision) {
        const dict: Dict = new Map(inventory.groupNames().map((name) => [name, [...inventory.hostsOf(name)]]));
        groups = { revision: inventory.revision, dict };
      }
      return groups.dict;
    },
  };
}
