import { parse, TomlDate, TomlError, type TomlValue } from 'smol-toml';
import { isDict, trustedText, type Dict, type Value } from '../../values/value.js';
import { unparsable } from '../errors.js';
import type { Source } from './source.js';
import { readYamlInventory } from './yaml.js';

function valueOf(written: TomlValue, file: string): Value {
  if (typeof written === 'string') return trustedText(written, { file });
  if (typeof written !== 'object') return written;
  if (written instanceof TomlDate) return written.toISOString().replace('.000', '');
  if (Array.isArray(written)) return written.map((item) => valueOf(item, file));
  return new Map(Object.entries(written).map(([key, item]) => [key, valueOf(item, file)]));
}

/** A TOML inventory has the groups of a YAML one, but lists a group's children by name. */
export function readTomlInventory(text: string, source: Source): void {
  const file = source.path;
  let groups: Dict;
  try {
    groups = valueOf(parse(text, { integersAsBigInt: true }), file) as Dict;
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    // The rest of the message quotes the file, which may be a vault's plain text.
    throw unparsable(error.message.split('\n')[0]!, { file, line: error.line }, 'Correct the TOML.');
  }
  for (const group of [...groups.values()].filter(isDict)) {
    const children = group.get('children');
    if (Array.isArray(children)) group.set('children', new Map(children.map((name) => [name, null])));
  }
  readYamlInventory(groups, source);
}
