import assert from 'node:assert/strict';
import { onEveryHost } from '../support/cluster.js';
import { useLab } from '../support/lab.js';
import { blamedForNetwork, installOracleRules, runPrintedCommands } from '../support/network.js';
import { blamed, mustSucceed, tsprovJson } from '../support/tsprov.js';
import { AWAIT_FIREWALLD, withoutLogind, withPython } from './differential/images.js';

const NFTABLES = `flush ruleset
table inet filter {
  chain input {
    type filter hook input priority filter; policy drop
    ct state vmap { established : accept, related : accept, invalid : drop }
    iif lo accept
    tcp dport 22 accept
  }
  chain forward { type filter hook forward priority filter; policy drop; }
}`;

describe('firewalls', function () {
  this.timeout(180_000);
  const lab = useLab({ kind: 'systemd', nodes: 3, ...withPython });
  const doctor = () => tsprovJson(['doctor', '-i', lab().inventory, '-e', 'kube_network_plugin=flannel']);
  const apply = (...args: string[]) => ['apply', '-i', lab().inventory, '--tags', 'etcd', ...args];

  before(() => withoutLogind(lab()));
  beforeEach(() =>
    onEveryHost(
      lab(),
      `${AWAIT_FIREWALLD}; systemctl kill -s KILL firewalld; systemctl stop firewalld; ufw disable; nft flush ruleset`,
    ),
  );

  it('names firewalld, ufw and nftables, with commands that mend them also after a reload', async () => {
    await Promise.all([
      lab().output('node1', 'systemctl start firewalld; firewall-cmd --list-all'),
      lab().output('node2', 'ufw logging off; ufw allow 22/tcp; ufw default reject routed; ufw --force enable'),
      lab().output('node3', `echo '${NFTABLES}' > /etc/nftables.conf; nft -f /etc/nftables.conf`),
    ]);
    const outcome = await doctor();
    const everywhere = ['forwarding-blocked', 'peer-port-blocked', 'pod-network-blocked'];
    assert.deepEqual(
      blamedForNetwork(outcome),
      [
        'api-endpoint-unreachable node1',
        ...everywhere.map((code) => `${code} node1`),
        ...[...everywhere, 'etcd-client-port-blocked', 'kubelet-port-blocked'].flatMap((code) => [
          `${code} node2`,
          `${code} node3`,
        ]),
      ].sort(),
    );
    const names: Record<string, RegExp> = {
      node1: /: firewalld on/,
      node2: /: ufw on/,
      node3: /saved in \/etc\/nftables.conf\) on/,
    };
    for (const { code, hosts, message } of outcome.findings) {
      if (code.endsWith('-blocked')) assert.match(message, names[hosts[0]!]!);
    }
    await runPrintedCommands(lab(), outcome);
    assert.deepEqual(blamedForNetwork(await doctor()), []);
    await Promise.all([
      lab().output('node1', 'firewall-cmd --complete-reload'),
      lab().output('node2', 'ufw reload'),
      lab().output('node3', 'nft -f /etc/nftables.conf'),
    ]);
    assert.deepEqual(blamedForNetwork(await doctor()), []);
  });

  it("opens an Oracle Cloud image's rules only when asked to, and keeps them", async () => {
    await installOracleRules(lab());
    const refused = await tsprovJson(apply());
    assert.deepEqual(blamed(refused), [
      ...['etcd-client-port-blocked node2', 'etcd-client-port-blocked node3'],
      ...['peer-port-blocked node1', 'peer-port-blocked node2', 'peer-port-blocked node3'],
    ]);
    assert.match(refused.findings.at(-1)!.message, /iptables \(saved in \/etc\/iptables\/rules.v4\)/);

    const opening = ['-e', 'tsprov_open_firewall=true'];
    const before = await onEveryHost(lab(), 'iptables -S');
    await tsprovJson(['plan', ...apply(...opening).slice(1)]);
    assert.deepEqual(await onEveryHost(lab(), 'iptables -S'), before);
    await mustSucceed(apply(...opening));
    await onEveryHost(lab(), 'iptables-restore /etc/iptables/rules.v4');
    assert.equal((await mustSucceed(apply(...opening))).changed, 0);
    const stranger = `ip address add ${lab().gateway}01/24 dev eth0; curl -m 5 --interface ${lab().gateway}01 https://${lab().host('node2').address}:2380`;
    assert.equal((await lab().exec('node3', stranger)).exitCode, 7);
    assert.match(
      await lab().output('node1', '/usr/local/bin/etcdctl.sh endpoint health --cluster 2>&1'),
      /(is healthy[^]*){3}/,
    );
  });
});
