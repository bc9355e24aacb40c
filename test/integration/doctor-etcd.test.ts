import assert from 'node:assert/strict';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { observeEtcd } from '../../src/cluster/components/etcd/observe.js';
import { refusal } from '../../src/cluster/components/etcd/refusals.js';
import { withCluster } from '../../src/operations/open-cluster.js';
import { survey } from '../../src/operations/reach.js';
import { assertHealthyEtcd, etcdctl, eventually, onEveryHost } from '../support/cluster.js';
import { applyEtcd, chainOf, doctor, restartToDie, SSL, textOf, useEtcdLab } from '../support/faults.js';
import { blamed, mustSucceed, tsprovJson } from '../support/tsprov.js';

describe('doctor, on faults of etcd', function () {
  this.timeout(120_000);
  const lab = useEtcdLab();
  const unusedAddress = () => lab().host('node1').address.replace(/\d+$/, '199');
  const setting = (host: string, name: string, value: string) =>
    lab().output(host, `sed -i '/^${name}=/d' /etc/etcd.env; echo '${name}=${value}' >> /etc/etcd.env`);
  const wipe = (host: string) => lab().output(host, 'systemctl stop etcd; rm -r /var/lib/etcd/member');

  it('names one stopped member, then the two without which there is no quorum; apply starts them', async () => {
    await lab().output('node3', 'systemctl stop etcd');
    await eventually(() => etcdctl(lab(), 'node1', 'get health'));
    assert.deepEqual(chainOf(await doctor(lab())), ['unit-failed node3']);
    await lab().output('node2', 'systemctl stop etcd');
    const outcome = await doctor(lab());
    assert.deepEqual(chainOf(outcome), ['quorum-lost node2,node3']);
    assert.match(textOf(outcome, 'quorum-lost'), /needs 2 of its 3 voters[^]*node2: etcd.service is stopped/);
    await mustSucceed(applyEtcd(lab()));
  });

  it('traces a lost quorum to a host that is down and to a member that crashes', async () => {
    await lab().output('node2', 'systemctl stop ssh etcd');
    await setting('node3', 'ETCD_SNAPSHOT_COUNT', 'many');
    await restartToDie(lab(), 'node3');
    const outcome = await doctor(lab());
    assert.deepEqual(chainOf(outcome), [
      'ssh-unreachable node2',
      'unit-failed node3',
      'quorum-lost node2,node3 <- unit-failed',
    ]);
    assert.match(textOf(outcome, 'unit-failed'), /invalid value "many"/);
  });

  it('does not take a host without sshd for a member that is down', async () => {
    await lab().output('node2', 'systemctl stop ssh');
    assert.deepEqual(chainOf(await doctor(lab())), ['ssh-unreachable node2']);
  });

  it('traces a lost quorum to a blocked peer port', async () => {
    await onEveryHost(lab(), 'iptables -I INPUT ! -i lo -p tcp --dport 2380 -j DROP');
    // Open streams carry a few more messages away from that port.
    await onEveryHost(lab(), 'while /usr/local/bin/etcdctl.sh --command-timeout 2s get health; do sleep 0.2; done');
    const chain = chainOf(await doctor(lab()));
    assert.deepEqual(
      chain.filter((line) => !line.startsWith('peer-port-blocked')),
      ['quorum-lost node1,node2,node3 <- peer-port-blocked'],
    );
  });

  it('names a member that advertises another URL than its initial cluster lists', async () => {
    await onEveryHost(lab(), 'systemctl stop etcd; rm -r /var/lib/etcd/member; sed -i s/existing/new/ /etc/etcd.env');
    assert.deepEqual(blamed(await doctor(lab())), [
      'partial-bootstrap node1',
      'partial-bootstrap node2',
      'partial-bootstrap node3',
    ]);
    await setting('node3', 'ETCD_INITIAL_ADVERTISE_PEER_URLS', `https://${unusedAddress()}:2380`);
    await Promise.all(['node1', 'node2'].map((host) => lab().output(host, 'systemctl start etcd')));
    await restartToDie(lab(), 'node3');
    const outcome = await doctor(lab());
    assert.deepEqual(chainOf(outcome), [
      'advertise-url-mismatch node3',
      'unit-failed node3 <- advertise-url-mismatch',
      'member-unstarted node3 <- unit-failed',
    ]);
    assert.match(outcome.findings[0]!.source!, /hosts\.yaml:\d+/);
  });

  it('names a member that was set up with the address of an earlier machine', async () => {
    await onEveryHost(lab(), 'systemctl stop etcd; rm -r /var/lib/etcd/member; sed -i s/existing/new/ /etc/etcd.env');
    await lab().output('node3', `sed -i 's/${lab().host('node3').address}:/${unusedAddress()}:/g' /etc/etcd.env`);
    await Promise.all(['node1', 'node2'].map((host) => lab().output(host, 'systemctl start etcd')));
    await restartToDie(lab(), 'node3');
    assert.deepEqual(chainOf(await doctor(lab())), [
      'stale-facts node3',
      'unit-failed node3 <- stale-facts',
      'member-unstarted node3 <- unit-failed',
    ]);
  });

  it("names the host with another cluster's data, and apply stops before it writes", async () => {
    await wipe('node3');
    await setting('node3', 'ETCD_INITIAL_CLUSTER', `node3=https://${lab().host('node3').address}:2380`);
    await setting('node3', 'ETCD_INITIAL_CLUSTER_STATE', 'new');
    await lab().output('node3', 'systemctl start etcd');
    assert.deepEqual(chainOf(await doctor(lab())), ['cluster-id-mismatch node3']);
    const refused = await tsprovJson(applyEtcd(lab()));
    assert.deepEqual(chainOf(refused), ['cluster-id-mismatch node3']);
    assert.doesNotMatch(refused.progress, /changed/);
  });

  it('names a member whose data is gone', async () => {
    await wipe('node3');
    await eventually(() => etcdctl(lab(), 'node1', 'get health'));
    assert.deepEqual(chainOf(await doctor(lab())), [
      'etcd-data-missing node3',
      'unit-failed node3 <- etcd-data-missing',
    ]);
  });

  it('names a member whose write-ahead log is damaged', async () => {
    await lab().output(
      'node2',
      'systemctl stop etcd; for log in /var/lib/etcd/member/wal/*.wal; do echo damage > $log; done',
    );
    await restartToDie(lab(), 'node2');
    assert.deepEqual(chainOf(await doctor(lab())), [
      'etcd-data-damaged node2',
      'unit-failed node2 <- etcd-data-damaged',
    ]);
    assert.deepEqual(blamed(await tsprovJson(applyEtcd(lab()))), ['etcd-data-damaged node2']);
  });

  it('tells a log that appears while a member is looked at from one that is gone', async () => {
    const wal = '/var/lib/etcd/member/wal';
    const refusals: (string | undefined)[] = [];
    await withCluster({ inventory: [lab().inventory] }, {}, async (open) => {
      const { cluster } = await survey(open);
      const { remote } = cluster.etcdHosts[0]!;
      await lab().output('node1', `mv ${wal} ${wal}.aside`);
      refusals.push(refusal(await observeEtcd(cluster))?.code);
      const read = remote.read.bind(remote);
      remote.read = async (...args) => {
        remote.read = read;
        return read(...args).finally(() => lab().output('node1', `mv ${wal}.aside ${wal}`));
      };
      refusals.push(refusal(await observeEtcd(cluster))?.code);
    });
    assert.deepEqual(refusals, ['etcd-data-damaged', undefined]);
  });

  it('names the member that is marked as corrupt, and no other', async () => {
    const id = /^(\w+), started, node2,/m.exec(await etcdctl(lab(), 'node1', 'member list'))![1];
    const alarm = JSON.stringify({ action: 'ACTIVATE', alarm: 'CORRUPT', memberID: String(BigInt(`0x${id}`)) });
    const tls = `--cacert ${SSL}/ca.pem --cert ${SSL}/admin-node1.pem --key ${SSL}/admin-node1-key.pem`;
    await lab().output('node1', `curl -sS ${tls} -d '${alarm}' https://127.0.0.1:2379/v3/maintenance/alarm`);
    assert.deepEqual(chainOf(await doctor(lab())), ['etcd-alarm node2']);
  });

  it("keeps apply off another tool's etcd, and off a stopped member outside --limit", async () => {
    await lab().output('node3', 'systemctl stop etcd');
    assert.deepEqual(blamed(await tsprovJson(applyEtcd(lab(), '--limit', 'node1'))), ['limit-too-narrow node3']);
    assert.deepEqual(blamed(await tsprovJson(applyEtcd(lab(), '--limit', 'node9'))), ['limit-empty']);
    await lab().output('node2', 'rm -r /var/lib/tsprov');
    for (const command of [applyEtcd(lab()), ['reset', '--yes', '-i', lab().inventory]])
      assert.deepEqual(blamed(await tsprovJson(command)), ['cluster-not-ours node2']);
  });

  it('names a voter that never started, also when it costs the quorum', async () => {
    await eventually(() =>
      etcdctl(lab(), 'node1', `member add ghost --peer-urls https://${lab().host('node1').address}:2399`),
    );
    assert.deepEqual(chainOf(await doctor(lab())), ['member-unstarted']);
    await lab().output('node3', 'systemctl stop etcd');
    assert.deepEqual(chainOf(await doctor(lab())), ['member-unstarted', 'quorum-lost node3 <- member-unstarted']);
  });

  it('names a member that has left the inventory', async () => {
    const shorter = join(lab().dir, 'shorter.yaml');
    await writeFile(
      shorter,
      (await readFile(lab().inventory, 'utf8')).replace(/^ +node3:\s*\n(?! +ansible_host)/gm, ''),
    );
    const outcome = await tsprovJson(['doctor', '-i', shorter]);
    assert.deepEqual(chainOf(outcome), ['member-stale node3']);
    assert.match(outcome.findings.find(({ code }) => code === 'member-stale')!.fix, /remove-node node3$/);
  });

  it('names a member whose address has changed, and apply moves it', async () => {
    const moved = [
      '-e',
      JSON.stringify({ ip: `{{ '${unusedAddress()}' if inventory_hostname == 'node3' else ansible_host }}` }),
    ];
    await lab().output('node3', `ip address add ${unusedAddress()}/32 dev eth0`);
    await mustSucceed(applyEtcd(lab(), ...moved));
    await lab().output('node3', `ip address del ${unusedAddress()}/32 dev eth0`);
    await restartToDie(lab(), 'node3');
    await eventually(() => etcdctl(lab(), 'node1', 'get health'));
    assert.deepEqual(chainOf(await doctor(lab())), [
      'node-address-changed node3',
      'unit-failed node3 <- node-address-changed',
    ]);
    await mustSucceed(applyEtcd(lab()));
    await assertHealthyEtcd(lab(), 3);
  });

  it('warns of a database that is nearly full, and names the alarm once it is', async () => {
    const put = (key: string, bytes: number) =>
      `head -c ${bytes} /dev/zero | tr '\\0' x | /usr/local/bin/etcdctl.sh put ${key}`;
    await lab().output('node1', put('large', 900_000));
    await setting('node1', 'ETCD_QUOTA_BACKEND_BYTES', '1000000');
    await lab().output('node1', 'systemctl restart etcd');
    const warned = await doctor(lab());
    assert.deepEqual(blamed(warned), []);
    assert.match(textOf(warned, 'etcd-nearly-full'), /^warning node1:/);
    await lab().output('node1', `! ${put('more', 900_000)}`);
    const outcome = await doctor(lab());
    assert.deepEqual(chainOf(outcome), ['etcd-alarm node1']);
    assert.match(outcome.findings[0]!.message, /NOSPACE/);
  });
});
