import { isIP } from 'node:net';
import { stringify } from 'yaml';
import { InputError } from '../core/errors.js';
import { GROUP } from '../cluster/spec/groups.js';
import { addressOrName } from '../cluster/spec/kinds.js';

export interface StarterOptions {
  /** Each is `ADDRESS`, `NAME` or `PRIVATE,PUBLIC`. */
  readonly addresses: readonly string[];
  readonly user?: string | undefined;
  readonly controlPlanes?: number | undefined;
}

interface StarterHost {
  readonly name: string;
  readonly login: string;
  /** Undefined for a name, where the host tells its address. */
  readonly own: string | undefined;
}

/** From here on there are enough hosts for three control planes and two workers. */
const HIGHLY_AVAILABLE_FROM = 5;

const scalar = (text: string): string => stringify(text, { version: '1.1', lineWidth: 0, blockQuote: false }).trim();

function refusal(message: string): InputError {
  return new InputError(message, {
    fix: 'Give each host once, as ADDRESS or as PRIVATE,PUBLIC, with spaces between hosts.',
  });
}

function parseHost(word: string, index: number): StarterHost {
  const parts = word.split(',').map((part) => {
    const parsed = addressOrName().parse(part.trim());
    if (parsed === undefined) throw refusal(`${JSON.stringify(part)} is not an IP address or a DNS name`);
    return parsed;
  });
  const [first, login = first!] = parts;
  if (parts.length > 2) throw refusal(`${word} has more than two addresses`);
  if (parts.length === 2 && !isIP(first!)) throw refusal(`the private half of ${word} is not an IP address`);
  return { name: `node${index + 1}`, login, own: isIP(first!) ? first : undefined };
}

function checkTogether(hosts: readonly StarterHost[]): void {
  const seen = new Set<string>();
  for (const address of hosts.flatMap(({ login, own }) => [...new Set([login, own ?? login])])) {
    if (seen.has(address)) throw refusal(`${address} is given twice`);
    seen.add(address);
  }
  if (new Set(hosts.flatMap(({ own }) => (own ? [isIP(own)] : []))).size < 2) return;
  throw new InputError('some hosts have an IPv4 address and others an IPv6 address', {
    fix: 'Give addresses of one family. For dual stack, add ip6 and ipv6_stack to the file afterwards.',
  });
}

function hostLines({ name, login, own }: StarterHost): string[] {
  const bind = own === undefined ? [] : [`      ${isIP(own) === 6 ? 'ip6' : 'ip'}: ${scalar(own)}`];
  return [`    ${name}:`, `      ansible_host: ${scalar(login)}`, ...bind];
}

function groupLines(comment: string, group: string, hosts: readonly StarterHost[]): string[] {
  return [`    # ${comment}`, `    ${group}:`, '      hosts:', ...hosts.map(({ name }) => `        ${name}:`)];
}

/** A commented inventory for these hosts. */
export function starterInventory({ addresses, user, controlPlanes }: StarterOptions): string {
  const hosts = addresses.map(parseHost);
  checkTogether(hosts);
  const leading = controlPlanes ?? (hosts.length >= HIGHLY_AVAILABLE_FROM ? 3 : 1);
  if (leading > hosts.length) {
    throw new InputError(`${leading} control planes need as many hosts`, {
      fix: 'Give more addresses, or a lower number.',
    });
  }
  const usesIpv6 = hosts.some(({ own }) => isIP(own ?? '') === 6);
  const publicApis = hosts.slice(0, leading).filter(({ login, own }) => login !== own);
  const certified = [
    '    # So that kubectl can verify the API server at the addresses that you log in on.',
    '    supplementary_addresses_in_ssl_keys:',
    ...publicApis.map(({ login }) => `      - ${scalar(login)}`),
  ];
  return [
    '# Check this file with `tsprov validate -i FILE`, then build the cluster with `tsprov apply -i FILE`.',
    'all:',
    '  hosts:',
    '    # ansible_host is where you log in. ip or ip6 is what the cluster uses, and must be on an interface of the host.',
    '    # A host takes its name from here.',
    ...hosts.flatMap(hostLines),
    '  vars:',
    '    # This user must be root, or be allowed to sudo.',
    user ? `    ansible_user: ${scalar(user)}` : '    # ansible_user: ubuntu',
    '    # ansible_ssh_private_key_file: ~/.ssh/id_ed25519',
    ...(usesIpv6 ? ['    ipv4_stack: false', '    ipv6_stack: true'] : []),
    ...(publicApis.length > 0 ? certified : []),
    '    # `tsprov schema` describes every setting, for your editor. The pod network cannot be changed later.',
    '    kube_network_plugin: calico',
    '  children:',
    ...groupLines('These run the API server.', GROUP.controlPlane, hosts.slice(0, leading)),
    ...groupLines('These run your pods.', GROUP.worker, hosts.length > leading ? hosts.slice(leading) : hosts),
    ...groupLines(
      'Keep an odd number: three survive the loss of one.',
      GROUP.etcd,
      hosts.slice(0, hosts.length < 3 ? 1 : 3),
    ),
    '    # All the nodes, for your own playbooks and group_vars.',
    `    ${GROUP.node}:`,
    '      children:',
    ...[GROUP.controlPlane, GROUP.worker].map((group) => `        ${group}:`),
    '',
  ].join('\n');
}
