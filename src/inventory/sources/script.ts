import { runUserProgram } from '../../core/program.js';
import { decodeText } from '../../core/text-file.js';
import { parseData } from '../../values/data-file.js';
import { pyStr } from '../../values/text.js';
import { isDict, type Dict, type Value } from '../../values/value.js';
import { unparsable } from '../errors.js';
import type { Source } from './source.js';

const FIX = 'Print one JSON object, as in {"web": {"hosts": ["web1"], "vars": {}}, "_meta": {"hostvars": {}}}.';

/** Runs a dynamic inventory: `--list`, and `--host` for each host if the list has no `_meta.hostvars`. */
export async function readScriptInventory(source: Source): Promise<void> {
  const listing = await ask(source, ['--list']);
  if (!isDict(listing)) throw malformed(source, 'the output of --list must be an object');

  const hosts = new Set<string>();
  for (const [name, group] of listing) {
    if (name !== '_meta') for (const host of readGroup(pyStr(name), group, source)) hosts.add(host);
  }

  const meta = listing.get('_meta');
  const hostvars = isDict(meta) ? (meta.get('hostvars') ?? null) : null;
  if (hostvars !== null && !isDict(hostvars)) throw malformed(source, '_meta.hostvars must be an object');
  for (const host of hosts) {
    const variables = (hostvars ? hostvars.get(host) : await ask(source, ['--host', host])) ?? new Map();
    if (!isDict(variables)) throw malformed(source, `the variables of ${host} must be an object`);
    source.inventory.addHost(host, variables);
  }
}

async function ask({ path, inventory }: Source, args: readonly string[]): Promise<Value> {
  const file = `${path} ${args.join(' ')}`;
  const output = decodeText(await runUserProgram(path, args), file);
  return parseData(output, { file, trusted: true, vault: inventory.options.vault });
}

/** Gives the names of the group's own hosts. */
function readGroup(name: string, written: Value, source: Source): string[] {
  const position = { file: source.path };
  const group = source.addGroup(name, position);
  const sections = groupSections(name, written);
  const names = (section: string): string[] => {
    const list = sections.get(section) ?? [];
    if (!Array.isArray(list)) throw malformed(source, `${section} of ${name} must be a list`);
    return list.map(pyStr);
  };

  const hosts = names('hosts');
  for (const host of hosts) source.addHost({ host }, group, undefined, position);
  const variables = sections.get('vars') ?? new Map();
  if (!isDict(variables)) throw malformed(source, `vars of ${name} must be an object`);
  source.inventory.addGroup(group, variables);
  for (const child of names('children')) source.inventory.addChild(group, source.addGroup(child, position), position);
  return hosts;
}

/** A bare list is the group's hosts; an object of other keys is the variables of a host named like the group. */
function groupSections(name: string, written: Value): Dict {
  if (!isDict(written)) return new Map([['hosts', written]]);
  if (['hosts', 'vars', 'children'].some((section) => written.has(section))) return written;
  return new Map<Value, Value>().set('hosts', [name]).set('vars', written);
}

function malformed({ path }: Source, problem: string): Error {
  return unparsable(`The inventory script ${path} is not understood: ${problem}`, { file: path }, FIX);
}
