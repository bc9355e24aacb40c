import assert from 'node:assert/strict';
import { X509Certificate } from 'node:crypto';
import { cp, mkdir, readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { testImage } from '../../src/lab/index.js';
import { assertHealthyEtcd, eventually, kubectl, onEveryHost } from '../support/cluster.js';
import { chainOf, withoutControllers } from '../support/faults.js';
import { useLab } from '../support/lab.js';
import { blamed, mustSucceed, tsprov, tsprovJson } from '../support/tsprov.js';
import { restartsDuring } from '../support/plan.js';

/** Changes whenever a certificate is reissued, or a service or a control-plane pod restarts. */
const FINGERPRINT = `
  find /etc/ssl/etcd /etc/kubernetes -type f | sort | xargs sha256sum
  systemctl show -p InvocationID etcd containerd kubelet
  pidof kube-apiserver kube-controller-manager kube-scheduler coredns
  # Its children have its name until they have become iptables.
  pgrep -ox kube-proxy`;

describe('apply on three bare hosts', function () {
  this.timeout(600_000);
  this.bail(true);
  const lab = useLab({ kind: 'node', nodes: 3 });
  const apply = (...args: string[]) => ['apply', '-i', lab().inventory, ...args];
  const run = (...args: string[]) => kubectl(lab(), ...args);
  const field = (object: string, path: string) => run('get', object, '-o', `jsonpath={${path}}`);

  async function assertPodsConnect() {
    const address = await field('pod/server', '.status.podIP');
    for (const target of [address, 'server', 'server.default.svc.cluster.local']) {
      assert.equal(
        await run('exec', 'client', '--', 'timeout', '3', 'wget', '-qO-', `http://${target}:8080/`),
        'hello',
      );
    }
  }

  it('makes a cluster, and tells a pipe of it in plain lines', async () => {
    const { stdout, stderr, exitCode } = await tsprov(apply());
    assert.equal(exitCode, 0, stdout + stderr);
    assert.match(stdout, /waiting for the control plane.* on node1/);
    assert.match(stdout, /changed start a new etcd cluster on node1, node2 and node3/);
    assert.doesNotMatch(stdout + stderr, /\p{Cc}(?<!\n)|PRIVATE KEY/u);
  });

  it('has three healthy etcd members and three Ready nodes', async () => {
    await assertHealthyEtcd(lab(), 3);
    const nodes = (await run('get', 'nodes', '--no-headers')).split('\n').map((row) => row.split(/ +/, 3).join(' '));
    assert.deepEqual(nodes, ['node1 Ready control-plane', 'node2 Ready <none>', 'node3 Ready <none>']);
    assert.equal((await stat(lab().kubeconfig)).mode & 0o777, 0o600);
    assert.equal(await readFile(join(lab().kubeconfig, '../.gitignore'), 'utf8'), '*\n');
  });

  it("gives no host another's key, and needs no Python", async () => {
    const keys = await onEveryHost(
      lab(),
      'cd /etc/ssl/etcd/ssl && echo *-key.pem; ls /etc/kubernetes/ssl | grep -c key; command -v python3; true',
    );
    assert.deepEqual(keys, [
      'admin-node1-key.pem ca-key.pem member-node1-key.pem node-node1-key.pem\n6',
      'admin-node2-key.pem ca-key.pem member-node2-key.pem\n0',
      'admin-node3-key.pem ca-key.pem member-node3-key.pem\n0',
    ]);
  });

  it('lets a pod reach a pod on the other worker, a service and cluster DNS', async () => {
    const start = (name: string, node: string, script: string) => {
      const overrides = JSON.stringify({ spec: { nodeName: node, terminationGracePeriodSeconds: 1 } });
      return run('run', name, '--image', testImage, '--overrides', overrides, '--', 'sh', '-c', script);
    };
    await start('server', 'node2', 'mkdir -p /www; echo hello > /www/index.html; httpd -f -p 8080 -h /www');
    await start('client', 'node3', 'sleep 86400');
    await run('expose', 'pod/server', '--port', '8080');
    await eventually(assertPodsConnect);
  });

  it('changes nothing the second time, even from a new copy with an empty cache and home', async () => {
    const before = await onEveryHost(lab(), FINGERPRINT);
    const second = await mustSucceed(apply());
    assert.equal(second.changed, 0, second.progress);

    const copy = join(lab().dir, 'copy');
    await mkdir(join(copy, 'home'), { recursive: true });
    for (const name of ['hosts.yaml', 'group_vars'])
      await cp(join(lab().dir, name), join(copy, name), { recursive: true });
    const env = { HOME: join(copy, 'home'), XDG_CACHE_HOME: '', TSPROV_CACHE_DIR: '' };
    const third = await mustSucceed(['apply', '-i', 'hosts.yaml'], { cwd: copy, env });
    assert.equal(third.changed, 0, third.progress);
    assert.equal(third.kubeconfig, join(copy, 'artifacts', 'admin.conf'));
    assert.deepEqual(await onEveryHost(lab(), FINGERPRINT), before);
  });

  it('tells a joining host an address that it can reach, and mends a loopback one', async () => {
    const info = ['-n', 'kube-public', 'configmap/cluster-info'];
    const published = () => run('get', ...info, '-o', 'jsonpath={.data.kubeconfig}');
    const kubeconfig = await published();
    const address = await field('node/node1', '.status.addresses[0].address');
    assert.ok(kubeconfig.includes(`server: https://${address}:6443\n`), kubeconfig);
    const data = { kubeconfig: kubeconfig.replace(address, '127.0.0.1') };
    await run('patch', ...info, '--type', 'merge', '-p', JSON.stringify({ data }));
    await mustSucceed(apply());
    assert.equal(await published(), kubeconfig);

    // Discovery checks the signature, which has to follow the edit.
    const command = await lab().output('node1', 'kubeadm token create --ttl 5m --print-join-command');
    const discover = `${command.trim().replace('join', 'join phase preflight')} --ignore-preflight-errors=all`;
    assert.match(await lab().output('node1', discover), /Reading configuration from/);
  });

  it("takes the admin's rights from the kubelet client certificate, and the kubelets never refuse it", async () => {
    const file = '/etc/kubernetes/ssl/apiserver-kubelet-client';
    const subject = async () => new X509Certificate(await lab().output('node1', `cat ${file}.crt`)).subject;
    assert.equal(await subject(), 'CN=kube-apiserver-kubelet-client');

    // kubeadm before 1.34.8 issues it in the admins' group, and binds nothing to its name.
    const issue = 'kubeadm init phase certs apiserver-kubelet-client --config /etc/kubernetes/kubeadm-config.yaml';
    await lab().output('node1', `rm ${file}.crt ${file}.key && ${issue} && kill $(pidof kube-apiserver)`);
    assert.match(await subject(), /O=kubeadm:cluster-admins/);
    await eventually(() => run('delete', 'clusterrolebinding/kubeadm:apiserver-kubelet-client', '--ignore-not-found'));
    await eventually(assertPodsConnect);

    const applied = mustSucceed(apply());
    const ended = applied.then(() => true);
    const failures: string[] = [];
    while (!(await Promise.race([ended, sleep(200, false)])))
      await run('logs', 'server').catch((error) => failures.push(String(error)));
    // The one API server is away while it restarts.
    assert.doesNotMatch(failures.join('\n'), /user=kube-apiserver-kubelet-client/);
    assert.equal(await subject(), 'CN=kube-apiserver-kubelet-client');
    await assertPodsConnect();
  });

  it('sets labels and taints, and takes away only its own', async () => {
    await run('label', 'node/node2', 'mine=yes');
    await mustSucceed(apply('-e', '{"node_labels": {"disk": "ssd"}, "node_taints": ["spot=true:PreferNoSchedule"]}'));
    assert.equal(await field('node/node2', '.metadata.labels.disk'), 'ssd');
    assert.equal(await field('node/node1', '.spec.taints[*].key'), 'node-role.kubernetes.io/control-plane spot');
    await mustSucceed(apply());
    assert.equal(await field('node/node2', ".metadata.labels['disk','mine']"), 'yes');
    assert.equal(await field('node/node2', '.spec.taints'), '');
  });

  /** Gives the failure, once everything is seen to be as before. */
  async function putBack(variables: object) {
    const outcome = await tsprovJson(apply('-e', JSON.stringify(variables)));
    assert.match(outcome.findings[0]!.fix!, /has its earlier settings back, and serves/);
    assert.equal((await run('get', 'nodes', '--no-headers')).match(/ Ready /g)?.length, 3);
    assert.equal((await mustSucceed(['plan', '-i', lab().inventory])).changed, 0);
    return outcome;
  }

  it('tries a wrong flag on one kubelet, shows its fatal line, and puts the earlier files back on all', async () => {
    let outcome;
    const restarts = await restartsDuring(lab(), async () => {
      outcome = await putBack({ kubelet_custom_flags: ['--no-such-flag'] });
    });
    assert.deepEqual([blamed(outcome), restarts], [['unit-failed node2'], ['kubelet node2']]);
    assert.match(outcome.findings[0]!.message, /unknown flag: --no-such-flag/);
  });

  it('does so for a setting with which containerd runs, but runs no pod', async () => {
    const outcome = await putBack({
      containerd_image_pull_progress_timeout: '9999999h',
    });
    assert.deepEqual(blamed(outcome), ['unit-failed node2']);
    assert.match(outcome.findings[0]!.message, /containerd.service on node2 cannot run pods: .*9999999h/);
  });

  it('and for one of which kube-proxy dies, which reaches one node', async () => {
    const pods = async () =>
      (await run('get', 'pods', '-n', 'kube-system', '-l', 'k8s-app=kube-proxy', '-o', 'name')).split('\n');
    const before = await pods();
    const outcome = await putBack({ kube_proxy_feature_gates: ['NoSuchGate=true'] });
    assert.match(outcome.findings[0]!.message, /kube-proxy-\w+ keeps crashing/);
    assert.equal((await pods()).filter((name) => before.includes(name)).length, 2);
  });

  it('and for the only API server', async () => {
    const outcome = await putBack({ kube_kubeadm_apiserver_extra_args: { 'no-such-flag': 1 } });
    assert.deepEqual(withoutControllers(chainOf(outcome)), ['apiserver-down node1']);
    assert.match(outcome.findings[0]!.message, /unknown flag: --no-such-flag/);
  });

  it('comes back by itself after every host is restarted', async () => {
    await Promise.all(lab().hosts.map(({ name }) => lab().restart(name)));
    await eventually(() => assertHealthyEtcd(lab(), 3));
    await eventually(assertPodsConnect, 300);
    await eventually(() => lab().output('node1', 'pidof kube-controller-manager && pidof kube-scheduler'));
    const after = await mustSucceed(apply());
    assert.equal(after.changed, 0, after.progress);
  });
});
