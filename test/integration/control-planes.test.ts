import assert from 'node:assert/strict';
import { eventually, kubectl } from '../support/cluster.js';
import { useLab } from '../support/lab.js';
import { mustSucceed, tsprovJson } from '../support/tsprov.js';

describe('two control-plane hosts and a worker', function () {
  this.timeout(400_000);
  this.bail(true);
  const lab = useLab({ kind: 'node', nodes: 3, groups: { controlPlane: ['node1', 'node2'] } });
  const throughProxy = 'curl -sSk --max-time 5 https://127.0.0.1:6443/readyz';

  it('come up with one CA, and the worker dials them through its own proxy', async () => {
    await mustSucceed(['apply', '-i', lab().inventory]);
    assert.equal((await kubectl(lab(), 'get', 'nodes', '--no-headers')).match(/ Ready /g)?.length, 3);
    assert.match(
      await lab().output('node3', 'cat /etc/kubernetes/kubelet.conf'),
      /server: https:\/\/127\.0\.0\.1:6443/,
    );
    const again = await mustSucceed(['apply', '-i', lab().inventory]);
    assert.equal(again.changed, 0, again.progress);
  });

  it('register a node again that was deleted', async () => {
    await kubectl(lab(), 'delete', 'node', 'node3');
    await mustSucceed(['apply', '-i', lab().inventory]);
    assert.match(await kubectl(lab(), 'get', 'node', 'node3', '--no-headers'), /^node3 +Ready /);
  });

  it('keep running when the images of a new repository cannot be pulled', async () => {
    const before = await lab().output('node1', 'pidof kube-apiserver');
    const settings = { kube_image_repo: '127.0.0.1:1', pod_infra_image_repo: 'registry.k8s.io/pause' };
    const { ok, findings } = await tsprovJson(['apply', '-i', lab().inventory, '-e', JSON.stringify(settings)]);
    assert.equal(ok, false);
    assert.match(JSON.stringify(findings), /failed to pull image 127\.0\.0\.1:1\/kube-apiserver/);
    assert.equal(await lab().output('node1', 'pidof kube-apiserver'), before);
  });

  it('keep serving the worker without the first of them', async () => {
    await lab().stop('node1', { force: true });
    await eventually(async () => assert.equal(await lab().output('node3', throughProxy), 'ok'));
  });
});
