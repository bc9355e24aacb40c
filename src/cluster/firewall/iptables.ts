import type { IpVersion } from '../../values/ip.js';
import { addressMatch, anyOf, deviceMatch, negated, portMatch, protocolMatch, sourcePortMatch } from './rules.js';
import { stateMatch, UNKNOWN, type Action, type Chain, type Direction, type Match, type Table } from './rules.js';

const list = (one: (value: string) => Match) => (value: string) => anyOf(value.split(',').map(one));

const MATCHES = new Map<string, (value: string) => Match>([
  ['-s', (value) => addressMatch('source', value)],
  ['-d', (value) => addressMatch('destination', value)],
  ['-i', (value) => deviceMatch('inDevice', value)],
  ['-o', (value) => deviceMatch('outDevice', value)],
  ['-p', protocolMatch],
  ['--dport', portMatch],
  ['--dports', list(portMatch)],
  ['--sport', sourcePortMatch],
  ['--sports', list(sourcePortMatch)],
  ['--state', list(stateMatch)],
  ['--ctstate', list(stateMatch)],
  ['--tcp-flags', (value) => (packet) => packet.protocol === 'tcp' && /SYN.* SYN$/.test(value)],
  ['--dst-type', (value) => (packet) => value.includes(packet.direction === 'input' ? 'LOCAL' : 'UNICAST')],
  ['--rt-type', () => () => false],
]);

const VERDICTS = new Map<string, Action>([
  ['ACCEPT', 'accept'],
  ['DROP', 'block'],
  ['REJECT', 'block'],
  ['RETURN', 'return'],
  // A program decides, and is given the benefit of the doubt.
  ['NFQUEUE', 'accept'],
]);

/** Reads the filter table from `iptables-save`. Undefined if there is none. */
export function parseIptables(output: string, tool: Table['tool'], family: IpVersion): Table | undefined {
  const section = /^\*filter\n([^]*?)^COMMIT/m.exec(output)?.[1];
  if (section === undefined) return undefined;
  const chains = new Map<string, Chain>();
  for (const [, name = '', policy] of section.matchAll(/^:(\S+) (\S+)/gm)) {
    const directions = [name.toLowerCase() as Direction];
    const base = { directions, accepts: policy === 'ACCEPT', text: `-P ${name} ${policy}` };
    chains.set(name, policy === '-' ? { rules: [] } : { rules: [], base });
  }
  for (const [text, name = '', rest = ''] of section.matchAll(/^-A (\S+)(.*)$/gm)) {
    const [, conditions = '', kind, target = ''] =
      /^(.*?) -([jg]) (\S+)/.exec(rest.replace(/ --comment ("(\\.|[^"\\])*"|\S+)/g, '')) ?? [];
    const action = chains.has(target) ? { chain: target, returns: kind === 'j' } : VERDICTS.get(target);
    if (action) chains.get(name)?.rules.push({ text, matches: parseMatches(conditions), action });
  }
  return { tool, name: 'filter', families: [family], chains };
}

function parseMatches(conditions: string): Match[] {
  const options = conditions.matchAll(/(! )?(-\S+)((?: [^-!\s]\S*)*)/g);
  return Array.from(options).flatMap(([, not, option = '', value = '']) => {
    // These modules decide by themselves, also without any option.
    if (option === '-m') return /^ (socket|rpfilter|limit|recent)$/.test(value) ? UNKNOWN : [];
    const match = MATCHES.get(option)?.(value.trim()) ?? UNKNOWN;
    return not ? negated(match) : match;
  });
}
