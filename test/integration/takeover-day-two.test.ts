import assert from 'node:assert/strict';
import { eventually, kubectl } from '../support/cluster.js';
import { Operator, warned } from '../support/day-two.js';
import { useLab } from '../support/lab.js';
import { awaitSystemPods, buildWithAnotherTool, kubectlOn } from '../support/takeover.js';
import { mustSucceed } from '../support/tsprov.js';

const SCHEDULER = '/etc/kubernetes/manifests/kube-scheduler.yaml';

describe('a cluster that has been taken over', function () {
  this.timeout(900_000);
  this.bail(true);
  const lab = useLab({ kind: 'node', nodes: 3, packages: ['openssl'], kubeVersion: '1.33.4' });
  const get = (...words: string[]) => kubectl(lab(), 'get', ...words);
  const dns = () => get('-n', 'kube-system', 'deployments,services', '-o', 'jsonpath={..uid} {..image} {..clusterIP}');
  let operator: Operator, dnsBefore: string;

  it('keeps its version, although tsprov has a newer default', async () => {
    await buildWithAnotherTool((operator = new Operator(lab())));
    await lab().output('node1', `sed -i -e 's/cpu: 100m/cpu: 111m/' ${SCHEDULER}`);
    await eventually(async () => assert.match(await kubectlOn(lab(), 'node1', 'get pods -A -o yaml'), /cpu: 111m/));
    await awaitSystemPods(lab());
    await mustSucceed(operator.apply());
    assert.equal(await get('nodes', '-o', 'jsonpath={..kubeletVersion}'), 'v1.33.4 v1.33.4');
    dnsBefore = await dns();
  });

  it('gains members and a control-plane host, which take the settings of their peers', async () => {
    operator.list({ etcd: [1, 2, 3], controlPlane: [1, 3], workers: [1, 2, 3] });
    await operator.withoutLoss(() => mustSucceed(operator.apply()));
    assert.equal(await get('node', 'node3', '-o', 'jsonpath={..kubeletVersion} {..capacity.pods}'), 'v1.33.4 77');
    assert.equal(await kubectlOn(lab(), 'node3', 'get secret kept -o jsonpath={.data.word}'), btoa('sesame'));
    const files = await lab().output('node3', 'cat /etc/etcd.env /etc/kubernetes/manifests/*; ls /var/lib/kubelet');
    for (const text of ['ETCD_SNAPSHOT_COUNT=12345', '--event-ttl=2h0m0s', 'kubescheduler-config', 'config.yaml'])
      assert.ok(files.includes(text), text);
    assert.match(
      await lab().output('node2', 'cat /etc/nginx/nginx.conf'),
      RegExp(`${lab().host('node3').address}:6443`),
    );
  });

  it('has its certificates renewed with the names that they had', async () => {
    const serving = () =>
      lab().output('node1', 'openssl x509 -noout -serial -ext subjectAltName -in /etc/kubernetes/ssl/apiserver.crt');
    const [before] = (await serving()).split('\n');
    await operator.withoutLoss(() => mustSucceed(operator.command('certs', 'renew')));
    assert.match(await serving(), RegExp(`^(?!${before})[^]*DNS:api.example.test`));
    await lab().output('node1', 'cmp /root/.kube/config /etc/kubernetes/admin.conf');
  });

  it('is upgraded with its own DNS, and a warning about its Calico', async () => {
    operator.wantNewestVersions();
    const outcome = await operator.withoutLoss(() => mustSucceed(operator.apply()));
    assert.ok(outcome.findings.some(({ code }) => code === 'network-plugin-outdated'));
    assert.match(await get('nodes', '-o', 'jsonpath={..kubeletVersion}'), /^(v1\.34\.\d+ ?){3}$/);
    assert.doesNotMatch(await get('pods', '-n', 'kube-system', '-o', 'jsonpath={..image}'), /v1\.33/);
    assert.match(
      await get('-n', 'kube-system', 'configmap', 'kubeadm-config', '-o', 'yaml'),
      /kubernetesVersion: v1\.34/,
    );
    assert.equal(await dns(), dnsBefore);
    assert.match(await lab().output('node1', `cat ${SCHEDULER}`), /image: \S+v1\.34[^]*cpu: 111m/);
  });

  it('loses the host that it was built on, with its keys and programs', async () => {
    const outcome = await mustSucceed(operator.command('remove-node', 'node1', '--yes'));
    assert.deepEqual(warned(outcome, 'removal-incomplete'), []);
    operator.list({ etcd: [2, 3], controlPlane: [3], workers: [2, 3] });
    await operator.assertSettled();
    const left =
      'ls -d /etc/kubernetes /etc/ssl/etcd /usr/local/bin/kube* /usr/local/bin/etcd* /root/.kube/config; pidof etcd kubelet; true';
    assert.equal(await lab().output('node1', left), '');
    const told = await get('configmaps', '-A', '-o', 'yaml');
    assert.doesNotMatch(told, RegExp(`${lab().host('node1').address}:`));
  });
});
