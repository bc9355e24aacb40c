import { nearestName } from '../../core/nearest.js';
import type { SourcePosition } from '../../core/source.js';
import { isTruthy } from '../../values/compare.js';
import { positionOf, recordPosition } from '../../values/positions.js';
import { pyStr, typeName } from '../../values/text.js';
import { isDict, type Dict, type Value } from '../../values/value.js';
import { unparsable } from '../errors.js';
import type { Source } from './source.js';

const SECTIONS = ['hosts', 'vars', 'children'];
const GROUP_FIX = 'Give the group the keys hosts, vars or children.';

interface Entry {
  readonly name: string;
  readonly value: Value;
  readonly position: SourcePosition;
}

/** Reads the groups of a YAML or JSON inventory. */
export function readYamlInventory(data: Dict, source: Source): void {
  for (const entry of entries(data, source)) {
    if (entry.value === null || isDict(entry.value)) readGroup(entry, source);
    else source.skip(`${entry.name} is no valid group definition`, entry.position, GROUP_FIX);
  }
}

/** Gives the group's name. */
function readGroup({ name, value, position }: Entry, source: Source): string {
  if (value !== null && !isDict(value)) throw unparsable(`${name} is no valid group definition`, position, GROUP_FIX);
  const group = source.addGroup(name, position);
  for (const section of entries(value ?? new Map(), source)) {
    if (section.name === 'vars') source.inventory.addGroup(group, sectionContent(section, group));
    else if (section.name === 'hosts') readHosts(sectionContent(section, group), group, source);
    else if (section.name === 'children') readChildren(sectionContent(section, group), group, source);
    else {
      const nearest = nearestName(section.name, SECTIONS);
      const fix = nearest ? `Did you mean ${nearest}?` : 'Indent it under hosts, vars or children.';
      source.skip(
        `The key ${section.name} in the group ${group} is not hosts, vars or children`,
        section.position,
        fix,
      );
    }
  }
  return group;
}

function readHosts(hosts: Dict, group: string, source: Source): void {
  for (const { name, value, position } of entries(hosts, source, 'Host pattern')) {
    if (name === '') throw unparsable('A host has an empty name', position, 'Name it.');
    if (!isDict(value) && isTruthy(value)) {
      const fix = 'Indent "name: value" lines under the host, such as ansible_host.';
      throw unparsable(`The host ${name} must have a mapping of variables, not a ${typeName(value)}`, position, fix);
    }
    source.addHosts(name, group, isDict(value) ? value : undefined, position);
  }
}

function readChildren(children: Dict, group: string, source: Source): void {
  for (const entry of entries(children, source)) {
    source.inventory.addChild(group, readGroup(entry, source), entry.position);
  }
}

function sectionContent({ name, value, position }: Entry, group: string): Dict {
  if (value === null || isDict(value)) return value ?? new Map();
  if (typeof value !== 'string') {
    const fix = 'Write each entry as "name:" on a line of its own, without a dash.';
    throw unparsable(`${name} of the group ${group} must be a mapping, not a ${typeName(value)}`, position, fix);
  }
  if (name === 'hosts' && /\s/.test(value)) {
    throw unparsable(`The hosts of ${group} are read as one name with blanks`, position, 'End each host with a colon.');
  }
  const single: Dict = new Map([[value, null]]);
  recordPosition(single, value, position);
  return single;
}

function* entries(dict: Dict, source: Source, what = 'The name'): Generator<Entry> {
  for (const [name, value] of dict) {
    const position = positionOf(dict, name) ?? { file: source.path };
    if (typeof name !== 'string') {
      throw unparsable(
        `${what} ${pyStr(name)} must be a string, but is read as the type ${typeName(name)}`,
        position,
        'Put quotes around it.',
      );
    }
    yield { name, value, position };
  }
}
