import assert from 'node:assert/strict';
import { once } from 'node:events';
import { copyFile } from 'node:fs/promises';
import { connect, createServer, type AddressInfo } from 'node:net';
import { outagesDuring } from '../support/api-watch.js';
import { eventually, kubectl } from '../support/cluster.js';
import { useOperator } from '../support/day-two.js';
import { useLab } from '../support/lab.js';
import { blamed, mustSucceed, tsprovJson } from '../support/tsprov.js';

const SERVERS = ['node1', 'node2', 'node3'];

describe('three control-plane hosts', function () {
  this.timeout(900_000);
  this.bail(true);
  const lab = useLab({ kind: 'node', nodes: 4, groups: { controlPlane: SERVERS } });
  const operator = useOperator(lab);
  const readyNodes = async () => (await kubectl(lab(), 'get', 'nodes', '--no-headers')).match(/^\w+(?= +Ready )/gm);
  const etcdServers = (host: string) =>
    lab().output(host, "grep -o 'https://[0-9.]*:2379' /etc/kubernetes/manifests/kube-apiserver.yaml | wc -l");
  const whileServing = async (work: () => Promise<unknown>) =>
    assert.deepEqual(await operator().withoutLoss(() => outagesDuring(lab(), SERVERS, work)), []);

  it('grow out of two, of which one was a worker, and etcd with them', async () => {
    operator().list({ etcd: [1], controlPlane: [1, 2], workers: [3, 4] });
    await mustSucceed(operator().apply());
    operator().list({ etcd: [1, 2, 3], controlPlane: [1, 2, 3], workers: [4] });
    await operator().withoutLoss(() => mustSucceed(operator().apply()));
    assert.deepEqual(await readyNodes(), [...SERVERS, 'node4']);
    assert.deepEqual(await Promise.all(SERVERS.map(etcdServers)), ['3', '3', '3']);
  });

  it("serve throughout a change that the API servers' arguments do not show", async () => {
    operator().set('volumes', { apiserver_extra_volumes: [{ name: 'more', hostPath: '/srv', mountPath: '/more' }] });
    await whileServing(() => mustSucceed(operator().apply()));
    for (const name of SERVERS)
      assert.match(await lab().output(name, 'cat /proc/$(pidof kube-apiserver)/mounts'), / \/more /);
  });

  it('risk one kubelet on a wrong flag that comes with a change of the control plane', async () => {
    const variables = { kubelet_custom_flags: ['--no-such-flag'], kube_kubeadm_scheduler_extra_args: { v: '3' } };
    const dead = async () =>
      blamed(await tsprovJson(operator().apply('-e', JSON.stringify(variables))))
        .filter((line) => line.startsWith('unit-failed'))
        .join();
    const first = await dead();
    assert.match(first, /^unit-failed node\d$/);
    assert.equal(await dead(), first);
    for (const { name } of lab().hosts.filter(({ name }) => !first.endsWith(name)))
      assert.equal(await lab().output(name, 'curl -sS -m 5 http://127.0.0.1:10248/healthz'), 'ok');
    await mustSucceed(operator().apply());
  });

  it('are not left to run on a host that has become a worker', async () => {
    operator().list({ etcd: [1, 2, 3], controlPlane: [1, 2], workers: [3, 4] });
    assert.deepEqual(blamed(await tsprovJson(operator().apply())), ['role-dropped node3']);
    operator().list({ etcd: [1, 2, 3], controlPlane: [1, 2, 3], workers: [4] });
  });

  it('serve throughout a rotation of every CA, after which the old credentials are worthless', async () => {
    const old = `${lab().dir}/old.conf`;
    await copyFile(lab().kubeconfig, old);
    await mustSucceed(operator().command('etcd', 'snapshot', `${lab().dir}/old.db`));
    assert.deepEqual(blamed(await tsprovJson(operator().command('certs', 'rotate-ca'))), ['confirmation-required']);
    await whileServing(() => mustSucceed(operator().command('certs', 'rotate-ca', '--yes')));
    await assert.rejects(
      kubectl(lab(), '--kubeconfig', old, '--insecure-skip-tls-verify', 'get', 'nodes'),
      /logged in|Unauthorized/,
    );
    assert.equal((await readyNodes())?.length, 4);
    assert.deepEqual(blamed(await tsprovJson(operator().command('doctor'))), []);
  });

  it('serve throughout a renewal of every certificate', async () => {
    const leaves = async () => {
      const { certificates } = await mustSucceed(operator().command('certs', 'list'));
      return (certificates as { isAuthority: boolean; fingerprint: string }[]).filter(
        ({ isAuthority }) => !isAuthority,
      );
    };
    const before = new Set((await leaves()).map(({ fingerprint }) => fingerprint));
    await whileServing(() => mustSucceed(operator().command('certs', 'renew')));
    assert.deepEqual(
      (await leaves()).filter(({ fingerprint }) => before.has(fingerprint)),
      [],
    );
  });

  it('serve without the first, which is then removed', async () => {
    await operator().withoutLoss(async () => {
      await lab().stop('node1', { force: true });
      await eventually(async () =>
        assert.equal(await lab().output('node4', 'curl -sSk -m 5 https://127.0.0.1:6443/readyz'), 'ok'),
      );
      await mustSucceed(operator().command('remove-node', 'node1', '--yes'));
      operator().list({ etcd: [2, 3], controlPlane: [2, 3], workers: [4] });
    });
    assert.deepEqual(await readyNodes(), ['node2', 'node3', 'node4']);
    assert.equal(await etcdServers('node2'), '2');
  });

  it('go back to a snapshot from before the rotation, which still knows the first', async () => {
    const restored = await mustSucceed(operator().command('etcd', 'restore', `${lab().dir}/old.db`, '--yes'));
    assert.match(restored.progress, /restart the system pods/);
    await mustSucceed(operator().command('remove-node', 'node1', '--yes'));
    assert.deepEqual(await readyNodes(), ['node2', 'node3', 'node4']);
  });

  it("move behind the user's balancer", async () => {
    let turn = 0;
    const balancer = createServer((client) => {
      const server = connect(6443, lab().host(SERVERS[1 + (turn++ % 2)]!).address);
      client.on('error', () => server.destroy()).pipe(server);
      server.on('error', () => client.destroy()).pipe(client);
    });
    await once(balancer.listen(0, lab().gateway).unref(), 'listening');
    const { address, port } = balancer.address() as AddressInfo;
    operator().set('balancer', { loadbalancer_apiserver: { address, port } });
    await operator().withoutLoss(() => mustSucceed(operator().apply()));
    assert.match(
      await lab().output('node4', 'grep server: /etc/kubernetes/kubelet.conf; ls /etc/kubernetes/manifests'),
      new RegExp(`:${port}$`),
    );
    assert.equal((await readyNodes())?.length, 3);
  });
});
