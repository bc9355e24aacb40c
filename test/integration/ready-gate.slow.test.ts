import assert from 'node:assert/strict';
import { eventually, kubectl, onEveryHost } from '../support/cluster.js';
import { useOperator } from '../support/day-two.js';
import { useLab } from '../support/lab.js';
import { blamed, mustSucceed, tsprovJson } from '../support/tsprov.js';

describe('a flag with which a kubelet runs but cannot report', function () {
  this.timeout(900_000);
  this.bail(true);
  const lab = useLab({ kind: 'node', nodes: 3, groups: { controlPlane: ['node1', 'node2'] } });
  const operator = useOperator(lab);

  before(async () => {
    operator().list({ etcd: [1], controlPlane: [1, 2], workers: [3] });
    await mustSucceed(operator().apply());
    // The old kubelet then renews its lease once more, which says nothing of the new one.
    const folder = '/etc/systemd/system/kubelet.service.d';
    await lab().output(
      'node3',
      `mkdir -p ${folder}; printf '[Service]\\nExecStop=/bin/sleep 12\\n' > ${folder}/linger.conf; systemctl daemon-reload`,
    );
  });

  const flagOf = (type: string) => ({ kubelet_custom_flags: [`--kube-api-content-type=application/${type}`] });
  const controlPlaneChange = { kube_kubeadm_scheduler_extra_args: { v: '3' } };

  async function assertOnlyWorkerHas(variables: { kubelet_custom_flags: string[] }, ...args: string[]) {
    const outcome = await tsprovJson(operator().apply('-e', JSON.stringify(variables), ...args));
    const commandLines = await onEveryHost(lab(), 'cat /proc/$(systemctl show -P MainPID kubelet)/cmdline');
    assert.deepEqual(
      commandLines.map((line) => line.includes(variables.kubelet_custom_flags[0]!)),
      [false, false, true],
    );
    assert.deepEqual(blamed(outcome), ['node-not-ready node3', 'wait-timed-out node3']);
  }

  it('stops the run at the node that tries it, although that has no lease yet', async () => {
    const lease = ['lease', 'node3', '--namespace', 'kube-node-lease'];
    const renewed = () => kubectl(lab(), 'get', ...lease, '--output', 'jsonpath={.spec.renewTime}');
    const earlier = await eventually(renewed);
    // Just after a renewal, so that it stays away for ten seconds, as on a node that has just registered.
    await eventually(async () => assert.notEqual(await renewed(), earlier));
    await kubectl(lab(), 'delete', ...lease);
    await assertOnlyWorkerHas(flagOf('unknown'), '--limit', 'node3');
  });

  it('is tried there again when it is wrongly corrected, beside a change of the control plane', () =>
    assertOnlyWorkerHas({ ...flagOf('mistyped'), ...controlPlaneChange }));

  it('is kept from a host whose control plane needs its kubelet restarted', async () => {
    await lab().output('node1', 'rm /etc/kubernetes/manifests/kube-scheduler.yaml');
    await assertOnlyWorkerHas({ ...flagOf('mistyped'), ...controlPlaneChange });
  });

  it('reaches no other node when it is applied once more', () =>
    assertOnlyWorkerHas({ ...flagOf('mistyped'), ...controlPlaneChange }));

  it('leaves no mark once it is taken back', async () => {
    await mustSucceed(operator().apply());
    assert.deepEqual(await onEveryHost(lab(), 'find /var/lib/tsprov -name "unproven-*"'), ['', '', '']);
  });
});
