import assert from 'node:assert/strict';
import { join } from 'node:path';
import { assertHealthyEtcd, eventually } from '../support/cluster.js';
import { blamed, tsprov, tsprovJson } from '../support/tsprov.js';
import { defaultVersions, useDefaultCluster } from './cluster.js';
import { kubernetesReleases } from './mirror.js';

const OLDER = { etcd_version: '3.5.33', calico_version: '3.30.6' };

describe('a cluster of older versions', function () {
  this.timeout(1_200_000);
  this.bail(true);
  const cluster = useDefaultCluster({ nodes: 4 });

  it('is built', async () => {
    await cluster().init(3);
    cluster().set('kubernetes', { ...OLDER, kube_version: kubernetesReleases().previous });
    await cluster().run('apply');
    await cluster().startWeb();
    await cluster().assertPodsConnect(3);
  });

  it('keeps its versions once the inventory no longer states them, also on a new worker', async () => {
    cluster().set('kubernetes');
    await cluster().assertSettled();
    await cluster().init(4);
    await cluster().run('apply', '--limit', 'node4');
    await cluster().assertRuns({ ...OLDER, kube_version: kubernetesReleases().previous });
    await cluster().run('remove-node', 'node4', '--yes');
    await cluster().init(3);
    const { stdout } = await tsprov(cluster().command('status'));
    assert.match(stdout, /Calico 3\.30\.6 reached its end of life[^]*Set calico_version: 3\./);
  });

  it('keeps them through a run that finds no API server', async () => {
    await cluster().lab.output('node1', 'rm /etc/kubernetes/manifests/kube-apiserver.yaml');
    await eventually(() => assert.rejects(cluster().kubectl('get', 'nodes', '--request-timeout=2s')));
    await cluster().run('apply');
    await cluster().assertRuns({ ...OLDER, kube_version: kubernetesReleases().previous });
  });

  it('keeps them when its snapshot is restored on bare hosts', async () => {
    const [file, pki] = [join(cluster().lab.dir, 'older.db'), join(cluster().lab.dir, 'pki')];
    await cluster().run('etcd', 'snapshot', file);
    await cluster().run('certs', 'export', pki);
    await cluster().run('reset', '--yes');
    await cluster().run('etcd', 'restore', file, '--yes', '-e', `tsprov_pki_dir=${pki}`);
    await cluster().assertRuns({ ...OLDER, kube_version: kubernetesReleases().previous });
    await cluster().assertPodsConnect(3);
  });

  it('refuses a Calico that would ignore a policy of the cluster', async () => {
    cluster().set('kubernetes', defaultVersions());
    const spec = { priority: 1, subject: { namespaces: { matchLabels: { no: 'such' } } } };
    await cluster().create({
      apiVersion: 'policy.networking.k8s.io/v1alpha1',
      kind: 'AdminNetworkPolicy',
      metadata: { name: 'old' },
      spec,
    });
    const outcome = await tsprovJson(cluster().command('apply'));
    assert.deepEqual([blamed(outcome), outcome.changed], [['version-change-unsafe'], 0]);
    await cluster().kubectl('delete', 'adminnetworkpolicy', 'old');
  });

  it('upgrades Kubernetes, etcd and Calico', async () => {
    await cluster().run('apply');
    await cluster().assertRuns(defaultVersions());
    await assertHealthyEtcd(cluster().lab, 3);
    await cluster().assertNewPodsConnect(3);
    await cluster().assertSettled();
  });
});
