// Packet filters in one form, and what they do to the first packet of a connection.
import { parseIpAddress, parseIpNetwork, type IpVersion } from '../../../values/ip.js';

export type Protocol = 'tcp' | 'udp' | 'ipip';
export type Direction = 'input' | 'output' | 'forward';

/** A field that is left out is not known. */
export interface Packet {
  readonly direction: Direction;
  readonly family: IpVersion;
  readonly protocol: Protocol;
  readonly source: string;
  readonly destination: string;
  readonly port?: number | undefined;
  readonly inDevice?: string | undefined;
  readonly outDevice?: string | undefined;
}

/** Undefined where the answer cannot be told: a rate limit, a named set, a match that tsprov does not know. */
export type Match = (packet: Packet) => boolean | undefined;

/** Where DNAT or a redirection sends a packet. What is left out stays as it was. */
export interface Diversion {
  /** As the rule writes it. */
  readonly target: string;
  readonly address?: string | undefined;
  readonly port?: number | undefined;
}

export type Action = 'accept' | 'block' | 'return' | Diversion | { readonly chain: string; readonly returns: boolean };

export interface Rule {
  readonly text: string;
  readonly matches: readonly Match[];
  readonly action: Action;
  /** The words after the tool's name that delete it, if known. */
  readonly deletion?: string | undefined;
}

export interface Chain {
  readonly rules: Rule[];
  /** Set for a chain that the kernel calls, with the line that declares it. */
  base?: {
    readonly directions: readonly Direction[];
    readonly accepts: boolean;
    readonly text: string;
    readonly translates: boolean;
  };
}

export const HOOKS: ReadonlyMap<string, readonly Direction[]> = new Map([
  ['prerouting', ['input', 'forward']],
  ['input', ['input']],
  ['forward', ['forward']],
  ['output', ['output']],
  ['postrouting', ['output', 'forward']],
]);

export interface Table {
  readonly tool: 'iptables' | 'iptables-legacy' | 'nft';
  /** For nft with its family, as in `inet filter`. */
  readonly name: string;
  readonly families: readonly IpVersion[];
  readonly chains: ReadonlyMap<string, Chain>;
}

export interface Block {
  readonly table: Table;
  readonly baseChain: string;
  readonly rule: string;
  /** Set if the rule sends the packet elsewhere, and does not stop it. */
  readonly diversion?: Diversion | undefined;
  readonly deletion?: string | undefined;
  /** No rule matched, and the chain's policy drops. */
  readonly byPolicy: boolean;
  /** Some rules cannot be judged. `likely`: the packet is stopped unless one of those applies. `possible`: only if. */
  readonly certainty: 'certain' | 'likely' | 'possible';
  /** The chains that the packet went through. */
  readonly trail: readonly string[];
}

/** All that may become of a packet in a chain. */
interface Fates {
  accepted: boolean;
  returned: boolean;
  blockedBy: Rule | undefined;
}

interface Outcome extends Pick<Block, 'byPolicy' | 'trail'> {
  readonly mayPass: boolean;
  readonly rule: Omit<Rule, 'matches'> | undefined;
}

/** kube-proxy's filters decide only on services, and on packets that it has marked. */
const IGNORED_CHAIN = /^KUBE-/;

/**
 * A pod network drops what comes from pods and nodes that it does not know yet, which is no firewall's doing. What it
 * accepts does get past the host's later rules. CNI-ADMIN is where the plugins leave room for the user's own rules.
 */
const POD_NETWORK_CHAIN = /^(cali-|(OLD_)?CILIUM_|FLANNEL-|CNI-(?!ADMIN$))/;

/** Every base chain that stops or diverts the packet, or may. */
export function findBlocks(tables: readonly Table[], packet: Packet): Block[] {
  return tables
    .filter(({ families }) => families.includes(packet.family))
    .flatMap((table) =>
      [...table.chains].flatMap(([baseChain, { base }]): Block | [] => {
        if (!base?.directions.includes(packet.direction)) return [];
        // A connection is translated once, so one to the host itself only as it leaves.
        if (base.translates && packet.inDevice === 'lo') return [];
        const follow = (triesUnknown: boolean): Outcome => {
          const visited = new Map<string, Fates>();
          const { accepted, returned, blockedBy } = walk(
            { table, packet, triesUnknown, visited, translates: base.translates },
            baseChain,
          );
          const byPolicy = returned && !base.accepts;
          const mayPass = accepted || (returned && base.accepts);
          return {
            mayPass,
            byPolicy,
            rule: byPolicy ? { text: base.text, action: 'block' } : blockedBy,
            trail: [...visited.keys()],
          };
        };
        const [every, plain] = [follow(true), follow(false)];
        const certainty = !every.mayPass ? 'certain' : plain.mayPass ? 'possible' : 'likely';
        const { rule, byPolicy, trail } = plain.mayPass ? every : plain;
        if (!rule) return [];
        const diverted = isDiversion(rule.action) && { diversion: rule.action, deletion: rule.deletion };
        return { table, baseChain, rule: rule.text, byPolicy, certainty, trail, ...diverted };
      }),
    );
}

