import { quote } from '../../../transport/command.js';
import type { IpVersion } from '../../../values/ip.js';
import { addressMatch, anyOf, deviceMatch, negated, portMatch, protocolMatch, sourcePortMatch } from './rules.js';
import { HOOKS, IS_FOR_THIS_HOST, parseDiversion, stateMatch, TO_THIS_HOST, UNKNOWN } from './rules.js';
import type { Action, Chain, Match, Table } from './rules.js';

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
  ['--dst-type', (value) => (packet) => value.includes(IS_FOR_THIS_HOST(packet) ? 'LOCAL' : 'UNICAST')],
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

/** Reads the tables from `iptables-save`. */
export function parseIptables(output: string, tool: Table['tool'], family: IpVersion): Table[] {
  return Array.from(output.matchAll(/^\*(\w+)\n([^]*?)^COMMIT/gm), ([, name = '', section = '']) => ({
    tool,
    name,
    families: [family],
    chains: parseChains(name, section),
  }));
}

function parseChains(table: string, section: string): Map<string, Chain> {
  const chains = new Map<string, Chain>();
  for (const [, name = '', policy] of section.matchAll(/^:(\S+) (\S+)/gm)) {
    const directions = HOOKS.get(name.toLowerCase()) ?? [];
    const base = {
      directions,
      accepts: policy === 'ACCEPT',
      text: `-P ${name} ${policy}`,
      translates: table === 'nat',
    };
    chains.set(name, policy === '-' ? { rules: [] } : { rules: [], base });
  }
  for (const [line, name = '', rest = ''] of section.matchAll(/^-A (\S+)(.*)$/gm)) {
    const [, conditions = '', kind, target = '', options = ''] =
      /^(.*?) -([jg]) (\S+)(.*)/.exec(rest.replace(/ --comment ("(\\.|[^"\\])*"|\S+)/g, '')) ?? [];
    const action = chains.has(target) ? { chain: target, returns: kind === 'j' } : actionOf(target, options);
    if (!action) continue;
    const text = table === 'filter' ? line : `-t ${table} ${line}`;
    const deletion = `-w -t ${table} -D ${asShellWords(name + rest)}`;
    chains.get(name)?.rules.push({ text, matches: parseMatches(conditions), action, deletion });
  }
  return chains;
}

/** A comment may hold anything, and its double quotes would not keep a shell from reading it. */
function asShellWords(rule: string): string {
  const words = rule.match(/"(?:\\.|[^"\\])*"|\S+/g) ?? [];
  return words.map((word) => quote(/^"(.*)"$/.exec(word)?.[1]!.replace(/\\(.)/g, '$1') ?? word)).join(' ');
}

function actionOf(target: string, options: string): Action | undefined {
  const to = / --to-(?:destination|ports) (\S+)/.exec(options)?.[1];
  if (target === 'REDIRECT') return to ? parseDiversion(`:${to}`) : TO_THIS_HOST;
  return target === 'DNAT' && to ? parseDiversion(to) : VERDICTS.get(target);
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
