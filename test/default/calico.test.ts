import assert from 'node:assert/strict';
import { join } from 'node:path';
import { defaultVersion } from '../../src/cluster/spec/versions/lookup.js';
import { assertHealthyEtcd, eventually } from '../support/cluster.js';
import { defaultVersions, useDefaultCluster } from './cluster.js';

describe('the cluster that init describes', function () {
  this.timeout(1_200_000);
  this.bail(true);
  const cluster = useDefaultCluster({ nodes: 4 });

  it('comes up on three hosts with the default versions', async () => {
    await cluster().init(3);
    await cluster().run('apply');
    await assertHealthyEtcd(cluster().lab, 3);
    await cluster().assertRuns(defaultVersions());
    const runtimes = await cluster().field('nodes', '.items[*].status.nodeInfo.containerRuntimeVersion');
    assert.deepEqual(runtimes.split(' '), Array(3).fill(`containerd://${defaultVersion('containerd_version')}`));
    const ready = await cluster().field('deployment/calico-kube-controllers', '.status.readyReplicas', 'kube-system');
    assert.equal(ready, '1');
  });

  it('lets pods reach each other across nodes, a Service and DNS', async () => {
    await cluster().startWeb();
    await cluster().assertPodsConnect(3);
  });

  it('blocks what a NetworkPolicy forbids, and only that', async () => {
    const [server, client, friend] = await cluster().webPods();
    await cluster().kubectl('label', 'pod', friend!.name, 'friend=yes');
    const spec = { podSelector: {}, ingress: [{ from: [{ podSelector: { matchLabels: { friend: 'yes' } } }] }] };
    await cluster().create({
      apiVersion: 'networking.k8s.io/v1',
      kind: 'NetworkPolicy',
      metadata: { name: 'friends' },
      spec,
    });
    await eventually(() =>
      assert.rejects(cluster().fetchFrom(client!.name, server!.addresses[0]!), /exit code (124|143)/),
    );
    assert.equal(await cluster().fetchFrom(friend!.name, server!.addresses[0]!), server!.node);
    await cluster().kubectl('delete', 'networkpolicy', 'friends');
  });

  it('changes nothing the second time, and has no error', () => cluster().assertSettled());

  it('takes a worker, and lets it go', async () => {
    await cluster().init(4);
    await cluster().run('apply');
    await cluster().assertPodsConnect(4);
    await cluster().run('remove-node', 'node4', '--yes');
    await cluster().init(3);
    await cluster().assertPodsConnect(3);
    await cluster().assertSettled();
  });

  it('comes back by itself after every host is restarted', async () => {
    const { lab } = cluster();
    await Promise.all(lab.hosts.slice(0, 3).map(({ name }) => lab.restart(name)));
    await cluster().assertPodsConnect(3);
    await cluster().assertSettled();
  });

  it('rotates its CAs', async () => {
    await cluster().run('certs', 'rotate-ca', '--yes');
    await cluster().assertNewPodsConnect(3);
    await cluster().assertSettled();
  });

  it('goes back to a snapshot', async () => {
    const file = join(cluster().lab.dir, 'etcd.db');
    await cluster().kubectl('create', 'configmap', 'before');
    await cluster().run('etcd', 'snapshot', file);
    await cluster().kubectl('create', 'configmap', 'after');
    await cluster().run('etcd', 'restore', file, '--yes');
    assert.equal(await cluster().field('configmaps', '.items[*].metadata.name'), 'before kube-root-ca.crt');
    await cluster().assertNewPodsConnect(3);
    await cluster().assertSettled();
  });

  it('leaves nothing of Calico after a reset', async () => {
    await cluster().run('reset', '--yes');
    assert.deepEqual(await cluster().networkTraces(), ['', '', '', '']);
  });

  it('is built again', async () => {
    await cluster().run('apply');
    await cluster().startWeb();
    await cluster().assertPodsConnect(3);
  });
});
