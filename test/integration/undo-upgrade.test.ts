import assert from 'node:assert/strict';
import { eventually, kubectl, onEveryHost } from '../support/cluster.js';
import { useOperator } from '../support/day-two.js';
import { useLab } from '../support/lab.js';
import { blamed, mustSucceed, startTsprov, tsprovJson } from '../support/tsprov.js';

describe('an upgrade of three control-plane hosts', function () {
  this.timeout(900_000);
  this.bail(true);
  const lab = useLab({ kind: 'node', nodes: 3, kubeVersion: '1.33.4' });
  const operator = useOperator(lab);
  const run = (...args: string[]) => kubectl(lab(), ...args);
  const serverVersions = async () =>
    (await onEveryHost(lab(), 'curl -sk https://127.0.0.1:6443/version')).map((text) => JSON.parse(text).minor);

  before(async () => {
    operator().list({ etcd: [1, 2, 3], controlPlane: [1, 2, 3], workers: [1, 2, 3] });
    await mustSucceed(operator().apply());
    await run('create', 'configmap', 'before');
    operator().wantNewestVersions();
  });

  it('says what is down when it is interrupted, and is then finished', async () => {
    const upgrade = startTsprov(operator().apply('--json'));
    await upgrade.printed(/waiting for kube-apiserver/);
    await lab().output('node3', 'systemctl stop kubelet');
    upgrade.child.kill('SIGINT');
    const { aftermath } = JSON.parse((await upgrade.finished).stdout);
    assert.match(aftermath.down.join('\n'), /^the kubelet on node3 /m);
    await mustSucceed(operator().apply());
    assert.deepEqual(await serverVersions(), ['34', '34', '34']);
  });

  it('is undone by a restore of the snapshot that it saved', async () => {
    await run('create', 'configmap', 'after');
    operator().set('versions');
    assert.deepEqual(blamed(await tsprovJson(operator().apply())), ['version-change-unsafe node1,node2,node3']);
    await operator().undoUpgrade();
    assert.deepEqual(await serverVersions(), ['33', '33', '33']);
    assert.equal(
      await run('get', 'nodes', '-o', 'jsonpath={..kubeletVersion}{..unschedulable}'),
      'v1.33.4 v1.33.4 v1.33.4',
    );
    await eventually(async () =>
      assert.doesNotMatch(await run('get', 'pods', '-n', 'kube-system', '-o', 'jsonpath={..image}'), /v1\.34/),
    );
    assert.equal(
      await run('get', 'configmap', 'before', 'after', '--ignore-not-found', '-o', 'name'),
      'configmap/before',
    );
    await operator().assertSettled();
  });
});
