import assert from 'node:assert/strict';
import { parseIptables } from '../../../src/cluster/hosts/firewall/iptables.js';
import { mendFor, type Opening } from '../../../src/cluster/hosts/firewall/mend.js';
import { parseNftables } from '../../../src/cluster/hosts/firewall/nftables.js';
import { findBlocks, type Packet, type Table } from '../../../src/cluster/hosts/firewall/rules.js';

const PACKET: Packet = {
  ...{ direction: 'input', family: 4, protocol: 'tcp', port: 2380, inDevice: 'eth0' },
  ...{ source: '10.0.0.1', destination: '10.0.0.2' },
};

function iptables(policy: string, ...rules: string[]): Table[] {
  const lines = rules.map((rule) => (rule.startsWith('-A') ? rule : `-A INPUT ${rule}`));
  const text = ['*filter', `:INPUT ${policy} [0:0]`, ':sub - [0:0]', ...lines, 'COMMIT'].join('\n');
  return parseIptables(text, 'iptables', 4);
}

function nft(policy: string, ...rules: string[]): Table[] {
  const block = (head: string, lines: string[]) => `\t${head} {\n${lines.map((line) => `\t\t${line}\n`).join('')}\t}\n`;
  const parts = [
    block('set peers', ['type ipv4_addr', 'elements = { 10.0.0.9,', '     10.0.0.1 }']),
    block('set banned', ['type ipv4_addr', 'flags dynamic']),
    block('chain input', [`type filter hook input priority filter; policy ${policy};`, ...rules]),
    block('chain sub', ['tcp dport 22 accept']),
  ];
  return parseNftables(`table inet filter {\n${parts.join('\n')}}\n`);
}

const verdict = (tables: Table[], packet = PACKET) => findBlocks(tables, packet)[0]?.certainty ?? 'passes';

