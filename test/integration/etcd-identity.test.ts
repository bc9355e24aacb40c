import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { assertHealthyEtcd, etcdctl, onEveryHost } from '../support/cluster.js';
import { useOperator, warned } from '../support/day-two.js';
import { textOf } from '../support/faults.js';
import { useLab } from '../support/lab.js';
import { blamed, mustSucceed, tsprovJson } from '../support/tsprov.js';

const STATE =
  'systemctl show --value -p InvocationID etcd; ls /var/lib/etcd; cat /etc/etcd.env /etc/ssl/etcd/ssl/ca.pem';
const MOVE_ASIDE = 'systemctl stop etcd; mv /var/lib/etcd/member /var/lib/etcd/aside-$$';

describe('whose cluster the hosts are', function () {
  this.timeout(240_000);
  this.bail(true);
  const lab = useLab({ kind: 'systemd', nodes: 4 });
  const operator = useOperator(lab);
  const file = (name: string) => join(lab().dir, name);
  const run = (...words: string[]) => tsprovJson(operator().command(...words));
  const succeed = (...words: string[]) => mustSucceed(operator().command(...words));

  before(async () => {
    for (const [name, etcd] of Object.entries({ a: [4], b: [1, 2, 3] })) {
      operator().list({ etcd });
      await mustSucceed(operator().apply());
      await etcdctl(lab(), `node${etcd[0]}`, `put cluster ${name}`);
      await succeed('etcd', 'snapshot', file(`${name}.db`));
    }
  });

  it('is proved by every command, which names a host of another cluster and changes nothing', async () => {
    const before = await onEveryHost(lab(), STATE);
    operator().list({ etcd: [4, 1, 2, 3] });
    for (const words of [
      ['etcd', 'snapshot', file('mixed')],
      ['etcd', 'defrag'],
      ['etcd', 'restore', file('b.db'), '--yes'],
      ['reset', '--yes'],
      ['remove-node', 'node4', '--yes'],
      ['certs', 'renew'],
      ['certs', 'rotate-ca', '--yes'],
      ['certs', 'export', file('mixed')],
      ['kubeconfig', '-o', file('mixed')],
      ['apply', '--tags', 'etcd'],
    ])
      assert.deepEqual(blamed(await run(...words)), ['cluster-id-mismatch node4'], words.join(' '));
    operator().list({ etcd: [1, 2, 3], workers: [4] });
    assert.deepEqual(blamed(await run('reset', '--yes')), ['ca-mismatch node4']);
    assert.ok(!existsSync(file('mixed')));
    assert.deepEqual(await onEveryHost(lab(), STATE), before);
  });

  it('keeps a restore, a reset and a rotation from leaving out members that run', async () => {
    const before = await onEveryHost(lab(), STATE);
    operator().list({ etcd: [1] });
    for (const words of [['etcd', 'restore', file('b.db')], ['reset'], ['certs', 'rotate-ca']])
      assert.deepEqual(blamed(await run(...words, '--yes')), ['member-outside node2,node3'], words.join(' '));
    assert.deepEqual(await onEveryHost(lab(), STATE), before);
  });

  it("says that a snapshot is another cluster's before it asks", async () => {
    operator().list({ etcd: [1, 2, 3] });
    const codes = async (name: string) => (await run('etcd', 'restore', file(name))).findings.map(({ code }) => code);
    assert.ok((await codes('a.db')).includes('snapshot-foreign'));
    assert.ok(!(await codes('b.db')).includes('snapshot-foreign'));
  });

  it("names the host with a copy of another's data, and rebuilds it as the advice says", async () => {
    const packed = await lab().output(
      'node2',
      'systemctl stop etcd; tar -C /var/lib/etcd -cz member | base64 -w0; systemctl start etcd',
    );
    await lab().output('node3', MOVE_ASIDE);
    for (const part of packed.match(/.{1,100000}/g)!) await lab().output('node3', `printf %s ${part} >> /root/copy`);
    await lab().output('node3', 'base64 -d /root/copy | tar -C /var/lib/etcd -xz');
    for (const words of [
      ['apply', '--tags', 'etcd'],
      ['etcd', 'defrag'],
    ]) {
      const outcome = await run(...words);
      assert.deepEqual(blamed(outcome), ['member-duplicated node3']);
      assert.match(outcome.findings[0]!.message, /copy of node2's/);
    }
    await lab().output('node3', MOVE_ASIDE);
    await mustSucceed(operator().apply());
    await assertHealthyEtcd(lab(), 3);
  });

  it('warns of one machine ID on two hosts', async () => {
    await lab().output('node2', `echo ${await lab().output('node1', 'cat /etc/machine-id')} > /etc/machine-id`);
    assert.deepEqual(warned(await succeed('doctor', '--tags', 'etcd'), 'duplicate-machine-id'), ['node1', 'node2']);
  });

  it('keeps a restore from leaving out a quorum that is only out of reach', async () => {
    const route = (verb: string, host: string, from = 'node1') =>
      lab().output(from, `ip route ${verb} unreachable ${lab().host(host).address}`);
    const restore = async (...more: string[]) => blamed(await run('etcd', 'restore', file('b.db'), ...more));
    const waiver = ['-e', '{"tsprov_waive": ["members-unreachable"]}'];
    const before = await onEveryHost(lab(), STATE);
    operator().list({ etcd: [1] });
    await route('add', 'node2');
    assert.deepEqual(await restore('--yes', ...waiver), ['member-outside node3']);
    await route('add', 'node3');
    assert.deepEqual(await restore('--yes'), ['members-unreachable node2,node3']);
    assert.deepEqual(await restore(...waiver), ['confirmation-required']);
    await route('del', 'node3');
    // One of three cannot take writes.
    await route('add', 'node2', 'node3');
    operator().list({ etcd: [1, 3] });
    assert.deepEqual(await restore(), ['confirmation-required']);
    for (const from of ['node1', 'node3']) await route('del', 'node2', from);
    assert.deepEqual(await onEveryHost(lab(), STATE), before);
  });

  const others = ['node2', 'node3'];
  const rejections: [string, string[], (node1: string) => string, string, RegExp][] = [
    [
      'its own rule',
      ['node1'],
      () => '-A OUTPUT -p tcp --dport 2379:2380 -j REJECT --reject-with tcp-reset',
      'members-unreachable',
      /it has the rule -A OUTPUT/,
    ],
    [
      'their rule',
      others,
      (node1) => `-A INPUT -s ${node1} -p tcp --dport 2379:2380 -j REJECT`,
      'members-unreachable',
      /ICMP error/,
    ],
    [
      'resets of every port',
      others,
      (node1) => `-A INPUT -s ${node1} -p tcp -j REJECT --reject-with tcp-reset`,
      'members-unreachable',
      /so is SSH/,
    ],
    [
      'resets of the peer port',
      others,
      (node1) => `-A INPUT -s ${node1} -p tcp --dport 2380 -j REJECT --reject-with tcp-reset`,
      'member-outside',
      /client port/,
    ],
  ];
  for (const [cause, hosts, rule, code, seen] of rejections)
    it(`does not take members for stopped that refuse by ${cause}`, async () => {
      operator().list({ etcd: [1] });
      // Nor do their calls get through.
      await lab().output('node1', 'systemctl stop etcd; iptables -A INPUT ! -i lo -p tcp --dport 2380 -j DROP');
      // Past its limit on ICMP errors, a host refuses in silence.
      await onEveryHost(lab(), 'echo 0 > /proc/sys/net/ipv4/icmp_ratelimit');
      for (const host of hosts) await lab().output(host, `iptables ${rule(lab().host('node1').address)}`);
      const outcome = await run('etcd', 'restore', file('b.db'), '--yes');
      await onEveryHost(lab(), 'iptables -F');
      await lab().output('node1', 'systemctl start etcd');
      assert.deepEqual(blamed(outcome), [`${code} node2,node3`]);
      assert.match(textOf(outcome, code), seen);
    });

  for (const verb of ['start', 'stop'])
    it(`does not take members for stopped that reset both ports but still call, after a ${verb} of its own`, async () => {
      const rule = `-s ${lab().host('node1').address} -p tcp --dport 2379:2380 -j REJECT --reject-with tcp-reset`;
      await lab().output('node1', `systemctl ${verb} etcd`);
      for (const host of others) await lab().output(host, `iptables -A INPUT ${rule}`);
      const outcome = await run('etcd', 'restore', file('b.db'), '--yes');
      await onEveryHost(lab(), 'iptables -F');
      await lab().output('node1', 'systemctl start etcd');
      assert.deepEqual(blamed(outcome), ['member-outside node2,node3']);
      assert.match(textOf(outcome, 'member-outside'), /calls the peer port here/);
    });

  it('restores on one member once the others are stopped, as the advice says', async () => {
    for (const host of ['node2', 'node3']) await lab().output(host, 'systemctl disable --now etcd');
    operator().list({ etcd: [1] });
    const outcome = await succeed('etcd', 'restore', file('b.db'), '--yes');
    assert.deepEqual(warned(outcome, 'member-outside'), ['node2', 'node3']);
    assert.equal(await etcdctl(lab(), 'node1', 'get cluster --print-value-only'), 'b');
  });

  it('sends a restore that was cut short between two hosts on to its end', async () => {
    for (const host of ['node2', 'node3']) await lab().output(host, 'mkdir /var/lib/etcd/restoring');
    operator().list({ etcd: [1, 2, 3] });
    const refused = await tsprovJson(operator().apply());
    assert.deepEqual(blamed(refused), ['cluster-id-mismatch node2,node3']);
    assert.match(refused.findings[0]!.fix, /etcd restore again/);
    await succeed('etcd', 'restore', file('b.db'), '--yes');
    await operator().assertSettled();
  });
});
