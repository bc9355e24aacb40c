import assert from 'node:assert/strict';
import { kubectl } from '../support/cluster.js';
import { useOperator } from '../support/day-two.js';
import { useLab } from '../support/lab.js';
import { mustSucceed } from '../support/tsprov.js';

describe('an upgrade of a cluster of one node', function () {
  this.timeout(600_000);
  const lab = useLab({ kind: 'node', preloaded: true, nodes: 1, kubeVersion: '1.33.4' });
  const operator = useOperator(lab);
  const version = () => kubectl(lab(), 'get', 'nodes', '-o', 'jsonpath={..kubeletVersion}{..unschedulable}');

  it('finishes, although no other node can take its pods, and is undone', async () => {
    await mustSucceed(operator().apply());
    operator().wantNewestVersions();
    const { summary } = await mustSucceed(operator().command('plan'));
    assert.deepEqual(
      summary.map(({ kind, what }) => `${kind} ${what.split(' ')[0]}`),
      [
        'version kube_version',
        'drain the',
        ...['kube-apiserver', 'kube-controller-manager', 'kube-scheduler', 'kubelet.service', "kube-proxy's"].map(
          (what) => `restart ${what}`,
        ),
      ],
    );
    await mustSucceed(operator().apply());
    assert.match(await version(), /^v1\.34\.\d+$/);
    operator().set('versions');
    await operator().undoUpgrade();
    assert.equal(await version(), 'v1.33.4');
  });
});
