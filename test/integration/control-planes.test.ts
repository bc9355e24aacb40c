import assert from 'node:assert/strict';
import { eventually, kubectl } from '../support/cluster.js';
import { useLab } from '../support/lab.js';
import { mustSucceed } from '../support/tsprov.js';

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

  it('keep serving the worker without the first of them', async () => {
    await lab().stop('node1', { force: true });
    await eventually(async () => assert.equal(await lab().output('node3', throughProxy), 'ok'));
  });
});
