import assert from 'node:assert/strict';
import { join } from 'node:path';
import { defaultVersion } from '../../src/cluster/versions/lookup.js';
import { assertHealthyEtcd, eventually, onEveryHost } from '../support/cluster.js';
import { blamed, tsprov, tsprovJson } from '../support/tsprov.js';
import { useDefaultCluster } from './cluster.js';
import { kubernetesReleases } from './mirror.js';

const DEFAULTS = ['etcd', 'containerd', 'runc', 'cni', 'calico', 'coredns'].map((name) => `${name}_version`);
const OLDER = { etcd_version: '3.5.33', calico_version: '3.30.6' };

describe('the cluster that init describes', function () {
  this.timeout(1_200_000);
  this.bail(true);
  const cluster = useDefaultCluster({ nodes: 4 });
  const current = () => ({
    kube_version: kubernetesReleases().newest,
    ...Object.fromEntries(DEFAULTS.map((variable) => [variable, defaultVersion(variable)])),
  });

  async function assertRuns(wanted: Record<string, string>) {
    const found = await cluster().versions();
    assert.deepEqual(Object.fromEntries(Object.keys(wanted).map((variable) => [variable, found[variable]])), wanted);
  }

  it('comes up on three hosts with the default versions', async () => {
    await cluster().init(3);
    await cluster().run('apply');
    await assertHealthyEtcd(cluster().lab, 3);
    await assertRuns(current());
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
    const traces = `{ ip -o link; ip route; iptables-save; iptables-legacy-save; nft list ruleset; cat /proc/mounts
      ls -d /etc/cni/net.d/* /opt/cni/bin/* /var/lib/calico /run/calico /var/log/calico; } 2>/dev/null | grep -Ei 'cali|blackhole|/opt/cni' || true`;
    assert.deepEqual(await onEveryHost(cluster().lab, traces), ['', '', '', '']);
  });

  it('is built again, with older versions', async () => {
    cluster().set('kubernetes', { ...OLDER, kube_version: kubernetesReleases().previous });
    await cluster().run('apply');
    await cluster().startWeb();
    await cluster().assertPodsConnect(3);
  });

  it('keeps those once the inventory no longer states them, also on a new worker', async () => {
    cluster().set('kubernetes');
    await cluster().assertSettled();
    await cluster().init(4);
    await cluster().run('apply', '--limit', 'node4');
    await assertRuns({ ...OLDER, kube_version: kubernetesReleases().previous });
    await cluster().run('remove-node', 'node4', '--yes');
    await cluster().init(3);
    const { stdout } = await tsprov(cluster().command('status'));
    assert.match(stdout, /Calico 3\.30\.6 reached its end of life[^]*Set calico_version: 3\./);
  });

  it('keeps them through a run that finds no API server', async () => {
    await cluster().lab.output('node1', 'rm /etc/kubernetes/manifests/kube-apiserver.yaml');
    await eventually(() => assert.rejects(cluster().kubectl('get', 'nodes', '--request-timeout=2s')));
    await cluster().run('apply');
    await assertRuns({ ...OLDER, kube_version: kubernetesReleases().previous });
  });

  it('keeps them when its snapshot is restored on bare hosts', async () => {
    const [file, pki] = [join(cluster().lab.dir, 'older.db'), join(cluster().lab.dir, 'pki')];
    await cluster().run('etcd', 'snapshot', file);
    await cluster().run('certs', 'export', pki);
    await cluster().run('reset', '--yes');
    await cluster().run('etcd', 'restore', file, '--yes', '-e', `tsprov_pki_dir=${pki}`);
    await assertRuns({ ...OLDER, kube_version: kubernetesReleases().previous });
    await cluster().assertPodsConnect(3);
  });

  it('refuses a Calico that would ignore a policy of the cluster', async () => {
    cluster().set('kubernetes', current());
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
    await assertRuns(current());
    await assertHealthyEtcd(cluster().lab, 3);
    await cluster().assertNewPodsConnect(3);
    await cluster().assertSettled();
  });
});
