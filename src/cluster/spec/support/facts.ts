// Which settings can be evaluated only with the hosts' facts.
import type { Definition } from './definitions.js';
import { clusterVariables, hostVariables } from '../variables.js';
import { entryFor } from './table.js';

/** Ansible's own variables, which tell of the run and not of a host. */
const OF_THE_RUN =
  /^ansible_(play_\w+|version|config_file|inventory_sources|verbosity|forks|check_mode|diff_mode|limit|(run|skip)_tags|playbook_python)$/;

/** Those whose templates refer to a fact, directly or through other variables. */
export function settingsFromFacts(definitions: readonly Definition[]): Definition[] {
  const templated = definitions.filter(({ mentions }) => mentions.size > 0);
  const defined = new Set(definitions.map(({ name }) => name));
  const isFact = (word: string): boolean =>
    word.startsWith('ansible_') &&
    !OF_THE_RUN.test(word) &&
    !defined.has(word) &&
    entryFor(word)?.treatment !== 'honoured';
  const found = new Set(templated.filter(({ mentions }) => [...mentions].some(isFact)));
  const followed = new Set<string>();
  for (const { name } of found) {
    if (followed.has(name)) continue;
    followed.add(name);
    for (const reader of templated) if (reader.mentions.has(name)) found.add(reader);
  }
  return [...found].filter(({ name }) => Object.hasOwn(clusterVariables, name) || Object.hasOwn(hostVariables, name));
}
