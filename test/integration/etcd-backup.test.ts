import assert from 'node:assert/strict';
import { X509Certificate } from 'node:crypto';
import { readFile, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { minorRelease } from '../../src/cluster/spec/versions/compare.js';
import { savedVersions } from '../../src/cluster/components/versions/saved.js';
import { inventoryText } from '../../src/lab/inventory-files.js';
import { labGroups } from '../../src/lab/options.js';
import { etcdctl, eventually, onEveryHost } from '../support/cluster.js';
import { useOperator, warned } from '../support/day-two.js';
import { useLab } from '../support/lab.js';
import { checkMetrics } from '../support/prometheus.js';
import { stallingRelay } from '../support/stalling-relay.js';
import { blamed, mustSucceed, tsprov, tsprovJson } from '../support/tsprov.js';

describe('snapshots of etcd', function () {
  this.timeout(180_000);
  this.bail(true);
  const lab = useLab({ kind: 'systemd', nodes: 4 });
  const operator = useOperator(lab);
  const restore = (file: string, ...more: string[]) => operator().command('etcd', 'restore', file, ...more);
  const revision = async () => JSON.parse(await etcdctl(lab(), 'node1', 'get health -w json')).header.revision;

  before(async () => {
    operator().list({ etcd: [1, 2, 3] });
    await mustSucceed(operator().apply());
  });

  it('are private, are not overwritten unasked, and are refused when damaged', async () => {
    await etcdctl(lab(), 'node1', 'put first yes');
    const file = join(lab().dir, 'backups/first.db');
    const snapshot = operator().command('etcd', 'snapshot', file);
    await mustSucceed(snapshot);
    assert.equal((await stat(file)).mode & 0o777, 0o600);
    assert.deepEqual(blamed(await tsprovJson(snapshot)), ['confirmation-required']);
    assert.deepEqual(blamed(await tsprovJson(restore(file))), ['confirmation-required']);
    assert.deepEqual(blamed(await tsprovJson(operator().command('etcd', 'snapshot', join(file, 'x')))), [
      'file-unwritable',
    ]);
    const { snapshot: verified } = await mustSucceed(['etcd', 'verify', file]);
    const byEtcd = JSON.parse(await etcdctl(lab(), 'node1', 'member list -w json')).members;
    assert.deepEqual(
      verified.members.map(({ name, peerUrl }) => `${name} ${peerUrl}`),
      byEtcd.map(({ name, peerURLs }) => `${name} ${peerURLs}`).sort(),
    );
    assert.deepEqual([verified.revision, verified.lastActiveAt], [await revision(), null]);
    assert.match(
      (await tsprov(['etcd', 'verify', file])).stdout,
      /^Cluster +etcd without Kubernetes[^]*by the file's time[^]*^Sound/m,
    );
    const bytes = await readFile(file);
    bytes[9000]! ^= 1;
    await writeFile(file, bytes);
    assert.deepEqual(blamed(await tsprovJson(restore(file, '--yes'))), ['snapshot-invalid']);
    assert.deepEqual(blamed(await tsprovJson(['etcd', 'verify', file])), ['snapshot-invalid']);
    await operator().assertSettled();
  });

  it("tell etcd's minor release; and an unset version stays, even if bin_dir moves", async () => {
    const file = join(lab().dir, 'versions.db');
    await mustSucceed(operator().command('etcd', 'snapshot', file));
    const [{ version }] = (await mustSucceed(operator().command('status'))).versions;
    assert.equal(minorRelease((await savedVersions(file)).etcd_version!), minorRelease(version));
    const moved = ['--tags', 'etcd', '-e', '{"etcd_version": null, "bin_dir": "/opt/bin"}'];
    const { changes } = await mustSucceed(operator().command('plan', ...moved));
    assert.ok(
      changes.some(({ steps }) => steps.includes(`install etcd ${version} on node1`)),
      JSON.stringify(changes),
    );
  });

  it('undo later writes, keep the old data, and never let the revision go back', async () => {
    await operator().restoring(async (file) => {
      for (const _ of [1, 2]) {
        await etcdctl(lab(), 'node1', 'put later yes');
        const before = await revision();
        await mustSucceed(restore(file, '--yes'));
        assert.ok((await revision()) > before);
        assert.equal(await etcdctl(lab(), 'node2', 'get later'), '');
      }
    });
    assert.equal(await lab().output('node3', 'ls /var/lib/etcd/member.before-*/snap/db | wc -l'), '2');
  });

  it('keep the writes since a restore that failed late, when its advice is followed', async () => {
    const file = join(lab().dir, 'late.db');
    await mustSucceed(operator().command('etcd', 'snapshot', file));
    const dropIn = '/etc/systemd/system/etcd.service.d';
    await lab().output('node3', `mkdir ${dropIn}; printf '[Service]\\nExecStartPre=/bin/false' > ${dropIn}/fail.conf`);
    const failed = await tsprovJson(restore(file, '--yes'));
    assert.ok(blamed(failed).includes('unit-failed node3'), JSON.stringify(failed));
    assert.match(failed.aftermath.down.join(), /etcd on node3 does not serve/);
    await eventually(() => etcdctl(lab(), 'node1', 'put since yes'));
    await lab().output('node3', `rm -r ${dropIn}; systemctl daemon-reload`);
    await mustSucceed(restore(file, '--yes'));
    assert.equal(await etcdctl(lab(), 'node3', 'get since --print-value-only'), 'yes');
    await mustSucceed(restore(file, '--yes'));
    assert.equal(await etcdctl(lab(), 'node3', 'get since'), '');
  });

  it('come from the last survivor, and bring back a cluster that has lost its quorum', async () => {
    await operator().restoring(async (file) => {
      for (const host of ['node1', 'node2']) await lab().output(host, 'systemctl stop etcd; rm -r /var/lib/etcd');
      await lab().output('node3', 'systemctl kill -s KILL etcd; systemctl restart --no-block etcd');
      const late = await mustSucceed(operator().command('etcd', 'snapshot', file, '--yes'));
      assert.match(JSON.stringify(late.findings), /the snapshot from node3 may lack the last writes/);
      assert.ok(blamed(await tsprovJson(operator().apply())).includes('quorum-lost node1,node2'));
      await mustSucceed(restore(file, '--yes'));
    });
  });

  it('bring back a cluster that has lost all its data', async () => {
    await operator().restoring(async (file) => {
      await onEveryHost(lab(), 'systemctl stop etcd; rm -rf /var/lib/etcd');
      await mustSucceed(restore(file, '--yes'));
    });
  });

  it('refuse a schedule that systemd cannot read, before any change', async () => {
    const outcome = await tsprovJson(operator().apply('-e', 'tsprov_etcd_snapshot_schedule=dayly'));
    assert.deepEqual([blamed(outcome), outcome.changed], [['variable-invalid'], 0]);
  });

  it('are saved by a timer, which keeps the newest', async () => {
    operator().set('timer', { tsprov_etcd_snapshot_schedule: '*:*:0/2', tsprov_etcd_snapshot_keep: 2 });
    await operator().withoutLoss(() => mustSucceed(operator().apply()));
    const saved = async () => (await lab().output('node2', 'ls /var/backups/etcd-snapshots/*.db')).split('\n');
    const [first] = await eventually(saved, 20);
    await eventually(async () => assert.ok(!(await saved()).includes(first!), 'the oldest stays'), 30);
    operator().set('timer');
    await mustSucceed(operator().apply());
    assert.equal(await lab().output('node2', 'systemctl list-timers --no-legend etcd-*'), '');
    await eventually(async () => assert.equal((await saved()).length, 2), 10);
    await lab().output('node2', `/usr/local/bin/etcdutl snapshot restore --data-dir /tmp/try ${(await saved())[0]}`);
  });

  it('show in the metrics, which are also written while a member is down', async () => {
    const { stdout, exitCode } = await tsprov(operator().command('status', '--prometheus'));
    assert.equal(exitCode, 0);
    await checkMetrics(stdout);
    const values = (text: string, name: string) =>
      Array.from(text.matchAll(new RegExp(`^tsprov_${name}\\{.* (\\d+)$`, 'gm')), ([, value]) => Number(value));
    const newest = await lab().output('node2', 'stat -c %Y /var/backups/etcd-snapshots/*.db | sort | tail -n 1');
    assert.equal(values(stdout, 'etcd_last_snapshot_timestamp_seconds')[1], Number(newest));
    assert.deepEqual(values(stdout, 'etcd_member_leader').filter(Boolean), [1]);
    assert.deepEqual(values(stdout, 'etcd_quota_bytes'), Array(3).fill(2 ** 31));
    const { validTo } = new X509Certificate(await lab().output('node1', 'cat /etc/ssl/etcd/ssl/ca.pem'));
    assert.equal(values(stdout, 'certificate_expiry_timestamp_seconds')[0], Date.parse(validTo) / 1000);

    const file = join(lab().dir, 'tsprov.prom');
    await lab().output('node3', 'systemctl stop etcd');
    assert.equal((await tsprov(operator().command('status', '--prometheus', file))).exitCode, 1);
    await lab().output('node3', 'systemctl start etcd');
    const saved = await readFile(file, 'utf8');
    await checkMetrics(saved);
    assert.deepEqual([values(saved, 'status_ok'), values(saved, 'etcd_member_healthy')], [[0], [1, 1, 0]]);
    assert.equal((await stat(file)).mode & 0o044, 0o044);
  });

  it('shrink by defragmenting, which also ends the alarm of a full database', async () => {
    operator().set('quota', { etcd_quota_backend_bytes: 4 * 2 ** 20 });
    await operator().withoutLoss(async () => {
      await mustSucceed(operator().apply());
      await lab().output('node1', 'while head -c 900000 /dev/zero | /usr/local/bin/etcdctl.sh put big; do :; done');
      assert.match(await etcdctl(lab(), 'node1', 'alarm list'), /NOSPACE/);
      const { progress } = await mustSucceed(operator().command('etcd', 'defrag'));
      assert.equal(progress.match(/defragment etcd on/g)?.length, 3);
      assert.equal(await etcdctl(lab(), 'node1', 'alarm list'), '');
    });
  });

  it('come from a far host by the megabyte, without a round trip for every few messages', async () => {
    operator().set('quota');
    await mustSucceed(operator().apply());
    await lab().output(
      'node1',
      'for n in 1 2 3; do head -c 900000 /dev/zero | /usr/local/bin/etcdctl.sh put b$n; done',
    );
    const members = lab().hosts.slice(0, 3);
    const hosts = await Promise.all(
      members.map(async (host) => ({ ...host, ssh: await stallingRelay(host.ssh, 200_000) })),
    );
    const inventory = join(lab().dir, 'far.yaml');
    await writeFile(inventory, inventoryText(lab().dir, hosts, labGroups(members.map(({ name }) => name))));
    const anyKey = { ansible_ssh_common_args: '-o UserKnownHostsFile=/dev/null -o StrictHostKeyChecking=no' };
    await mustSucceed(['etcd', 'snapshot', join(lab().dir, 'far.db'), '-i', inventory, '-e', JSON.stringify(anyKey)]);
    const most = Math.max(...hosts.map(({ ssh }) => ssh.unanswered));
    assert.ok(most > 400_000, `${most} bytes in one round trip`);
  });

  it('rebuild the cluster on a new machine under the exported CA, also when a member is down', async () => {
    const folder = join(lab().dir, 'exported pki');
    const authority = await lab().output('node1', 'cat /etc/ssl/etcd/ssl/ca.pem');
    await operator().restoring(async (file) => {
      await lab().stop('node2', { force: true });
      assert.deepEqual(warned(await mustSucceed(operator().command('certs', 'export', folder)), 'ssh-unreachable'), [
        'node2',
      ]);
      await Promise.all(['node1', 'node3'].map((host) => lab().stop(host, { force: true })));
      operator().list({ etcd: [4] });
      operator().set('pki', { tsprov_pki_dir: folder });
      await mustSucceed(restore(file, '--yes'));
    });
    assert.equal(await lab().output('node4', 'cat /etc/ssl/etcd/ssl/ca.pem'), authority);
    assert.equal((await stat(join(folder, 'etcd/ca-key.pem'))).mode & 0o777, 0o600);
  });
});
