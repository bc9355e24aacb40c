// The commands that let traffic through a firewall, now and after a reboot. They only ever add rules.
import { quote } from '../../../transport/command.js';
import type { IpVersion } from '../../../values/ip.js';
import type { Firewall } from './read.js';
import type { Block, Direction, Protocol, Table } from './rules.js';

/** Traffic to allow. For `forward`, all that comes from or goes to the peers. */
export interface Opening {
  readonly direction: Direction;
  readonly family: IpVersion;
  /** Addresses or ranges at the other end; anywhere if empty. */
  readonly peers: readonly string[];
  readonly protocol?: Protocol | undefined;
  readonly port?: number | undefined;
}

export interface Mend {
  /** Which firewall it is, for a sentence. */
  readonly firewall: string;
  readonly commands: readonly string[];
  /** False where no file is known that restores the blocking rule at boot. */
  readonly lasts: boolean;
}

const IPIP_NUMBER = '4';
const protocolWord = (protocol: Protocol): string => (protocol === 'ipip' ? IPIP_NUMBER : protocol);
const words = (...parts: (string | false | undefined)[]): string => parts.filter(Boolean).join(' ');

export function mendFor(firewall: Firewall, block: Block, opening: Opening): Mend {
  const { table, trail } = block;
  if (table.name === 'inet firewalld' || trail.some((chain) => chain.endsWith('_ZONES')))
    return firewalld(block, opening);
  if (firewall.ufwIsActive && trail.some((chain) => /^ufw6?-user-/.test(chain))) return ufw(opening);
  return table.tool === 'nft' ? nftables(firewall, block, opening) : iptables(firewall, block, opening);
}

function firewalld({ trail }: Block, { direction, family, peers, protocol, port }: Opening): Mend {
  const permanent = (option: string): string => `firewall-cmd --permanent ${option}`;
  const richRule = (side: string, peer?: string): string => {
    const what =
      protocol && (port ? `port port=${port} protocol=${protocol}` : `protocol value=${protocolWord(protocol)}`);
    return quote(words(`rule priority=-100 family=ipv${family}`, peer && `${side} address=${peer}`, what, 'accept'));
  };
  const richRules = (side: string): string[] =>
    (peers.length > 0 ? peers : [undefined]).map((peer) => `--add-rich-rule=${richRule(side, peer)}`);
  // Zones filter only what arrives at the host. Anything else takes a policy, which exists only after a reload.
  const policy = (name: string, from: string, rules: readonly string[]): string[] => [
    `${permanent(`--info-policy=${name}`)} >/dev/null 2>&1 || ${permanent(`--new-policy=${name}`)}`,
    ...['--set-priority=-1000', `--add-ingress-zone=${from}`, '--add-egress-zone=ANY'].map((option) =>
      permanent(`--policy=${name} ${option}`),
    ),
    permanent(`--policy=${name} ${rules.join(' ')}`),
    'firewall-cmd --reload',
  ];
  const zone = trail.map((chain) => /^(?:filter_)?IN_(?!policy_)([\w-]+)$/.exec(chain)?.[1]).find(Boolean);
  const inZone = words(zone && `--zone=${zone}`, ...richRules('source'));
  // firewalld 2, which has no such chain, skips policies between two interfaces that are in no zone, as those of pods.
  const unbound = trail.some((chain) => chain.endsWith('_ZONES')) ? [] : peers;
  const intoDefaultZone = unbound.map(
    (peer) => `${permanent(`--get-zone-of-source=${peer}`)} >/dev/null 2>&1 || ${permanent(`--add-source=${peer}`)}`,
  );
  const commands = {
    input: [`firewall-cmd ${inZone}`, permanent(inZone)],
    output: policy('tsprov-out', 'HOST', richRules('destination')),
    forward: [
      ...intoDefaultZone,
      ...policy('tsprov-pods', 'ANY', [...richRules('source'), ...richRules('destination')]),
    ],
  };
  return { firewall: 'firewalld', commands: commands[direction], lasts: true };
}

function ufw({ direction, peers, protocol, port }: Opening): Mend {
  // ufw has no name for IP in IP, so that takes every protocol of these peers.
  const [proto, toPort] = port ? [`proto ${protocol}`, `port ${port}`] : [];
  const commands = (peers.length > 0 ? peers : ['any']).flatMap(
    (peer) =>
      ({
        input: [words('ufw prepend allow', proto, `from ${peer} to any`, toPort)],
        output: [words('ufw prepend allow out', proto, `to ${peer}`, toPort)],
        forward: [`ufw route prepend allow from ${peer}`, `ufw route prepend allow to ${peer}`],
      })[direction],
  );
  return { firewall: 'ufw', commands, lasts: true };
}

function sidesOf<T>(direction: Direction, source: T, destination: T): T[] {
  return { input: [source], output: [destination], forward: [source, destination] }[direction];
}

/** The program that changes a table. */
export function toolOf({ tool, families }: Table): string {
  return families.includes(4) ? tool : tool.replace('ip', 'ip6');
}

function iptables({ savedIptables }: Firewall, { table, baseChain }: Block, opening: Opening): Mend {
  const { direction, family, peers, protocol, port } = opening;
  const tool = toolOf(table) + (table.name === 'filter' ? ' -w' : ` -w -t ${table.name}`);
  const rules = sidesOf(direction, '-s', '-d').map((side) =>
    words(
      `-I ${baseChain}`,
      peers.length > 0 && `${side} ${peers.join(',')}`,
      protocol && `-p ${protocolWord(protocol)}`,
      port !== undefined && `--dport ${port}`,
      '-j ACCEPT',
    ),
  );
  const saved = savedIptables[family];
  // Saving the whole running table instead would also keep the rules of Kubernetes and of anything else.
  const save = (rule: string): string =>
    `sed -i ${quote(`/^\\*${table.name}/,/^COMMIT/ s|^COMMIT|${rule}\\n&|`)} ${saved}`;
  return {
    firewall: saved ? `iptables (saved in ${saved})` : 'iptables',
    commands: [...rules.map((rule) => `${tool} ${rule}`), ...(saved ? rules.map(save) : [])],
    lasts: saved !== undefined,
  };
}

function nftables({ savedNftables }: Firewall, { table, baseChain }: Block, opening: Opening): Mend {
  const { direction, family, peers, protocol, port } = opening;
  const statements = sidesOf(direction, 'saddr', 'daddr').map((side) =>
    words(
      `insert rule ${table.name} ${baseChain}`,
      peers.length > 0 && `${family === 4 ? 'ip' : 'ip6'} ${side} { ${peers.join(', ')} }`,
      protocol && (port ? `${protocol} dport ${port}` : `meta l4proto ${protocolWord(protocol)}`),
      'accept',
    ),
  );
  // A line about a chain that the file does not define would keep the whole file from loading.
  const saved = savedNftables && definesChain(savedNftables.text, table.name, baseChain) && savedNftables.path;
  const save = (statement: string): string => `printf '\\n%s\\n' ${quote(statement)} >> ${saved}`;
  return {
    firewall: `nftables (table ${table.name}${saved ? `, saved in ${saved}` : ''})`,
    commands: [...statements.map((statement) => `nft ${quote(statement)}`), ...(saved ? statements.map(save) : [])],
    lasts: Boolean(saved),
  };
}

function definesChain(configuration: string, table: string, chain: string): boolean {
  const sections = configuration
    .replace(/#.*/g, '')
    .replace(/\s+/g, ' ')
    .split(/\btable /);
  return sections.some((section) => section.startsWith(`${table} {`) && section.includes(`chain ${chain} {`));
}
