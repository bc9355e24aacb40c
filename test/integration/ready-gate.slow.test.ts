import assert from 'node:assert/strict';
import { useOperator } from '../support/day-two.js';
import { useLab } from '../support/lab.js';
import { blamed, mustSucceed, tsprovJson } from '../support/tsprov.js';

describe('a flag with which a kubelet runs but cannot report', function () {
  this.timeout(900_000);
  const lab = useLab({ kind: 'node', nodes: 3, groups: { controlPlane: ['node1', 'node2'] } });
  const operator = useOperator(lab);

  before(async () => {
    operator().list({ etcd: [1], controlPlane: [1, 2], workers: [3] });
    await mustSucceed(operator().apply());
    // The old kubelet then renews its lease once more, which says nothing of the new one.
    const folder = '/etc/systemd/system/kubelet.service.d';
    await lab().output(
      'node1',
      `mkdir -p ${folder}; printf '[Service]\\nExecStop=/bin/sleep 12\\n' > ${folder}/linger.conf; systemctl daemon-reload`,
    );
  });

  it('is risked on one node, however often it is applied', async () => {
    const flag = '--kube-api-content-type=application/unknown';
    const variables = { kubelet_custom_flags: [flag], kube_kubeadm_scheduler_extra_args: { v: '3' } };
    // The control plane's step comes to the kubelet in the first and third runs, and the nodes' step in the second.
    for (const given of [variables, { kubelet_custom_flags: [flag] }, variables]) {
      const outcome = await tsprovJson(operator().apply('-e', JSON.stringify(given)));
      const flagged = [];
      for (const { name } of lab().hosts)
        if ((await lab().output(name, 'cat /proc/$(systemctl show -P MainPID kubelet)/cmdline')).includes(flag))
          flagged.push(name);
      assert.deepEqual(flagged, ['node1']);
      assert.deepEqual(blamed(outcome), ['node-not-ready node1', 'wait-timed-out node1']);
    }
    await mustSucceed(operator().apply());
    assert.equal(await lab().output('node1', 'find /var/lib/tsprov -name "unproven-*"'), '');
  });
});
