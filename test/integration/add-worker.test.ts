import assert from 'node:assert/strict';
import { kubectl } from '../support/cluster.js';
import { useOperator } from '../support/day-two.js';
import { useLab } from '../support/lab.js';
import { routePodsByHand } from '../support/pod-routes.js';
import { mustSucceed } from '../support/tsprov.js';

// The `bridge` network would give every node a route to the new one.
describe('a cluster with a pod network of its own', function () {
  this.timeout(900_000);
  const lab = useLab({ kind: 'node', nodes: 3 });
  const operator = useOperator(lab);

  it('gains a worker while the other is only read, without --limit', async () => {
    operator().set('network', { kube_network_plugin: 'cni' });
    operator().list({ etcd: [1], workers: [2] });
    await mustSucceed(operator().apply());
    await lab().output('node2', 'touch /run/before');

    operator().list({ etcd: [1], workers: [2, 3] });
    const { progress } = await mustSucceed(operator().apply());
    assert.match(progress, / changed .*node3/);
    assert.doesNotMatch(progress, / changed .*node2/);
    assert.equal(await lab().output('node2', 'find /etc /usr /opt -cnewer /run/before'), '');

    await routePodsByHand(lab());
    await kubectl(lab(), 'wait', 'node/node3', '--for', 'condition=Ready', '--timeout', '60s');
  });
});
