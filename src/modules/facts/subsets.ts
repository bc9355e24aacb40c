import { ModuleFailure } from '../../engine/module.js';
import type { Collector } from './collector.js';

/** The collectors that `gather_subset` asks for, in their given order. */
export function selectCollectors(collectors: readonly Collector[], subset: readonly string[]): Collector[] {
  const named = (name: string): Collector[] =>
    collectors.filter(({ names, minimal }) => name === 'all' || (name === 'min' ? minimal : names.includes(name)));
  const [wanted, excluded, explicit] = [new Set(named('min')), new Set<Collector>(), new Set<Collector>()];
  for (const entry of subset.length > 0 ? subset : ['all']) {
    const name = entry.replace(/^!/, '');
    const isGroup = name === 'all' || name === 'min';
    if (entry === name && named(name).length === 0) {
      const allowed = ['all', ...collectors.flatMap(({ names }) => names)].sort().join(', ');
      throw new ModuleFailure(`Bad subset '${name}' given to Ansible. gather_subset options allowed: ${allowed}`);
    }
    for (const collector of named(name)) {
      if (entry === name) (isGroup ? wanted : explicit).add(collector);
      else if (name === 'min' || !collector.minimal) excluded.add(collector);
    }
  }
  const chosen = new Set([...[...wanted].filter((collector) => !excluded.has(collector)), ...explicit]);
  for (const { needs = [] } of chosen) for (const needed of needs.flatMap(named)) chosen.add(needed);
  return collectors.filter((collector) => chosen.has(collector));
}
