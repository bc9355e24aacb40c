import assert from 'node:assert/strict';
import { etcdctl, onEveryHost } from '../support/cluster.js';
import { useOperator } from '../support/day-two.js';
import { useLab } from '../support/lab.js';
import { blamed, mustSucceed, tsprovJson } from '../support/tsprov.js';
import { MIRROR, requireComponents } from './mirror.js';

describe("the upgrade to 3.6 of another tool's etcd, which has the v2 API", function () {
  this.timeout(300_000);
  this.bail(true);
  requireComponents();
  const lab = useLab({ kind: 'systemd', nodes: 3 });
  const operator = useOperator(lab);
  const want = (version: string, more: object = {}) =>
    operator().set('versions', {
      tsprov_artifacts_dir: MIRROR ? `${MIRROR}/files` : '',
      etcd_version: version,
      ...more,
    });
  const v2 = (words: string) =>
    lab().output(
      'node1',
      `cd /etc/ssl/etcd/ssl && ETCDCTL_API=2 etcdctl --endpoints https://127.0.0.1:2379 --ca-file ca.pem --cert-file admin-node1.pem --key-file admin-node1-key.pem ${words}`,
    );
  const settings = () => onEveryHost(lab(), 'grep -E "V2|SNAPSHOT_COUNT" /etc/etcd.env | xargs');

  before(async () => {
    operator().list({ etcd: [1, 2, 3] });
    want('3.5.33', { etcd_extra_vars: { ETCD_ENABLE_V2: 'true', ETCD_SNAPSHOT_COUNT: '100000' } });
    await mustSucceed(operator().apply());
    await onEveryHost(lab(), 'rm -r /var/lib/tsprov');
    want('3.5.33');
    await mustSucceed(operator().apply('--yes'));
    want('3.6.14');
  });

  it('is refused while the v2 store has keys, and for only some of the members', async () => {
    await v2('set /flannel/config 1');
    const refused = await tsprovJson(operator().apply());
    assert.deepEqual(blamed(refused), ['version-change-unsafe node1,node2,node3']);
    assert.deepEqual(refused.findings.at(-1)!.evidence, ['/flannel']);
    await v2('rm --recursive /flannel');
    assert.deepEqual(blamed(await tsprovJson(operator().apply('--limit', 'node1'))), ['limit-too-narrow node2,node3']);
    assert.deepEqual(await settings(), Array(3).fill('ETCD_ENABLE_V2=true ETCD_SNAPSHOT_COUNT=100000'));
  });

  it('first ends the logs that hold v2 requests, and loses no write', async () => {
    const { progress } = await operator().withoutLoss(() => mustSucceed(operator().apply()));
    const reasons = progress.match(/(?<=changed restart etcd on node\d: )(ETCD_ENABLE_V2|it is upgraded)/g);
    assert.deepEqual(reasons, [...Array(3).fill('ETCD_ENABLE_V2'), ...Array(3).fill('it is upgraded')]);
    assert.equal((await etcdctl(lab(), 'node1', 'endpoint status --cluster')).match(/, 3\.6\.14,/g)?.length, 3);
    assert.deepEqual(await settings(), Array(3).fill('ETCD_SNAPSHOT_COUNT=100000'));
  });

  it('is undone with the snapshot that it saved, and made again', async () => {
    want('3.5.33');
    await operator().undoUpgrade();
    assert.equal((await etcdctl(lab(), 'node1', 'endpoint status --cluster')).match(/, 3\.5\.33,/g)?.length, 3);
    want('3.6.14');
    await operator().withoutLoss(() => mustSucceed(operator().apply()));
  });

  it('is then restored from what its last survivor has', async () => {
    await operator().restoring(async (file) => {
      for (const host of ['node1', 'node2']) await lab().output(host, 'systemctl stop etcd; rm -r /var/lib/etcd');
      await lab().output('node3', 'systemctl kill -s KILL etcd; systemctl restart --no-block etcd');
      await mustSucceed(operator().command('etcd', 'snapshot', file, '--yes'));
      await mustSucceed(operator().command('etcd', 'restore', file, '--yes'));
    });
  });

  it('replaces a member that has lost its data, and is defragmented', async () => {
    await lab().output('node2', 'systemctl stop etcd; rm -r /var/lib/etcd');
    await operator().withoutLoss(async () => {
      await mustSucceed(operator().apply());
      await mustSucceed(operator().command('etcd', 'defrag'));
    });
  });
});
