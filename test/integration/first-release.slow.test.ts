import assert from 'node:assert/strict';
import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { $ } from 'zx/core';
import { packageFile } from '../../src/core/package-files.js';
import { eventually, kubectl, onEveryHost } from '../support/cluster.js';
import { useOperator } from '../support/day-two.js';
import { useLab } from '../support/lab.js';
import { planOf, plannedRestarts, restartsDuring } from '../support/plan.js';
import { mustSucceed, startTsprov, tsprovJson } from '../support/tsprov.js';

const RELEASE = '566dfab';
const MARKS = 'find /var/lib/tsprov -name "unproven-*"';

describe('a cluster that the first release has built', function () {
  this.timeout(600_000);
  this.bail(true);
  const lab = useLab({ kind: 'node', nodes: 3, groups: { controlPlane: ['node1', 'node2'] } });
  const operator = useOperator(lab);
  let program: string;
  // The lab's inventory has a value that the release refuses, and that its Kubernetes does not need.
  const oldApply = () => operator().apply('-e', 'kubelet_fail_cgroup_v1=true');

  before(async () => {
    const [root, folder] = [packageFile('.'), join(lab().dir, 'release')];
    mkdirSync(folder);
    await $({ quiet: true })`git -C ${root} archive ${RELEASE} | tar -x -C ${folder}`;
    symlinkSync(join(root, 'node_modules'), join(folder, 'node_modules'));
    await $({ quiet: true, cwd: folder })`node scripts/build.js`;
    program = join(folder, 'dist/cli.js');
    operator().list({ etcd: [1, 2, 3], controlPlane: [1, 2], workers: [3] });
    await mustSucceed(oldApply(), { program });
  });

  it('and has left halfway through a restart of the kubelets, is carried on as planned', async () => {
    operator().set('changed', { kubelet_max_pods: 99 });
    const killed = startTsprov(oldApply(), { program });
    await killed.printed(/waiting for (kubelet.service on )?node\d to be (Ready again|ready)/);
    killed.child.kill('SIGKILL');
    await killed.finished;
    assert.match((await onEveryHost(lab(), MARKS)).join(''), /^\/var\/lib\/tsprov\/unproven-kubelet.service$/);

    const proxy = () => lab().output('node3', 'cat /etc/nginx/nginx.conf /etc/kubernetes/manifests/*; pgrep -o nginx');
    const [plan, before] = [await planOf(operator().command()), await proxy()];
    const restarts = await restartsDuring(lab(), () => operator().withoutLoss(() => mustSucceed(operator().apply())));
    assert.deepEqual(restarts, plannedRestarts(plan));
    assert.equal(await proxy(), before);
    assert.equal(await kubectl(lab(), 'get', 'nodes', '-o', 'jsonpath={..capacity.pods}'), '99 99 99');
    assert.deepEqual(await onEveryHost(lab(), MARKS), ['', '', '']);
  });

  it('registers a node again that was deleted', async () => {
    await kubectl(lab(), 'delete', 'node', 'node3');
    await mustSucceed(['apply', '-i', lab().inventory]);
    assert.match(await kubectl(lab(), 'get', 'node', 'node3', '--no-headers'), /^node3 +Ready /);
  });

  it('keeps running when the images of a new repository cannot be pulled', async () => {
    const before = await lab().output('node1', 'pidof kube-apiserver');
    const settings = { kube_image_repo: '127.0.0.1:1', pod_infra_image_repo: 'registry.k8s.io/pause' };
    const { ok, findings } = await tsprovJson(['apply', '-i', lab().inventory, '-e', JSON.stringify(settings)]);
    assert.equal(ok, false);
    assert.match(JSON.stringify(findings), /failed to pull image 127\.0\.0\.1:1\/kube-apiserver/);
    assert.equal(await lab().output('node1', 'pidof kube-apiserver'), before);
  });

  it('keeps serving the worker without the first control-plane host', async () => {
    assert.match(await lab().output('node3', 'cat /etc/kubernetes/kubelet.conf'), /server: https:..127.0.0.1:6443/);
    await lab().stop('node1', { force: true });
    await eventually(async () =>
      assert.equal(await lab().output('node3', 'curl -sSk --max-time 5 https://127.0.0.1:6443/readyz'), 'ok'),
    );
  });
});
