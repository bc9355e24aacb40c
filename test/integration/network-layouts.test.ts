import assert from 'node:assert/strict';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { assertHealthyEtcd, eventually, onEveryHost } from '../support/cluster.js';
import { useLab } from '../support/lab.js';
import { aliasOf, dropOutside, filter, forwardPublicAddresses, inventoryWith } from '../support/network.js';
import { mainDevice, MEMBERS, removeEtcd, WITH_ROUTER } from '../support/network.js';
import { blamed, mustSucceed, tsprovJson } from '../support/tsprov.js';

/** Answers a DNS question for an A record from a table, and any other with no record. */
function dnsAnswer(query: Buffer, addressOf: (label: string) => string | undefined): Buffer {
  const question = query.subarray(12, query.indexOf(0, 12) + 5);
  const address = question.at(-3) === 1 && addressOf(question.toString('latin1', 1, 1 + question[0]!));
  const record = address ? [0xc0, 12, 0, 1, 0, 1, 0, 0, 0, 1, 0, 4, ...address.split('.').map(Number)] : [];
  return Buffer.from([query[0]!, query[1]!, 0x81, 0x80, 0, 1, 0, address ? 1 : 0, 0, 0, 0, 0, ...question, ...record]);
}

describe('healthy networks', function () {
  this.timeout(180_000);
  const lab = useLab({ ...WITH_ROUTER, ipv6: true, networks: [{ name: 'back' }] });
  const onMembers = (step: (name: string) => Promise<unknown>) => Promise.all(MEMBERS.map(step));
  const doctor = (inventory: string) => tsprovJson(['doctor', '-i', inventory]);
  const peerUrl = () => lab().output('node2', "sed -n 's/^ETCD_INITIAL_ADVERTISE_PEER_URLS=//p' /etc/etcd.env");

  async function comesUp(inventory: string, address: string): Promise<void> {
    await mustSucceed(['apply', '-i', inventory, '--tags', 'etcd']);
    await assertHealthyEtcd(lab(), 3);
    assert.equal(await peerUrl(), `https://${address}:2380`);
    const diagnosis = await doctor(inventory);
    assert.deepEqual(blamed(diagnosis), [], JSON.stringify(diagnosis.findings, null, 2));
  }

  afterEach(async () => {
    await onEveryHost(lab(), 'nft flush ruleset');
    await removeEtcd(lab());
  });

  it('IPv6 only; a port that closes later is found on the real service', async () => {
    await onMembers((name) => dropOutside(lab(), name, `ip saddr != ${lab().gateway}`));
    const inventory = inventoryWith(lab(), () => ({ ip: undefined }), { ipv4_stack: false, ipv6_stack: true });
    await comesUp(inventory, `[${lab().host('node2').address6}]`);
    await filter(lab(), 'node3', 'input', 'iif != lo tcp dport 2380 tcp flags syn reject with tcp reset');
    assert.deepEqual(blamed(await doctor(inventory)), ['peer-port-blocked node3']);
  });

  it('dual stack on two networks, of which discovery finds the one that works', async () => {
    await onMembers((name) => dropOutside(lab(), name, `ip saddr != ${lab().gateway}`));
    const inventory = inventoryWith(lab(), () => ({ ip: undefined }), { ipv6_stack: true });
    await comesUp(inventory, lab().host('node2').networks.back!.address);
  });

  it('a second address as ip, which is not the one that peers are dialled from', async () => {
    const change = (verb: string) =>
      onMembers((name) =>
        lab().output(name, `ip address ${verb} ${aliasOf(lab().host(name))}/24 dev ${mainDevice(lab(), name)}`),
      );
    await change('add');
    const inventory = inventoryWith(lab(), (host) => ({ ip: aliasOf(host) }));
    await comesUp(inventory, aliasOf(lab().host('node2')));
    assert.equal((await mustSucceed(['apply', '-i', inventory, '--tags', 'etcd'])).changed, 0);
    await change('delete');
    await onEveryHost(lab(), 'ip neighbour flush all');
  });

  it('NAT that forwards the public addresses; a source that is rewritten later is found', async () => {
    await forwardPublicAddresses(lab());
    const inventory = inventoryWith(lab(), (host) => ({ access_ip: aliasOf(host) }));
    await comesUp(inventory, aliasOf(lab().host('node2')));
    await lab().output('node3', 'systemctl stop etcd');
    await forwardPublicAddresses(
      lab(),
      `ip saddr ${lab().host('node3').address} snat to ${lab().host('node4').address};`,
    );
    await lab().output('node3', 'systemctl start --no-block etcd');
    await eventually(
      async () => assert.ok(blamed(await doctor(inventory)).includes('peer-source-rewritten node3'), 'not found'),
      20,
    );
  });

  it('behind a bastion, with no TCP forwarding on the hosts', async () => {
    const setting = '/etc/ssh/sshd_config.d/forwarding.conf';
    await onMembers((name) => lab().output(name, `echo DisableForwarding yes > ${setting}; systemctl reload ssh`));
    await onMembers((name) => dropOutside(lab(), name, `ip saddr ${lab().gateway}`));
    const jump = {
      ansible_ssh_common_args: `-F ${lab().sshConfig} -o UserKnownHostsFile=${lab().knownHosts} -o ProxyJump=node4`,
    };
    await comesUp(
      inventoryWith(lab(), () => ({}), jump),
      lab().host('node2').address,
    );
  });

  it('peers by name, which come back by themselves when DNS is late after a reboot', async () => {
    let isUp = true;
    const addressOf = (label: string) => lab().hosts.find(({ name }) => isUp && name === label)?.address;
    const dns = createSocket('udp4', (query, from) => dns.send(dnsAnswer(query, addressOf), from.port, from.address));
    await once(dns.bind(0, lab().gateway).unref(), 'listening');
    await lab().output(
      'node4',
      `sysctl -qw net.ipv4.ip_forward=1
      nft 'table ip dns { chain inward { type nat hook prerouting priority -100; udp dport 53 dnat to ${lab().gateway}:${dns.address().port}; };
        chain outward { type nat hook postrouting priority 100; masquerade; }; }'`,
    );
    await onMembers((name) => lab().output(name, `echo nameserver ${lab().host('node4').address} > /etc/resolv.conf`));
    const inventory = inventoryWith(lab(), ({ name }) => ({ etcd_access_address: `${name}.etcd.test` }));
    await comesUp(inventory, 'node2.etcd.test');

    isUp = false;
    await onMembers((name) => lab().stop(name, { force: true }));
    await onMembers((name) => lab().start(name));
    const roots = (await doctor(inventory)).findings.filter(({ causedBy }) => causedBy === null);
    assert.deepEqual(
      blamed({ findings: roots }),
      MEMBERS.map((name) => `peer-name-unresolvable ${name}`),
    );
    isUp = true;
    await eventually(() => assertHealthyEtcd(lab(), 3), 60);
    dns.close();
  });
});
