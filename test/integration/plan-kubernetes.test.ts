import assert from 'node:assert/strict';
import { kubectl } from '../support/cluster.js';
import { useLab } from '../support/lab.js';
import { planOf, plannedRestarts, restartsDuring, stepsOf } from '../support/plan.js';
import { blamed, mustSucceed, tsprovJson } from '../support/tsprov.js';

describe('plan and the checks of a node', function () {
  this.timeout(300_000);
  const lab = useLab({ kind: 'node', nodes: 2 });
  const args = (...more: string[]) => ['-i', lab().inventory, ...more];
  const proxy = { https_proxy: 'http://me:hunter2@127.0.0.1:1' };

  it('plans Kubernetes on bare hosts, with no restart', async () => {
    const plan = await planOf(args());
    const steps = stepsOf(plan);
    for (const step of ['start the control plane on node1', 'start kubelet.service on node2', 'install CoreDNS'])
      assert.ok(steps.includes(step), steps.join('\n'));
    assert.match(JSON.stringify(plan), /\+route '<range of node2>'/);
    assert.deepEqual(plannedRestarts(plan), []);
    assert.equal(
      await lab().output('node1', 'ls -d /var/lib/tsprov /run/tsprov.lock /etc/kubernetes 2>/dev/null; true'),
      '',
    );
  });

  it('finds no drift in a cluster that apply has just made', async () => {
    await mustSucceed(['apply', ...args()]);
    assert.deepEqual(stepsOf(await planOf(args())), []);
  });

  it('has doctor name swap and a wrong cgroup driver, which apply would mend', async () => {
    await lab().output('node1', 'echo "/swapfile none swap sw 0 0" >> /etc/fstab');
    await lab().output('node2', "sed -i 's/SystemdCgroup = true/SystemdCgroup = false/' /etc/containerd/config.toml");
    const diagnosis = await tsprovJson(['doctor', ...args()]);
    assert.deepEqual(blamed(diagnosis), ['cgroup-driver-mismatch node2', 'swap-enabled node1']);
    const plan = await planOf(args());
    assert.match(JSON.stringify(plan), /\+# \/swapfile.*\+SystemdCgroup = true/);
    // containerd has not read the edit.
    assert.deepEqual(plannedRestarts(plan), []);
  });

  it('lists exactly the restarts that apply then does, and no secret', async () => {
    await lab().output('node1', 'rm /etc/kubernetes/scheduler.conf');
    await lab().output('node2', 'rm /var/lib/kubelet/pki/kubelet-client-current.pem');
    const changes = args('-e', JSON.stringify({ ...proxy, supplementary_addresses_in_ssl_keys: ['api.test'] }));
    const plan = await planOf(changes);
    const restarts = ['containerd node1', 'containerd node2', 'kube-scheduler node1', 'kubelet node2'];
    assert.deepEqual(plannedRestarts(plan), restarts, stepsOf(plan).join('\n'));
    assert.match(stepsOf(plan).join('\n'), /apiserver\.crt on node1: it lacks api\.test/);
    assert.doesNotMatch(JSON.stringify(plan), /hunter2|PRIVATE KEY|key-data/);
    assert.deepEqual(await restartsDuring(lab(), () => mustSucceed(['apply', ...changes])), restarts);
    assert.deepEqual(stepsOf(await planOf(changes)), []);
    assert.match(await kubectl(lab(), 'get', 'pods', '-A', '-o', 'jsonpath={..restartCount}'), /^[0 ]+$/);
  });

  it('does not guess at the contents of a cluster whose API server is down', async () => {
    await lab().output('node1', 'systemctl stop kubelet; kill -KILL $(pidof kube-apiserver)');
    const steps = stepsOf(await planOf(args())).join('\n');
    assert.match(steps, /compare CoreDNS once an API server answers/);
    assert.doesNotMatch(steps, /install CoreDNS|register|pod-bridge/);
  });
});
