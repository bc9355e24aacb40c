import { nearestName } from '../../../core/nearest.js';
import { declaredDefaults } from '../defaults.js';
import type { SettingsReader } from '../settings-reader.js';
import { entryFor, VARIABLE_TABLE } from './table.js';

/** Stricter than `migrate`'s suggestions: an inventory may well have variables of its own. */
const SHORTEST_NAME = 9;
const MOST_EDITS = 2;

/** Gives a check that warns of each name which is nearly that of an honoured variable, once for all hosts. */
export function misspellingReporter(): (reader: SettingsReader, names: readonly string[]) => void {
  const seen = new Set(declaredDefaults());
  const honoured = [...VARIABLE_TABLE].filter(([, { treatment }]) => treatment === 'honoured').map(([name]) => name);
  return (reader, names) => {
    for (const name of names) {
      if (seen.has(name)) continue;
      seen.add(name);
      const isOwn = name.length >= SHORTEST_NAME && !entryFor(name);
      const meant = isOwn && nearestName(name, honoured, MOST_EDITS);
      if (!meant || reader.source(meant) !== null) continue;
      const fields = { message: `tsprov does not know ${name}`, fix: `Did you mean ${meant}?` };
      reader.problem(name, { code: 'variable-unknown', severity: 'warning', hosts: [], ...fields });
    }
  };
}