function isDiversion(action: Action): action is Diversion {
  return typeof action === 'object' && 'target' in action;
}

interface Walk {
  readonly translates: boolean;
  readonly table: Table;
  readonly packet: Packet;
  /** Follows both ways at a rule that cannot be judged, rather than passing it by. */
  readonly triesUnknown: boolean;
  readonly visited: Map<string, Fates>;
}

function walk(state: Walk, name: string): Fates {
  const { table, packet, triesUnknown, visited } = state;
  const known = visited.get(name);
  if (known) return known;
  const fates: Fates = { accepted: false, returned: false, blockedBy: undefined };
  visited.set(name, fates);
  const rules = IGNORED_CHAIN.test(name) && !state.translates ? [] : (table.chains.get(name)?.rules ?? []);
  for (const rule of rules) {
    const { matches, action } = rule;
    if (action === 'block' && POD_NETWORK_CHAIN.test(name)) continue;
    const answers = matches.map((match) => match(packet));
    let goesOn = answers.includes(undefined);
    if (answers.includes(false) || (goesOn && !triesUnknown)) continue;
    if (action === 'accept') fates.accepted = true;
    else if (action === 'return') fates.returned = true;
    else if (action === 'block' || isDiversion(action)) fates.blockedBy = rule;
    else {
      const inner = walk(state, action.chain);
      fates.accepted ||= inner.accepted;
      fates.blockedBy = inner.blockedBy ?? fates.blockedBy;
      if (action.returns) goesOn ||= inner.returned;
      else fates.returned ||= inner.returned;
    }
    if (!goesOn) return fates;
  }
  fates.returned = true;
  return fates;
}

/** Reads `10.0.0.1`, `10.0.0.1:80`, `[fd00::1]:80`, `fd00::1` or `:80`. Anything else is an address of no host. */
export function parseDiversion(target: string): Diversion {
  const [, bracketed, plain, port] = /^(?:\[(.+)\]|([^:]*)):(\d+)$/.exec(target) ?? [];
  if (port === undefined) return { target, address: target.replace(/^\[(.*)\]$/, '$1') };
  const address = bracketed ?? (plain || undefined);
  return { target: address ? target : `port ${port}`, address, port: Number(port) };
}

/** For a redirection that keeps the port. */
export const TO_THIS_HOST: Diversion = { target: 'the host itself' };

export const IS_FOR_THIS_HOST: Match = ({ direction, outDevice }) => direction === 'input' || outDevice === 'lo';

export const UNKNOWN: Match = () => undefined;

export function negated(match: Match): Match {
  return (packet) => {
    const answer = match(packet);
    return answer === undefined ? undefined : !answer;
  };
}

export function anyOf(matches: readonly Match[]): Match {
  return (packet) => {
    const answers = matches.map((match) => match(packet));
    return answers.includes(true) || (answers.includes(undefined) ? undefined : false);
  };
}

export function addressMatch(field: 'source' | 'destination', value: string): Match {
  const network = parseIpNetwork(value);
  return (packet) => {
    const address = parseIpAddress(packet[field]);
    return address && network?.contains(address);
  };
}

/** `22`, `1000:2000` or `1000-2000`. */
export function portMatch(value: string): Match {
  const [, low, high = low] = /^(\d+)(?:[:-](\d+))?$/.exec(value) ?? [];
  if (low === undefined) return UNKNOWN;
  return ({ port }) => port !== undefined && port >= Number(low) && port <= Number(high);
}

/** Connections start from an ephemeral port, so a rule for a well-known source port is not about them. */
export function sourcePortMatch(value: string): Match {
  return /^\d{1,4}$/.test(value) ? () => false : UNKNOWN;
}

export function deviceMatch(field: 'inDevice' | 'outDevice', value: string): Match {
  const prefix = /^(.*)[+*]$/.exec(value)?.[1];
  return ({ [field]: device }) => {
    if (device === undefined) return value === 'lo' ? false : undefined;
    return prefix === undefined ? device === value : device.startsWith(prefix);
  };
}

const PROTOCOL_NAMES: Readonly<Record<Protocol, readonly string[]>> = {
  tcp: ['tcp', '6'],
  udp: ['udp', '17'],
  ipip: ['ipencap', '4'],
};

export function protocolMatch(value: string): Match {
  return ({ protocol }) => value === 'all' || PROTOCOL_NAMES[protocol].includes(value);
}

export function stateMatch(value: string): Match {
  return () => value.toLowerCase() === 'new';
}
