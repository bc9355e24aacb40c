import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { explainingBlocks } from '../../../src/cluster/checks/network/blame.js';
import { parseIptables } from '../../../src/cluster/hosts/firewall/iptables.js';
import { parseNftables } from '../../../src/cluster/hosts/firewall/nftables.js';
import { findBlocks, type Packet, type Table } from '../../../src/cluster/hosts/firewall/rules.js';
import { hostSpec, plannedCluster } from '../specs.js';

const [from, to] = plannedCluster([hostSpec('a'), hostSpec('b', { ip: '10.0.0.2' })]).hosts;
const COMMON = { family: 4, protocol: 'tcp', port: 2380, source: '10.0.0.1', destination: '10.0.0.2' } as const;
const PACKETS: Record<string, Packet> = {
  arriving: { ...COMMON, direction: 'input', inDevice: 'eth0' },
  leaving: { ...COMMON, direction: 'output', outDevice: 'eth0' },
  'leaving for itself': { ...COMMON, direction: 'output', outDevice: 'lo' },
  'arriving from itself': { ...COMMON, direction: 'input', inDevice: 'lo' },
};

function iptables(rules: string): Table[] {
  const chains = [':PREROUTING ACCEPT [0:0]', ':OUTPUT ACCEPT [0:0]', ':KUBE-SERVICES - [0:0]'];
  return parseIptables(['*nat', ...chains, ...rules.split('; '), 'COMMIT'].join('\n'), 'iptables', 4);
}

function nft(text: string): Table[] {
  const [hook, rule] = text.split(': ');
  const lines = [`type nat hook ${hook} priority dstnat; policy accept;`, `${rule} # handle 4`];
  return parseNftables(`table inet t { # handle 1\n\tchain c { # handle 1\n\t\t${lines.join('\n\t\t')}\n\t}\n}\n`);
}

function diverted(tables: Table[], way: string): string {
  const failure = { from: way.endsWith('itself') ? to : from, to, family: 4, port: 2380, manner: 'dropped' };
  const [block] = explainingBlocks(failure as never, PACKETS[way]!, findBlocks(tables, PACKETS[way]!));
  return block ? `${block.certainty} ${block.diversion?.target}` : 'passes';
}

describe('where NAT sends a packet', () => {
  const DNAT = '-p tcp -m tcp --dport 2380 -j DNAT --to-destination';
  const cases: [typeof nft, string, string, string][] = [
    [iptables, `-A PREROUTING ${DNAT} 10.9.0.7:2380`, 'arriving', 'certain 10.9.0.7:2380'],
    [iptables, `-A PREROUTING ${DNAT} 10.9.0.7`, 'arriving from itself', 'passes'],
    [iptables, `-A PREROUTING ${DNAT} 10.9.0.7`, 'leaving', 'passes'],
    [iptables, `-A PREROUTING ${DNAT} 10.0.0.2:2380`, 'arriving', 'passes'],
    [iptables, `-A PREROUTING ${DNAT} :2381`, 'arriving', 'certain port 2381'],
    [iptables, `-A PREROUTING -j RETURN; -A PREROUTING ${DNAT} 10.9.0.7`, 'arriving', 'passes'],
    [iptables, `-A PREROUTING -m set --match-set x src ${DNAT} 10.9.0.7`, 'arriving', 'possible 10.9.0.7'],
    [iptables, `-A PREROUTING -j KUBE-SERVICES; -A KUBE-SERVICES ${DNAT} 10.9.0.7`, 'arriving', 'certain 10.9.0.7'],
    [iptables, `-A OUTPUT -m addrtype --dst-type LOCAL ${DNAT} 10.9.0.7`, 'leaving', 'passes'],
    [iptables, `-A OUTPUT -m addrtype --dst-type LOCAL ${DNAT} 10.9.0.7`, 'leaving for itself', 'certain 10.9.0.7'],
    [iptables, '-A OUTPUT -p tcp -j REDIRECT --to-ports 15001', 'leaving', 'certain port 15001'],
    [iptables, '-A OUTPUT -p tcp -j REDIRECT', 'leaving', 'certain the host itself'],
    [iptables, '-A PREROUTING -p tcp -j REDIRECT', 'arriving', 'passes'],
    [nft, 'prerouting: tcp dport 2380 dnat ip to 10.9.0.7:2380', 'arriving', 'certain 10.9.0.7:2380'],
    [nft, 'prerouting: tcp dport 2380 dnat ip6 to [fd00::7]:2380', 'leaving', 'passes'],
    [nft, 'prerouting: tcp dport 80 dnat to 10.9.0.7', 'arriving', 'passes'],
    [nft, 'prerouting: tcp dport 2380 redirect to :8080', 'arriving', 'certain port 8080'],
    [nft, 'prerouting: dnat ip to tcp dport map { 80 : 10.9.0.7 }', 'arriving', 'possible what its map says'],
    [nft, 'output: fib daddr type local tcp dport 2380 dnat to 10.9.0.7', 'leaving', 'passes'],
    [nft, 'output: fib daddr type local tcp dport 2380 dnat to 10.9.0.7', 'leaving for itself', 'certain 10.9.0.7'],
    [nft, 'prerouting: ct status dnat accept', 'arriving', 'passes'],
    [nft, 'postrouting: masquerade', 'leaving', 'passes'],
  ];
  for (const [parse, rules, way, expected] of cases)
    it(`${parse.name}: ${rules}, ${way}: ${expected}`, () => assert.equal(diverted(parse(rules), way), expected));

  it('keeps any comment as one word in the command that deletes the rule', () => {
    let seed = 7;
    const below = (limit: number) => (seed = (seed * 48271) % 0x7fffffff) % limit;
    const pieces = ['a', ' ', '"', "'", '\\', '$', '`', '#', '*', ';a', '$(b)', ' -j DROP'];
    const comments = Array.from({ length: 100 }, () =>
      Array.from({ length: 1 + below(8) }, () => pieces[below(pieces.length)]).join(''),
    );
    const printers = comments.map((comment) => {
      const rule = `-A PREROUTING -m comment --comment "${comment.replace(/["'\\]/g, '\\$&')}" ${DNAT} 10.9.0.7`;
      return `set -- ${findBlocks(iptables(rule), PACKETS.arriving!)[0]!.deletion}; printf '%s\\n' "$9"`;
    });
    assert.deepEqual(execFileSync('sh', ['-c', printers.join('\n')], { encoding: 'utf8' }), `${comments.join('\n')}\n`);
  });
});
