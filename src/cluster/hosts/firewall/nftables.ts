import type { IpVersion } from '../../../values/ip.js';
import { addressMatch, anyOf, deviceMatch, negated, portMatch, protocolMatch, sourcePortMatch } from './rules.js';
import { HOOKS, IS_FOR_THIS_HOST, parseDiversion, stateMatch, TO_THIS_HOST, UNKNOWN } from './rules.js';
import type { Action, Chain, Match, Rule, Table } from './rules.js';

const FAMILIES = new Map<string, IpVersion[]>([
  ['ip', [4]],
  ['ip6', [6]],
  ['inet', [4, 6]],
]);

const MATCHES = new Map<string, (value: string) => Match>([
  ['saddr', (value) => addressMatch('source', value)],
  ['daddr', (value) => addressMatch('destination', value)],
  ['iif', (value) => deviceMatch('inDevice', value)],
  ['iifname', (value) => deviceMatch('inDevice', value)],
  ['oif', (value) => deviceMatch('outDevice', value)],
  ['oifname', (value) => deviceMatch('outDevice', value)],
  ['dport', portMatch],
  ['sport', sourcePortMatch],
  ['protocol', protocolMatch],
  ['nexthdr', protocolMatch],
  ['l4proto', protocolMatch],
  ['nfproto', (value) => (packet) => value === `ipv${packet.family}`],
  ['state', stateMatch],
  ['status', (value) => (value === 'dnat' ? () => false : UNKNOWN)],
  ['daddr-type', (value) => (value === 'local' ? IS_FOR_THIS_HOST : UNKNOWN)],
  ['pkttype', (value) => () => value === 'host'],
]);

/** A header that a rule names must be in the packet, whatever it asks of it. */
const HEADERS = new Map<string, Match>([
  ['ip', ({ family }) => family === 4],
  ['ip6', ({ family }) => family === 6],
  ...['tcp', 'udp', 'icmp', 'icmpv6', 'igmp', 'sctp'].map((name) => [name, protocolMatch(name)] as const),
]);

const CONDITION = /(?:\b(ip6?|tcp|udp|th|icmp|icmpv6|igmp|sctp|meta|ct) )?(\S+)(?: (!= )?(\{[^}]*\}|\S+))?/g;
const WITHOUT_EFFECT =
  / comment ".*"$|\bcounter( packets \d+ bytes \d+)?|\blog( (prefix "[^"]*"|(level|flags|group) \S+))*/g;
const SYN_FLAG = /tcp flags (syn( \/ \S+)?|& \(.*?\) == syn)(?= |$)/;
const VERDICT =
  /(?:^| )(accept|drop|return|reject(?: with .*)?|(?:queue|(?<!status )dnat|redirect)(?: .*)?|(?:jump|goto) \S+)$/;

const BY_MAP = parseDiversion('what its map says');

const LARGEST_SET_TEXT = 4096;

/** Reads `nft list table`, for any number of tables. */
export function parseNftables(output: string): Table[] {
  return Array.from(output.matchAll(/^table (\S+) (\S+) \{.*\n([^]*?)^\}/gm)).flatMap(
    ([, family = '', name, body = '']): Table[] => {
      const families = FAMILIES.get(family);
      const found = withSetsWrittenOut(body).matchAll(/^\tchain (\S+) \{.*\n([^]*?)^\t\}/gm);
      const chains = new Map(
        Array.from(found, ([, chain = '', lines = '']) => [chain, parseChain(`${family} ${name}`, chain, lines)]),
      );
      const isDormant = /^\tflags .*dormant/m.test(body);
      return families && !isDormant ? [{ tool: 'nft', name: `${family} ${name}`, families, chains }] : [];
    },
  );
}

/** Replaces the name of each set and map by its elements, unless rules fill it as packets come. */
function withSetsWrittenOut(table: string): string {
  const found = Array.from(table.matchAll(/^\t(?:set|map) (\S+) \{.*\n([^]*?)^\t\}/gm));
  const sets = new Map(found.map(([, name, body = '']) => [name, /elements = (\{[^}]*\})/.exec(body)?.[1]]));
  return table.replace(/(?<!add |update )@([\w-]+)/g, (reference, name: string) => {
    const elements = sets.get(name);
    return elements && elements.length < LARGEST_SET_TEXT && !elements.includes(' expires ')
      ? elements.replace(/\s+/g, ' ')
      : reference;
  });
}

function parseChain(table: string, name: string, body: string): Chain {
  const rules = body.split('\n').flatMap((line) => {
    const [, statement = '', handle] = /^(.*?)(?: # handle (\d+))?$/.exec(line.trim()) ?? [];
    const deletion = handle && `delete rule ${table} ${name} handle ${handle}`;
    return parseRule(statement).map((rule) => ({ ...rule, deletion }));
  });
  const [, type, hook = '', policy] = /type (filter|nat|route) hook (\w+) .*policy (\w+);/.exec(body) ?? [];
  const directions = HOOKS.get(hook);
  if (!directions) return { rules };
  const text = `chain ${name} { policy ${policy}; }`;
  return { rules, base: { directions, accepts: policy === 'accept', text, translates: type === 'nat' } };
}

function parseRule(line: string): Rule[] {
  const text = line.replace(/ packets \d+ bytes \d+/, '');
  const bare = line.replace(WITHOUT_EFFECT, '').replace(/ +/g, ' ').trim();
  const [, key, entries] = /^(.*) vmap (\{.*\}|@\S+)$/.exec(bare) ?? [];
  if (entries?.startsWith('@')) return [{ text, matches: [UNKNOWN], action: 'accept' }];
  // A verdict map is one rule for each of its entries.
  const cases = entries ? itemsOf(entries).map((entry) => `${key} ${entry.replace(' : ', ' ')}`) : [bare];
  return cases.flatMap((statement) => {
    const verdict = VERDICT.exec(statement);
    if (!verdict) return [];
    const matches = parseMatches(statement.slice(0, verdict.index));
    // A translation by a map applies only to the map's keys.
    if (verdict[1]!.includes(' map ')) return { text, matches: [...matches, UNKNOWN], action: BY_MAP };
    return { text, matches, action: actionOf(verdict[1]!) };
  });
}

function actionOf(verdict: string): Action {
  const [word, chain = ''] = verdict.split(' ');
  if (word === 'jump' || word === 'goto') return { chain, returns: word === 'jump' };
  if (word === 'dnat' || word === 'redirect') {
    const to = / to (\S+)/.exec(verdict)?.[1];
    return to ? parseDiversion(to) : TO_THIS_HOST;
  }
  if (word === 'drop' || word === 'reject') return 'block';
  return word === 'return' ? 'return' : 'accept';
}

function itemsOf(value: string): string[] {
  return value.split(',').map((item) => item.replace(/[{}"]/g, '').trim());
}

function parseMatches(conditions: string): Match[] {
  const matches: Match[] = [];
  for (const [, header = '', field = '', not, value = ''] of conditions
    .replace(SYN_FLAG, 'meta l4proto tcp')
    .replace('fib daddr type', 'meta daddr-type')
    .matchAll(CONDITION)) {
    const [present, matchOf] = [HEADERS.get(header), MATCHES.get(field)];
    if (present) matches.push(present);
    // After a concatenation, a mask or anything else that is not known, the words cannot be told apart.
    if (!matchOf || /^[@.&]/.test(value)) return [...matches, UNKNOWN];
    const match = anyOf(itemsOf(value).map(matchOf));
    matches.push(not ? negated(match) : match);
  }
  return matches;
}
