import assert from 'node:assert/strict';
import { etcdctl, onEveryHost } from '../support/cluster.js';
import { useOperator, warned } from '../support/day-two.js';
import { useLab } from '../support/lab.js';
import { blamed, mustSucceed, startTsprov, tsprovJson } from '../support/tsprov.js';

const FILES = 'find /etc /usr/local /var/lib /opt -xdev ! -path "/var/lib/systemd/*" ! -path "/var/lib/sudo/*" | sort';
const WIPE = 'systemctl stop etcd; rm -rf /var/lib/etcd /etc/ssl/etcd /etc/etcd.env /var/lib/tsprov';

describe("changing etcd's members", function () {
  this.timeout(180_000);
  this.bail(true);
  const lab = useLab({ kind: 'systemd', nodes: 4, etcdVersion: '3.4.23' });
  const operator = useOperator(lab);
  const remove = (...names: string[]) => operator().command('remove-node', ...names, '--yes');
  const memberNames = async (host: string) =>
    (await etcdctl(lab(), host, 'member list'))
      .split('\n')
      .map((row) => row.split(', ')[2])
      .sort();
  let bare: string[];

  it('lets one of two runs that start together work, and the other names it', async () => {
    await onEveryHost(
      lab(),
      'echo mine > /usr/local/bin/other; mkdir -p /var/lib/etcd; echo mine > /var/lib/etcd/note',
    );
    bare = await onEveryHost(lab(), FILES);
    operator().list({ etcd: [1] });
    const runs = [1, 2].map(() => startTsprov(operator().apply('--json')));
    const outcomes = (await Promise.all(runs.map(({ finished }) => finished))).map(({ stdout }) => JSON.parse(stdout));
    const winner = outcomes.findIndex(({ ok }) => ok);
    assert.deepEqual(blamed(outcomes[1 - winner]), ['lease-held node1']);
    assert.match(outcomes[1 - winner].findings[0].message, new RegExp(`process ${runs[winner]!.child.pid}\\b`));
  });

  it('grows from one member to three as learners, within a limit first', async () => {
    await operator().withoutLoss(async () => {
      operator().list({ etcd: [1, 2, 3], controlPlane: [1, 2] });
      const { progress } = await mustSucceed(operator().apply('--limit', 'node2'));
      assert.match(progress, /add node2 to etcd as a learner[^]*make node2 a voter/);
      assert.doesNotMatch(progress, /changed .*node[13]/);
      assert.deepEqual(await memberNames('node1'), ['node1', 'node2']);
      await mustSucceed(operator().apply());
    });
  });

  it('changes nothing when the inventory is reordered', async () => {
    operator().list({ etcd: [3, 1, 2], controlPlane: [2, 1] });
    await operator().assertSettled();
  });

  it('upgrades one member at a time after a snapshot, and refuses the way back', async () => {
    operator().wantNewestVersions();
    const [oldest, newer, kubesprays] = ['20200101T000000Z', '20200202T000000Z', '2019-01-01_00:00:00'];
    const folders = `/var/backups/etcd-${oldest} /var/backups/etcd-${newer} /var/backups/etcd-${kubesprays}`;
    await lab().output('node3', `for old in ${folders}; do mkdir -p $old; touch $old/snapshot.db; done`);
    const keeping = ['-e', 'etcd_backup_retention_count=2'];
    const { summary } = await mustSucceed([
      'plan',
      ...operator()
        .apply(...keeping)
        .slice(1),
    ]);
    assert.deepEqual(
      summary.map(({ kind, hosts }) => `${kind} ${hosts.join()}`),
      ['removal node3', 'version node1,node2,node3', 'restart node1,node2,node3'],
    );
    assert.match(summary[1].what, /^etcd_version 3\.4\.23 to 3\./);
    const { progress } = await operator().withoutLoss(() => mustSucceed(operator().apply(...keeping)));
    assert.match(
      await lab().output('node3', 'echo /var/backups/etcd-*'),
      new RegExp(`^\\S+${kubesprays} \\S+${newer} \\S+$`),
    );
    await lab().output('node3', `rm -r /var/backups/*${kubesprays} /var/backups/*${newer}`);
    assert.match(progress, /changed save a snapshot[^]*restart etcd on node\d: it is upgraded to 3\.[5-9]/);
    assert.doesNotMatch(await etcdctl(lab(), 'node1', 'endpoint status --cluster'), /3\.4\./);
    assert.match(
      await lab().output('node2', '/usr/local/bin/etcdutl snapshot status /var/backups/etcd-*/snapshot.db'),
      /kB/,
    );
    operator().set('versions');
    assert.deepEqual(blamed(await tsprovJson(operator().apply())), ['version-change-unsafe node1,node2,node3']);
  });

  it('goes back to the older etcd with that snapshot, and forward again', async () => {
    await etcdctl(lab(), 'node1', 'put after-upgrade yes');
    await operator().undoUpgrade();
    assert.equal((await etcdctl(lab(), 'node1', 'endpoint status --cluster')).match(/, 3\.4\.23,/g)?.length, 3);
    assert.equal(await etcdctl(lab(), 'node2', 'get after-upgrade'), '');
    operator().wantNewestVersions();
    await operator().withoutLoss(() => mustSucceed(operator().apply()));
  });

  it('rolls a setting with the leader last', async () => {
    const status = await etcdctl(lab(), 'node1', 'endpoint status --cluster');
    const leader = lab().hosts.find(({ address }) => new RegExp(`${address}:2379, .*B, true`).test(status))!.name;
    operator().set('quota', { etcd_quota_backend_bytes: 2 ** 30 });
    const { progress } = await operator().withoutLoss(() => mustSucceed(operator().apply()));
    assert.equal(progress.match(/(?<=this step: restart etcd on )\w+/g)?.[2], leader);
  });

  it('takes the lease from a run whose machine has fallen silent', async () => {
    const silent = startTsprov(operator().command('etcd', 'defrag'));
    await silent.printed(/rewrite its database/);
    silent.child.kill('SIGSTOP');
    try {
      assert.deepEqual(blamed(await tsprovJson(operator().apply())), ['lease-held node1']);
      await onEveryHost(lab(), 'touch -c -d "3 minutes ago" /run/tsprov.lock');
      await operator().assertSettled();
    } finally {
      silent.child.kill('SIGKILL');
    }
  });

  it('refuses a name that means nothing, a removal that nobody agreed to, and one that would cost the quorum', async () => {
    const unknown = await tsprovJson(remove('nod3'));
    assert.deepEqual(blamed(unknown), ['host-unknown']);
    const unasked = await tsprovJson(operator().command('remove-node', 'node3'));
    assert.deepEqual(blamed(unasked), ['confirmation-required']);
    assert.match(unasked.findings[0]!.evidence.join(), /delete from node3: etcd's data in \/var\/lib\/etcd/);
    await lab().output('node2', 'systemctl stop etcd');
    assert.deepEqual(blamed(await tsprovJson(remove('node3'))), ['unsafe-member-change node2']);
    assert.deepEqual(blamed(await tsprovJson(operator().command('etcd', 'defrag'))), ['unsafe-member-change node2']);
    await mustSucceed(operator().apply());
    assert.deepEqual(await memberNames('node1'), ['node1', 'node2', 'node3']);
  });

  it('removes the leader, which is the first host, and leaves that as it found it', async () => {
    const id = /^(\w+), started, node1,/m.exec(await etcdctl(lab(), 'node1', 'member list'))![1];
    await Promise.all(
      ['node2', 'node3'].map((host) => lab().exec(host, `/usr/local/bin/etcdctl.sh move-leader ${id}`)),
    );
    const { progress } = await operator().withoutLoss(async () => {
      const outcome = await mustSucceed(remove('node1'));
      assert.deepEqual(warned(outcome, 'host-still-listed'), ['node1']);
      operator().list({ etcd: [2, 3] });
      return outcome;
    });
    assert.match(progress, /make node\d etcd's leader[^]*remove the member node1/);
    assert.equal(await lab().output('node1', FILES), bare[0]);
  });

  it('reports a host that has left the inventory, and removes it once asked, although it is dead', async () => {
    operator().list({ etcd: [1, 2, 3] });
    await mustSucceed(operator().apply());
    await operator().withoutLoss(async (writer) => {
      await lab().stop('node3', { force: true });
      await writer.progressed();
      operator().list({ etcd: [1, 2] });
      assert.deepEqual(warned(await mustSucceed(operator().apply()), 'member-stale'), ['node3']);
      assert.deepEqual(await memberNames('node1'), ['node1', 'node2', 'node3']);
      assert.deepEqual(warned(await mustSucceed(remove('node3')), 'removal-incomplete'), ['node3']);
    });
  });

  it('names the data of a removed member, and cleans that host when it is back', async () => {
    await lab().start('node3');
    operator().list({ etcd: [1, 2, 3] });
    assert.deepEqual(blamed(await tsprovJson(operator().apply())), ['member-removed node3']);
    await mustSucceed(remove('node3'));
    await operator().withoutLoss(() => mustSucceed(operator().apply()));
  });

  it('takes back a member that was rebuilt at another address', async () => {
    await operator().withoutLoss(async () => {
      await lab().output('node3', WIPE);
      operator().list({ etcd: [1, 2, 4] });
      operator().set('name', { etcd_member_name: "{{ inventory_hostname | replace('4', '3') }}" });
      assert.match((await mustSucceed(operator().apply())).progress, /remove the member of node4[^]*add node4/);
    });
  });

  it('removes a dead host that is still listed', async () => {
    await operator().withoutLoss(async (writer) => {
      await lab().output('node4', 'systemctl stop etcd ssh');
      await writer.progressed();
      await mustSucceed(remove('node4'));
      operator().list({ etcd: [1, 2] });
    });
  });

  it('resets only when told to, and removes what it installed and nothing else', async () => {
    assert.deepEqual(blamed(await tsprovJson(operator().command('reset'))), ['confirmation-required']);
    assert.deepEqual(blamed(await tsprovJson(remove('node1', 'node2'))), ['unsafe-member-change']);
    await mustSucceed(operator().command('reset', '--yes'));
    for (const index of [0, 1])
      assert.equal(await lab().output(`node${index + 1}`, `pidof etcd; ${FILES}`), bare[index]);
    assert.equal((await mustSucceed(operator().command('reset'))).changed, 0);
  });
});
