import assert from 'node:assert/strict';
import { once } from 'node:events';
import { copyFile } from 'node:fs/promises';
import { connect, createServer, type AddressInfo } from 'node:net';
import { outagesDuring } from '../support/api-watch.js';
import { eventually, kubectl, onEveryHost } from '../support/cluster.js';
import { useOperator } from '../support/day-two.js';
import { useLab } from '../support/lab.js';
import { blamed, mustSucceed, tsprovJson, startTsprov } from '../support/tsprov.js';
import { longestGaps, deployApp } from '../support/service-watch.js';
import { stepsOf, planOf, restartsDuring } from '../support/plan.js';

const SERVERS = ['node1', 'node2', 'node3'];

describe('three control-plane hosts', function () {
  this.timeout(900_000);
  this.bail(true);
  const lab = useLab({
    kind: 'node',
    preloaded: true,
    nodes: 4,
    kubeVersion: '1.33.4',
    groups: { controlPlane: SERVERS },
  });
  const operator = useOperator(lab);
  const readyNodes = async () => (await kubectl(lab(), 'get', 'nodes', '--no-headers')).match(/^\w+(?= +Ready )/gm);
  const etcdServers = (host: string) =>
    lab().output(host, "grep -o 'https://[0-9.]*:2379' /etc/kubernetes/manifests/kube-apiserver.yaml | wc -l");
  const run = (...args: string[]) => kubectl(lab(), ...args);
  const versions = () => run('get', 'nodes', '-o', 'jsonpath={..kubeletVersion}{..unschedulable}');

  /** An API server is ready throughout, and every node gets the app's answers. */
  async function whileServing(work: () => Promise<unknown>) {
    const gaps = await longestGaps(lab(), async () => assert.deepEqual(await outagesDuring(lab(), SERVERS, work), []));
    console.log(`      The longest gaps, in seconds: ${JSON.stringify(gaps)}`);
    assert.ok(Math.max(...Object.values(gaps)) <= 2);
  }

  /** Gives the steps that stop something, once they are seen to be those of the plan. */
  async function applyAsPlanned(...args: string[]) {
    const isRolled = (step: string) => /^(restart|drain|uncordon) /.test(step);
    const planned = stepsOf(await planOf(operator().command(...args.filter((word) => word !== '--yes')))).filter(
      isRolled,
    );
    const { progress } = await mustSucceed(operator().apply(...args));
    assert.deepEqual(Array.from(progress.matchAll(/changed (.*)/g), ([, step]) => step!).filter(isRolled), planned);
    return { planned, progress };
  }

  async function failure(variables: object) {
    const outcome = await tsprovJson(operator().apply('-e', JSON.stringify(variables)));
    assert.match(JSON.stringify(outcome.findings), /has its earlier settings back, and serves/);
    assert.deepEqual(stepsOf(await planOf(operator().command())), []);
    return outcome;
  }

  it('grow out of two, of which one was a worker, and etcd with them', async () => {
    operator().list({ etcd: [1], controlPlane: [1, 2], workers: [3, 4] });
    await mustSucceed(operator().apply());
    operator().list({ etcd: [1, 2, 3], controlPlane: [1, 2, 3], workers: [4] });
    await operator().withoutLoss(() => mustSucceed(operator().apply()));
    assert.deepEqual(await readyNodes(), [...SERVERS, 'node4']);
    assert.deepEqual(await Promise.all(SERVERS.map(etcdServers)), ['3', '3', '3']);
    await deployApp(lab());
  });

  it("serve throughout a change of the kubelets, and one that the API servers' arguments do not show", async () => {
    operator().set('changed', {
      apiserver_extra_volumes: [{ name: 'more', hostPath: '/srv', mountPath: '/more' }],
      kubelet_max_pods: 99,
    });
    await whileServing(async () => {
      const { planned } = await applyAsPlanned();
      assert.equal(
        planned[3],
        'restart kubelet.service on node4: /etc/kubernetes/kubelet-config.yaml changed; pods keep running',
      );
    });
    for (const name of SERVERS)
      assert.match(await lab().output(name, 'cat /proc/$(pidof kube-apiserver)/mounts'), / \/more /);
  });

  it('serve throughout a mistyped flag, which the first API server tries alone, and loses again', async () => {
    const others = () => Promise.all(SERVERS.slice(1).map((name) => lab().output(name, 'pidof kube-apiserver')));
    const before = await others();
    await whileServing(async () => {
      const { findings } = await failure({ kube_kubeadm_apiserver_extra_args: { 'no-such-flag': 1 } });
      assert.match(findings[0]!.message, /kube-apiserver on node1 died: .*unknown flag: --no-such-flag/);
    });
    assert.deepEqual(await others(), before);
    assert.equal((await readyNodes())?.length, 4);
  });

  it("put back a worker's proxy that cannot start", async () => {
    const { findings } = await failure({ nginx_image_repo: '127.0.0.1:1/nginx' });
    assert.match(findings[0]!.message, /nginx-proxy on node4 cannot be started/);
  });

  it('keep a flag with which a kubelet cannot report to the one node that a killed run gave it', async () => {
    const flag = '--kube-api-content-type=application/mistyped';
    const variables = { kubelet_custom_flags: [flag] };
    const killed = startTsprov(operator().apply('-e', JSON.stringify(variables)));
    await killed.printed(/waiting for node4 to serve/);
    killed.child.kill('SIGKILL');
    await killed.finished;
    const restarts = await restartsDuring(lab(), () =>
      failure({ ...variables, kube_kubeadm_scheduler_extra_args: { v: '3' } }),
    );
    assert.deepEqual(restarts, ['kubelet node4']);
    assert.deepEqual(await onEveryHost(lab(), 'find /var/lib/tsprov -name "unproven-*"'), ['', '', '', '']);
  });

  it('are not left to run on a host that has become a worker', async () => {
    operator().list({ etcd: [1, 2, 3], controlPlane: [1, 2], workers: [3, 4] });
    assert.deepEqual(blamed(await tsprovJson(operator().apply())), ['role-dropped node3']);
    operator().list({ etcd: [1, 2, 3], controlPlane: [1, 2, 3], workers: [4] });
  });

  it('serve throughout an upgrade, at the pace that the inventory sets', async () => {
    await mustSucceed(operator().command('etcd', 'snapshot', `${lab().dir}/old.db`));
    operator().wantNewestVersions();
    const pace = [
      '-e',
      'upgrade_node_confirm=true',
      '-e',
      'upgrade_node_post_upgrade_pause_seconds=1',
      '-e',
      'serial=2',
    ];
    const unasked = await tsprovJson(operator().apply(...pace));
    assert.deepEqual([blamed(unasked), unasked.changed], [['confirmation-required'], 0]);
    await whileServing(async () => {
      const { planned, progress } = await operator().withoutLoss(() => applyAsPlanned(...pace, '--yes'));
      assert.match(
        planned.join('\n'),
        /drain node1\nrestart kubelet.service on node1: upgrade 1.33.4 to 1.34.\d+;.*\nuncordon node1\ndrain node2/,
      );
      assert.match(progress, /1 s to pass, and then to uncordon node4/);
    });
    assert.match(await versions(), /^(v1\.34\.\d+ ?){4}$/);
  });

  it('serve throughout a rotation of every CA, after which the old credentials are worthless', async () => {
    const old = `${lab().dir}/old.conf`;
    await copyFile(lab().kubeconfig, old);
    assert.deepEqual(blamed(await tsprovJson(operator().command('certs', 'rotate-ca'))), ['confirmation-required']);
    await whileServing(() =>
      operator().withoutLoss(() => mustSucceed(operator().command('certs', 'rotate-ca', '--yes'))),
    );
    await assert.rejects(
      kubectl(lab(), '--kubeconfig', old, '--insecure-skip-tls-verify', 'get', 'nodes'),
      /logged in|Unauthorized/,
    );
    assert.equal((await readyNodes())?.length, 4);
    assert.deepEqual(blamed(await tsprovJson(operator().command('doctor'))), []);
  });

  it('serve throughout a reboot of each, which is killed once, and keeps a cordon that was there', async () => {
    const boots = () => onEveryHost(lab(), 'cut -d " " -f 22 /proc/1/stat');
    const before = await boots();
    await run('cordon', 'node3');
    const command = operator().command('roll', '--reboot');
    await whileServing(() =>
      operator().withoutLoss(async () => {
        const killed = startTsprov(command);
        await killed.printed(/changed reboot node4/);
        killed.child.kill('SIGKILL');
        await killed.finished;
        const { rolled, progress } = await mustSucceed(command);
        assert.deepEqual([rolled[0], ...rolled.slice(1).sort()], ['node4', ...SERVERS]);
        assert.doesNotMatch(progress, /reboot node4/);
        assert.match(progress, /etcd's leader/);
      }),
    );
    assert.deepEqual(
      (await boots()).filter((boot) => before.includes(boot)),
      [],
    );
    assert.equal(await run('get', 'nodes', '-o', 'jsonpath={.items[?(@.spec.unschedulable)].metadata.name}'), 'node3');
    await run('uncordon', 'node3');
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

  it('go back to a snapshot from before the upgrade and the rotation, which still knows the first', async () => {
    operator().set('versions');
    assert.deepEqual(blamed(await tsprovJson(operator().apply())), ['version-change-unsafe node2,node3']);
    const restored = await mustSucceed(operator().command('etcd', 'restore', `${lab().dir}/old.db`, '--yes'));
    assert.match(restored.progress, /restart the system pods/);
    await mustSucceed(operator().command('remove-node', 'node1', '--yes'));
    assert.deepEqual(await readyNodes(), ['node2', 'node3', 'node4']);
    assert.equal(await versions(), 'v1.33.4 v1.33.4 v1.33.4');
  });

  it("move behind the user's balancer while every certificate is renewed, and keep serving", async () => {
    let turn = 0;
    const balancer = createServer((client) => {
      const server = connect(6443, lab().host(SERVERS[1 + (turn++ % 2)]!).address);
      client.on('error', () => server.destroy()).pipe(server);
      server.on('error', () => client.destroy()).pipe(client);
    });
    await once(balancer.listen(0, lab().gateway).unref(), 'listening');
    const { address, port } = balancer.address() as AddressInfo;
    const leaves = async () => {
      const { certificates } = await mustSucceed(operator().command('certs', 'list'));
      const all = certificates as { isAuthority: boolean; fingerprint: string }[];
      return all.filter(({ isAuthority }) => !isAuthority).map(({ fingerprint }) => fingerprint);
    };
    const before = await leaves();
    operator().set('balancer', { loadbalancer_apiserver: { address, port } });
    const renew = () => mustSucceed(operator().command('certs', 'renew'));
    assert.deepEqual(await operator().withoutLoss(() => outagesDuring(lab(), SERVERS.slice(1), renew)), []);
    assert.deepEqual(
      (await leaves()).filter((leaf) => before.includes(leaf)),
      [],
    );
    assert.match(
      await lab().output('node4', 'grep server: /etc/kubernetes/kubelet.conf; ls /etc/kubernetes/manifests'),
      new RegExp(`:${port}$`),
    );
    assert.equal((await readyNodes())?.length, 3);
  });
});
