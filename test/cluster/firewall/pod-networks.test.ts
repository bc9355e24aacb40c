import assert from 'node:assert/strict';
import { parseIptables } from '../../../src/cluster/hosts/firewall/iptables.js';
import { parseNftables } from '../../../src/cluster/hosts/firewall/nftables.js';
import { withoutShownHooks } from '../../../src/cluster/hosts/firewall/read.js';
import { findBlocks, type Packet, type Table } from '../../../src/cluster/hosts/firewall/rules.js';

const PACKET: Packet = {
  ...{ direction: 'forward', family: 4, protocol: 'tcp', port: 53, inDevice: 'cali0', outDevice: 'eth0' },
  ...{ source: '10.233.64.2', destination: '10.233.65.2' },
};
const COMMENTS = '-m comment --comment "cali:Zx1" -m comment --comment "Unknown interface"';

function iptables(chain: string, ...rules: string[]): Table {
  const lines = ['*filter', ':FORWARD ACCEPT [0:0]', `:${chain} - [0:0]`, `-A FORWARD -j ${chain}`, ...rules, 'COMMIT'];
  return parseIptables(lines.join('\n'), 'iptables', 4)[0]!;
}

function nft(chains: Record<string, string[]>, name = 'ip filter'): Table {
  const texts = Object.entries(chains).map(
    ([chain, lines]) => `\tchain ${chain} {\n\t\t${lines.join('\n\t\t')}\n\t}\n`,
  );
  return parseNftables(`table ${name} {\n${texts.join('')}}\n`)[0]!;
}

const hook = (policy: string) => `type filter hook forward priority filter; policy ${policy};`;
const blocks = (...tables: Table[]) =>
  findBlocks(tables, PACKET).map(({ table, baseChain, certainty }) => `${table.tool} ${baseChain} ${certainty}`);

describe("a pod network's own chains", () => {
  const ours = [
    'cali-from-wl-dispatch',
    'CILIUM_FORWARD',
    'OLD_CILIUM_FORWARD',
    'FLANNEL-FWD',
    'KUBE-FORWARD',
    'CNI-ISOLATION-STAGE-2',
  ];
  for (const chain of [...ours, 'CNI-ADMIN', 'DOCKER-USER', 'california']) {
    const isFirewall = !ours.includes(chain);
    it(`${chain} is ${isFirewall ? 'a' : 'no'} firewall, in either notation`, () => {
      const tables = [
        iptables(chain, `-A ${chain} ${COMMENTS} -j DROP`),
        nft({ FORWARD: [hook('accept'), `jump ${chain}`], [chain]: ['drop'] }),
      ];
      assert.deepEqual(blocks(...tables), isFirewall ? ['iptables FORWARD certain', 'nft FORWARD certain'] : []);
    });
  }

  it("hide no rule of the host's, unless they accept the packet first", () => {
    const [drop, reject] = ['-A cali-FORWARD -j DROP', '-A FORWARD -j REJECT'];
    assert.deepEqual(blocks(iptables('cali-FORWARD', drop, reject)), ['iptables FORWARD certain']);
    assert.deepEqual(blocks(iptables('cali-FORWARD', `-A cali-FORWARD -i cali+ ${COMMENTS} -j ACCEPT`, reject)), []);
  });
});

describe('a table that both iptables and nft list', () => {
  const shown = [iptables('cali-FORWARD', '-A FORWARD -j DROP')];
  const later = { FORWARD: [hook('drop')], 'cali-FORWARD': [], 'cali-fw-cali123': ['drop'] };
  const cases: [string, Table, Table[], string[]][] = [
    ['is left to iptables, though a pod started between the reads', nft(later), shown, []],
    ['keeps a hook that only nft shows', nft({ ...later, mine: [hook('drop')] }), shown, ['nft mine certain']],
    ['is read from nft where iptables shows nothing', nft(later), [], ['nft FORWARD certain']],
    ['is not mistaken for another table', nft(later, 'inet filter'), shown, ['nft FORWARD certain']],
  ];
  for (const [title, table, others, expected] of cases)
    it(title, () => assert.deepEqual(blocks(withoutShownHooks(table, others)), expected));
});