describe('what a firewall does to a packet', () => {
  const cases: [typeof nft, string, string[], string][] = [
    [iptables, 'DROP', [], 'certain'],
    [iptables, 'DROP', ['-m state --state RELATED,ESTABLISHED -j ACCEPT', '-i lo -j ACCEPT'], 'certain'],
    [iptables, 'DROP', ['-s 10.0.0.0/8 -p tcp -m multiport --dports 80,2379:2380 -j ACCEPT'], 'passes'],
    [iptables, 'DROP', ['-i eth+ -m comment --comment "no -j DROP \\"here\\"" -j ACCEPT'], 'passes'],
    [iptables, 'DROP', ['-m set --match-set friends src -j ACCEPT'], 'likely'],
    [iptables, 'ACCEPT', ['-m set --match-set foes src -j DROP'], 'possible'],
    [iptables, 'ACCEPT', ['! -s 10.0.0.1/32 -j DROP', '-p udp -j DROP', '-j LOG --log-prefix "x "'], 'passes'],
    [iptables, 'ACCEPT', ['-p tcp -m tcp ! --tcp-flags FIN,SYN,RST,ACK SYN -j DROP'], 'passes'],
    [iptables, 'ACCEPT', ['-j sub', '-j REJECT --reject-with icmp-host-prohibited'], 'certain'],
    [iptables, 'ACCEPT', ['-g sub', '-j DROP'], 'passes'],
    [iptables, 'ACCEPT', ['-j sub', '-A sub -m addrtype --dst-type LOCAL -j RETURN', '-A sub -j DROP'], 'passes'],
    [
      nft,
      'drop',
      ['ct state established,related accept', 'iif "lo" accept', 'icmp type echo-request accept'],
      'certain',
    ],
    [nft, 'drop', ['tcp dport { 22, 2379-2380 } counter packets 1 bytes 60 accept comment "etcd drop"'], 'passes'],
    [nft, 'drop', ['ip6 saddr ::/0 accept', 'udp dport 2380 accept'], 'certain'],
    [nft, 'drop', ['ip saddr @peers accept'], 'passes'],
    [nft, 'drop', ['ip saddr . tcp dport { 10.0.0.1 . 2380 } accept'], 'likely'],
    [nft, 'drop', ['ct state vmap { invalid : drop, new : jump sub }'], 'certain'],
    [nft, 'drop', ['iifname vmap { "lo" : drop, "eth0" : accept }'], 'passes'],
    [nft, 'accept', ['ip saddr @banned drop'], 'possible'],
    [nft, 'accept', ['iifname != "lo" tcp flags syn / fin,syn,rst,ack reject with tcp reset'], 'certain'],
    [nft, 'accept', ['meta nfproto ipv6 fib saddr . mark . iif oif missing drop'], 'passes'],
    [nft, 'accept', ['jump sub', 'log prefix "accept " level info drop'], 'certain'],
    [nft, 'accept', ['goto sub', 'drop'], 'passes'],
  ];
  for (const [parse, policy, rules, expected] of cases) {
    it(`${parse.name}: ${[...rules, policy].join('; ')}: ${expected}`, () =>
      assert.equal(verdict(parse(policy, ...rules)), expected));
  }

  it('is what the first matching rule says, in both notations', () => {
    let seed = 4;
    const below = (limit: number) => (seed = (seed * 48271) % 0x7fffffff) % limit;
    for (let round = 0; round < 300; round++) {
      const rules = Array.from({ length: below(6) }, () => ({
        host: below(3),
        not: below(2),
        port: below(3),
        action: below(2) ? 'accept' : 'drop',
      }));
      const [host, port, policy] = [below(3), below(3), below(2) ? 'accept' : 'drop'];
      const first = rules.find((rule) => (rule.host === host) !== Boolean(rule.not) && rule.port === port);
      const expected = (first?.action ?? policy) === 'drop' ? 'certain' : 'passes';
      const packet = { ...PACKET, source: `10.0.0.${host}`, port };
      const old = rules.map(
        (rule) =>
          `${rule.not ? '! ' : ''}-s 10.0.0.${rule.host}/32 -p tcp -m tcp --dport ${rule.port} -j ${rule.action.toUpperCase()}`,
      );
      const modern = rules.map(
        (rule) => `ip saddr ${rule.not ? '!= ' : ''}10.0.0.${rule.host} tcp dport ${rule.port} ${rule.action}`,
      );
      assert.equal(verdict(iptables(policy.toUpperCase(), ...old), packet), expected, old.join('\n'));
      assert.equal(verdict(nft(policy, ...modern), packet), expected, modern.join('\n'));
    }
  });
});

describe('mending nftables', () => {
  const opening: Opening = { direction: 'input', family: 4, peers: ['10.0.0.1'], protocol: 'tcp', port: 2380 };
  const mend = (text: string) => {
    const tables = nft('drop');
    const saved = {
      savedIptables: { 4: undefined, 6: undefined },
      savedNftables: { path: '/etc/nftables.conf', text },
    };
    return mendFor({ tables, ufwIsActive: false, ...saved }, findBlocks(tables, PACKET)[0]!, opening);
  };

  it('adds to the saved file only where that defines the chain', () => {
    assert.match(mend('table inet filter {\n  chain input { }\n}').commands[1]!, />> \/etc\/nftables.conf$/);
    for (const text of [
      '',
      '# table inet filter { chain input { } }',
      'table inet filter { }\ntable ip x { chain input { } }',
    ]) {
      assert.deepEqual(mend(text).commands, [
        "nft 'insert rule inet filter input ip saddr { 10.0.0.1 } tcp dport 2380 accept'",
      ]);
    }
  });
});

describe('mending firewalld for the traffic of pods', () => {
  const opening: Opening = { direction: 'forward', family: 4, peers: ['10.233.64.0/18'] };
  const bindsRange = (dispatch: string) => {
    const block = { table: { name: 'inet firewalld' }, trail: ['filter_FORWARD', dispatch, 'filter_FWD_public'] };
    return mendFor({}, block, opening).commands.some((command) => command.endsWith('--add-source=10.233.64.0/18'));
  };

  it('puts their range in a zone for firewalld 2, whose policies would miss it otherwise', () => {
    assert.deepEqual(['filter_FORWARD_POLICIES', 'filter_FORWARD_ZONES'].map(bindsRange), [true, false]);
  });
});
