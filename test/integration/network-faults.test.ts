import assert from 'node:assert/strict';
import { eventually, onEveryHost } from '../support/cluster.js';
import { useLab } from '../support/lab.js';
import { aliasOf, blamedForNetwork, dropOutside, filter, firstError } from '../support/network.js';
import {
  forwardPublicAddresses,
  inventoryWith,
  mainDevice,
  runPrintedCommands,
  WITH_ROUTER,
} from '../support/network.js';
import { blamed, startTsprov, tsprovJson } from '../support/tsprov.js';

describe('network faults before the first change', function () {
  this.timeout(120_000);
  const lab = useLab({ ...WITH_ROUTER, ipv6: true, networks: [{ name: 'back' }] });
  const at = (name: string) => lab().host(name).address;
  const apply = (inventory = lab().inventory) => tsprovJson(['apply', '-i', inventory, '--tags', 'etcd']);
  const doctor = (variables = {}, inventory = lab().inventory) =>
    tsprovJson(['doctor', '-i', inventory, '-e', JSON.stringify(variables)]);
  const behindNat = () => inventoryWith(lab(), (host) => ({ access_ip: aliasOf(host) }));

  afterEach(async () => {
    const written = await onEveryHost(
      lab(),
      'nft flush ruleset; ls -d /var/lib/tsprov /etc/ssl/etcd 2>/dev/null; true',
    );
    assert.deepEqual(written, ['', '', '', '']);
  });

  it('tells dropped from rejected, and finds the end that filters', async () => {
    await filter(lab(), 'node2', 'input', 'tcp dport 2380 drop');
    await filter(lab(), 'node3', 'input', `ip saddr ${at('node1')} tcp dport 2379 reject with tcp reset`);
    await filter(lab(), 'node1', 'output', `ip daddr ${at('node3')} tcp dport 2380 drop`);
    const outcome = await apply();
    assert.deepEqual(blamed(outcome), [
      'etcd-client-port-blocked node3',
      'peer-port-blocked node1',
      'peer-port-blocked node2',
    ]);
    const messages = outcome.findings.map(({ message }) => message).join('\n');
    assert.match(messages, /node1 and node3 cannot reach node2 on [\d.]+:2380 \(dropped, not refused\): nftables/);
    assert.match(messages, /node1 cannot reach node3 on [\d.]+:2379 \(rejected, not dropped\)/);
    assert.match(messages, /node1 cannot reach node3 on TCP port 2380 .* on node1 blocks it/);
  });

  it('blames only a host that the cloud cuts off in both directions', async () => {
    await dropOutside(lab(), 'node3', `ip saddr { ${at('node1')}, ${at('node2')} }`);
    const outcome = await apply();
    assert.deepEqual(blamed(outcome), ['etcd-client-port-blocked node3', 'peer-port-blocked node3']);
    const { fix, evidence } = firstError(outcome, 'peer-port-blocked');
    assert.match(fix, /^The rules that could be followed let it pass.* security group/);
    assert.ok(evidence.includes('node3 has the nftables table netdev cloud, whose rules tsprov does not follow'));
  });

  const staleRules: Record<string, (to: string) => string> = {
    'nftables \\(table ip stale\\)': (to) =>
      `nft 'table ip stale { chain ports { tcp dport 2380 counter dnat to ${to}; }
        chain inward { type nat hook prerouting priority -100; fib daddr type local jump ports; }
        chain own { type nat hook output priority -100; fib daddr type local jump ports; }; }'`,
    iptables: (to) =>
      `iptables -t nat -N CNI-DN-1; iptables -t nat -A CNI-DN-1 -p tcp --dport 2380 \
        -m comment --comment 'pod "x" $(touch /var/lib/tsprov)' -j DNAT --to-destination ${to}
      for hook in PREROUTING OUTPUT; do iptables -t nat -A $hook -m addrtype --dst-type LOCAL -j CNI-DN-1; done`,
  };
  for (const [place, install] of Object.entries(staleRules))
    it(`names a stale DNAT rule of ${place.split(' ')[0]}, deletes none, and prints the command that does`, async () => {
      const gone = `${aliasOf(lab().host('node4'))}:2380`;
      await lab().output('node2', install(gone));
      const outcome = await apply(inventoryWith(lab(), () => ({}), { tsprov_open_firewall: true }));
      assert.deepEqual(blamed(outcome), ['peer-port-blocked node2']);
      const { message, evidence } = firstError(outcome, 'peer-port-blocked');
      assert.match(message, /^node1 and node3 cannot reach node2 .*; node2 cannot even reach itself: /);
      assert.match(message, new RegExp(`a NAT rule of ${place} on node2 sends it to ${gone}$`));
      assert.match(evidence.at(-1)!, new RegExp(`^node2: .*2380.*(dnat to|DNAT --to-destination) ${gone}$`));
      await runPrintedCommands(lab(), outcome);
      assert.deepEqual(blamedForNetwork(await doctor()), []);
    });

  it('names a rule that sends a member to another, and one that drops in the raw table', async () => {
    await lab().output(
      'node1',
      `iptables -t nat -A OUTPUT -d ${at('node2')} -p tcp --dport 2380 -j DNAT --to ${at('node3')}`,
    );
    await lab().output('node3', 'iptables -t raw -A PREROUTING -p tcp --dport 2379 -j DROP');
    const outcome = await apply();
    assert.deepEqual(blamed(outcome), ['etcd-client-port-blocked node3', 'peer-port-blocked node1']);
    await runPrintedCommands(lab(), outcome);
    assert.deepEqual(blamedForNetwork(await doctor()), []);
  });

  it('says that it could not read the rules, and looks on a host that cannot reach itself', async () => {
    await filter(lab(), 'node2', 'input', 'tcp dport 2380 drop');
    const broken = String.raw`#!/bin/sh\necho "netlink: Error: cache initialization failed" >&2; exit 1\n`;
    await lab().output('node2', `printf '${broken}' | install /dev/stdin /usr/local/sbin/nft`);
    const outcome = await apply().finally(() => lab().output('node2', 'rm /usr/local/sbin/nft'));
    const { message, evidence, fix } = firstError(outcome, 'peer-port-blocked');
    assert.match(message, /node2 cannot even reach itself$/);
    assert.ok(
      evidence.includes('could not read the rules of nftables on node2: netlink: Error: cache initialization failed'),
    );
    assert.doesNotMatch(fix, /security group/);
  });

  it('finds an MTU black hole', async () => {
    await dropOutside(lab(), 'node2', `ip saddr != ${lab().gateway} ip length > 1400`);
    assert.deepEqual(blamed(await apply()), ['mtu-black-hole node2']);
  });

  it('stops at a public address that is not forwarded, or not for the host itself', async () => {
    await forwardPublicAddresses(lab());
    await lab().output('node4', `nft insert rule ip cloud inward ip daddr ${aliasOf(lab().host('node2'))} return`);
    await filter(lab(), 'node4', 'forward', `ip saddr ${at('node3')} ip daddr ${at('node3')} drop`);
    const outcome = await apply(behindNat());
    assert.deepEqual(blamed(outcome), ['access-ip-unreachable node2', 'access-ip-unreachable node3']);
    const [unforwarded, noHairpin] = ['node2', 'node3'].map((name) =>
      outcome.findings.find(({ hosts }) => hosts[0] === name)!,
    );
    assert.match(unforwarded!.fix, /^Drop access_ip .* or open /);
    assert.match(unforwarded!.source!, /variant\.yaml:\d+$/);
    assert.match(noHairpin!.message, /node3 cannot reach itself/);
  });

  it('says only that a public address is not on the host, when it is given as ip', async () => {
    const outcome = await apply(inventoryWith(lab(), (host) => (host.name === 'node2' ? { ip: aliasOf(host) } : {})));
    assert.deepEqual(blamed(outcome), ['ip-not-on-host node2']);
  });

  it('finds a source address that NAT rewrites', async () => {
    await forwardPublicAddresses(lab(), `ip saddr ${at('node3')} snat to ${at('node4')};`);
    const outcome = await apply(behindNat());
    assert.deepEqual(blamed(outcome), ['peer-source-rewritten node3']);
    assert.ok(firstError(outcome, 'peer-source-rewritten').fix.includes(`["${at('node4')}"]`));
  });

  it('blames the member that cannot resolve its peers, and the one that gets a wrong address', async () => {
    const entries = (wrong = '') =>
      lab().hosts.map(({ name, address }) => `${name === wrong ? at('node4') : address} ${name}.etcd.test`);
    await onEveryHost(lab(), `echo nameserver ${at('node4')} > /etc/resolv.conf`);
    await lab().output('node1', `echo '${entries().join('\n')}' >> /etc/hosts`);
    await lab().output('node2', `echo '${entries('node1').join('\n')}' >> /etc/hosts`);
    const outcome = await apply(inventoryWith(lab(), ({ name }) => ({ etcd_access_address: `${name}.etcd.test` })));
    assert.deepEqual(blamed(outcome), ['peer-name-unresolvable node2', 'peer-name-unresolvable node3']);
  });

  it('does not guess between two networks', async () => {
    const outcome = await apply(inventoryWith(lab(), ({ name }) => (name === 'node2' ? { ip: undefined } : {})));
    assert.deepEqual(blamed(outcome), ['address-ambiguous node2']);
    assert.equal(firstError(outcome, 'address-ambiguous').evidence.length, 2);
  });

  it('finds a proxy in the way of etcd, and only warns of one in a login', async () => {
    const proxy = `HTTPS_PROXY=http://user:secret@${at('node4')}:3128`;
    await lab().output('node2', `systemctl set-environment ${proxy} NO_PROXY=${at('node1')}`);
    await lab().output('node1', `systemctl set-environment ${proxy} NO_PROXY=${at('node1')}/24`);
    await lab().output('node3', `echo ${proxy} > /etc/environment`);
    const outcome = await apply();
    await onEveryHost(lab(), 'systemctl unset-environment HTTPS_PROXY NO_PROXY; : > /etc/environment');
    assert.deepEqual(blamed(outcome), ['proxy-intercepts-cluster node2']);
    assert.ok(firstError(outcome, 'proxy-intercepts-cluster').fix.startsWith(`Add ${at('node3')} to no_proxy`));
    assert.ok(outcome.findings.some(({ code, hosts }) => code === 'proxy-intercepts-cluster' && hosts[0] === 'node3'));
    assert.doesNotMatch(JSON.stringify(outcome), /secret/);
  });

  it("finds each of Kubernetes' ports that is closed, and ranges that hosts use", async () => {
    await dropOutside(lab(), 'node1', 'tcp dport 6443');
    await dropOutside(lab(), 'node2', 'udp dport 4789');
    await filter(lab(), 'node3', 'input', 'tcp dport 10250 reject');
    await lab().output('node2', `ip route add 10.233.65.0/24 via ${at('node4')}`);
    const outcome = await doctor({ kube_network_plugin: 'calico' });
    await lab().output('node2', 'ip route delete 10.233.65.0/24');
    assert.deepEqual(blamedForNetwork(outcome), [
      'api-endpoint-unreachable node1',
      'cidr-overlap node2',
      'kubelet-port-blocked node3',
      'pod-network-blocked node2',
    ]);
  });

  it('proves BGP, and the balancer', async () => {
    const bird = { kube_network_plugin: 'calico', calico_network_backend: 'bird', calico_vxlan_mode: 'Never' };
    const variables = { ...bird, loadbalancer_apiserver: { address: at('node4'), port: 8443 } };
    await filter(lab(), 'node3', 'input', 'tcp dport 179 reject');
    assert.deepEqual(blamedForNetwork(await doctor(variables)), [
      'api-endpoint-unreachable',
      'pod-network-blocked node3',
    ]);
    await lab().output('node3', 'nft flush ruleset');
    await lab().output(
      'node4',
      `sysctl -qw net.ipv4.ip_forward=1
      nft 'table ip balancer { chain inward { type nat hook prerouting priority -100; tcp dport 8443 dnat to ${at('node1')}:6443; };
        chain outward { type nat hook postrouting priority 100; masquerade; }; }'`,
    );
    assert.deepEqual(blamedForNetwork(await doctor(variables)), []);
  });

  it('refuses the bridge network across a router', async () => {
    const far = lab().host('node3').networks.back!.address;
    const near = at('node3').replace(/\d+$/, '0/25');
    await lab().output(
      'node3',
      `ip route add ${near} via ${lab().host('node4').networks.back!.address}; ip route add ${lab().gateway} dev ${mainDevice(lab(), 'node3')}`,
    );
    const outcome = await doctor(
      {},
      inventoryWith(lab(), ({ name }) => (name === 'node3' ? { ip: far } : {})),
    );
    await lab().output('node3', `ip route delete ${near}`);
    assert.deepEqual(
      blamedForNetwork(outcome).filter((line) => line.startsWith('nodes-')),
      ['nodes-not-on-one-link node3'],
    );
  });

  it('leaves no listener behind when it is killed, and the next run is not misled', async () => {
    await filter(lab(), 'node2', 'input', 'tcp dport 2380 drop');
    const run = startTsprov(['apply', '-i', lab().inventory, '--tags', 'etcd']);
    await lab().output('node1', 'until ss -Hltn | grep -q :2380; do sleep 0.02; done');
    run.child.kill('SIGKILL');
    await run.finished;
    assert.deepEqual(blamed(await apply()), ['peer-port-blocked node2']);
    const left = 'pgrep -fa "[t]sprov-listeners|[s]ocket-activate"; ss -Hltn | grep :23; true';
    await eventually(async () => assert.deepEqual(await onEveryHost(lab(), left), ['', '', '', '']), 10);
  });

  it('finds the member that has no IPv6', async () => {
    await lab().output('node3', 'ip -6 address flush scope global');
    const inventory = inventoryWith(lab(), ({ name }) => (name === 'node3' ? { ip6: undefined } : {}), {
      ipv4_stack: false,
      ipv6_stack: true,
    });
    assert.deepEqual(blamed(await apply(inventory)), ['ipv6-unsupported-path node3']);
  });
});
