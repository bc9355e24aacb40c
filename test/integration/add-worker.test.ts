import assert from 'node:assert/strict';
import { testImage } from '../../src/lab/index.js';
import { kubectl } from '../support/cluster.js';
import { useOperator } from '../support/day-two.js';
import { chartFiles, deploymentText, realHelm } from '../support/helm.js';
import { useLab } from '../support/lab.js';
import { routePodsByHand } from '../support/pod-routes.js';
import { scratchFiles } from '../support/scratch-files.js';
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

  it("runs a hook once the cluster is healthy, with the admin's kubeconfig", async () => {
    const argv = [lab().kubectl, '--kubeconfig={{ tsprov.kubeconfig }}', 'create', 'namespace', 'hooked'];
    const folder = scratchFiles({
      'after.yml': JSON.stringify([{ hosts: 'localhost', gather_facts: false, tasks: [{ command: { argv } }] }]),
    });
    await mustSucceed(operator().apply('-e', JSON.stringify({ tsprov_hooks: { after: [`${folder}/after.yml`] } })));
    await kubectl(lab(), 'get', 'namespace', 'hooked');
  });

  it("runs the user's manifests and charts, and removes them with --yes", async () => {
    // The hosts' network, so that nothing depends on the routes above.
    const workload = (name: string, image: string) => `${deploymentText(name, image)}      hostNetwork: true\n`;
    const folder = scratchFiles({
      'manifests/plain.yaml': workload('plain', testImage),
      ...chartFiles('chart', { 'charted.yaml': workload('charted', '{{ .Values.image }}') }),
    });
    const chart = { name: 'own', namespace: 'own', chart: `${folder}/chart`, values: { image: testImage } };
    const manifest = { path: `${folder}/manifests`, namespace: 'own' };
    operator().set('own', { ...(await realHelm()).variables, tsprov_manifests: [manifest], tsprov_charts: [chart] });
    const available = () =>
      kubectl(lab(), 'get', 'deployments', '-n', 'own', '-o', 'jsonpath={.items[*].status.availableReplicas}');
    await mustSucceed(operator().apply());
    assert.equal(await available(), '1 1');

    operator().set('own');
    const { progress } = await mustSucceed(operator().apply('--yes'));
    assert.equal(await available(), '', progress);
  });
});
