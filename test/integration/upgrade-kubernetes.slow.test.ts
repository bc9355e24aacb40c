import assert from 'node:assert/strict';
import { readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { testImage } from '../../src/lab/index.js';
import { eventually, kubectl, onEveryHost } from '../support/cluster.js';
import { useOperator, warned } from '../support/day-two.js';
import { expireKubernetesCertificates } from '../support/faults.js';
import { kubeconfig, listAccess } from '../../src/index.js';
import { useLab } from '../support/lab.js';
import { restartsDuring } from '../support/plan.js';
import { blamed, mustSucceed, tsprovJson } from '../support/tsprov.js';

const OTHERS = `mkdir -p /opt/cni/bin /etc/cni/net.d /etc/containerd; echo mine > /etc/containerd/config.toml
  touch /usr/local/bin/other /usr/local/bin/runc /opt/cni/bin/other /etc/cni/net.d/other.txt
  iptables -A INPUT -p tcp --dport 9 -j DROP; iptables -t nat -A OUTPUT -p tcp --dport 9 -j RETURN`;
const STATE = `find /etc /usr/local /opt /var/lib/kubelet/* /var/lib/containerd/* /var/lib/etcd /var/lib/tsprov /root 2>/dev/null | sort
  cat /etc/containerd/config.toml; iptables-save | grep -E '^(-A|:[^ ]* -)' | sort; ip -o link | wc -l; ip route; wc -l < /proc/mounts
  pidof containerd containerd-shim-runc-v2 kubelet kube-apiserver etcd pause; true`;

describe('the life of a cluster with one control-plane host', function () {
  this.timeout(600_000);
  this.bail(true);
  const lab = useLab({ kind: 'node', nodes: 3, kubeVersion: '1.33.4' });
  const operator = useOperator(lab);
  const run = (...args: string[]) => kubectl(lab(), ...args);
  const nodes = async () =>
    (await run('get', 'nodes', '--no-headers'))
      .replace(/ +\S+ +\S+ +v/g, ' ')
      .replace(/ +/g, ' ')
      .split('\n');
  const awaitApp = () => run('rollout', 'status', 'deployment/app', '--timeout', '120s');
  let bare: string[];

  before(async () => {
    await onEveryHost(lab(), OTHERS);
    bare = await onEveryHost(lab(), STATE);
    operator().list({ etcd: [1], workers: [2] });
    await mustSucceed(operator().apply());
    const idle = ['--image', testImage, '--', 'sh', '-c', 'trap exit TERM; sleep 86400 & wait'];
    await run('create', 'deployment', 'app', '--replicas', '2', ...idle);
    await run('run', 'unowned', ...idle);
    await awaitApp();
  });

  it('gains a worker under --limit, which restarts nothing elsewhere', async () => {
    operator().list({ etcd: [1], workers: [2, 3] });
    const restarts = await operator().withoutLoss(() =>
      restartsDuring(lab(), () => mustSucceed(operator().apply('--limit', 'node3'))),
    );
    assert.deepEqual(
      restarts.filter((line) => !/node3|pod-bridge/.test(line)),
      [],
    );
    assert.deepEqual(await nodes(), ['node1 Ready 1.33.4', 'node2 Ready 1.33.4', 'node3 Ready 1.33.4']);
  });

  it('refuses an upgrade that a budget would stop, or that puts a kubelet ahead, before any change', async () => {
    operator().wantNewestVersions();
    assert.deepEqual(blamed(await tsprovJson(operator().apply('--limit', 'node3'))), ['version-change-unsafe node1']);
    await run('create', 'poddisruptionbudget', 'app', '--selector', 'app=app', '--min-available', '2');
    await run('wait', 'pdb/app', '--for', 'jsonpath={.status.expectedPods}=2');
    const outcome = await tsprovJson(operator().apply());
    assert.deepEqual(blamed(outcome), ['drain-blocked node2']);
    assert.equal(outcome.changed, 0);
  });

  it('is upgraded after a snapshot: the control plane, then each node, drained within its budgets', async () => {
    await run('patch', 'pdb/app', '-p', '{"spec": {"minAvailable": 1}}');
    await run('wait', 'pdb/app', '--for', 'jsonpath={.status.disruptionsAllowed}=1');
    const { progress } = await operator().withoutLoss(() => mustSucceed(operator().apply()));
    assert.match(progress, /save a snapshot[^]*restart kube-apiserver on node1[^]*drain node1/);
    assert.match(progress, /a disruption budget to let default\/app-\S+ leave node2/);
    for (const line of await nodes()) assert.match(line, /^node\d Ready 1\.34\./);
    assert.doesNotMatch(await run('get', 'pods', '-n', 'kube-system', '-o', 'jsonpath={..image}'), /v1\.33/);
    assert.match(await run('get', 'pod', 'unowned', '--no-headers'), /Running/);
  });

  it('goes back to the old version with that snapshot, whatever the budgets say', async () => {
    operator().set('versions');
    assert.deepEqual(blamed(await tsprovJson(operator().apply())), ['version-change-unsafe node1']);
    await operator().undoUpgrade();
    assert.deepEqual(await nodes(), ['node1 Ready 1.33.4', 'node2 Ready 1.33.4', 'node3 Ready 1.33.4']);
    assert.doesNotMatch(await run('get', 'pods', '-n', 'kube-system', '-o', 'jsonpath={..image}'), /v1\.34/);
    await awaitApp();
    await operator().assertSettled();
  });

  it('risks one kubelet on a wrong flag, however often that is applied', async () => {
    for (const _ of [1, 2, 3, 4, 5]) {
      const outcome = await tsprovJson(operator().apply('-e', '{"kubelet_custom_flags": ["--no-such-flag"]}'));
      assert.match(
        blamed(outcome)
          .filter((line) => line.startsWith('unit-failed'))
          .join(),
        /^unit-failed node\d$/,
      );
    }
    await mustSucceed(operator().apply());
  });

  it('gets new certificates after they have all expired', async () => {
    await operator().withoutLoss(async () => {
      await expireKubernetesCertificates(lab());
      assert.ok(blamed(await tsprovJson(operator().command('doctor'))).includes('cert-expired node1'));
      await mustSucceed(operator().command('certs', 'renew'));
    });
    assert.deepEqual(blamed(await tsprovJson(operator().command('doctor'))), []);
  });

  it('goes back to a snapshot, and works on', async () => {
    await operator().restoring(async (file) => {
      await run('delete', 'deployment', 'app');
      await mustSucceed(operator().command('etcd', 'restore', file, '--yes'));
    });
    await run('scale', 'deployment/app', '--replicas', '3');
    await awaitApp();
  });

  it('reports a node that has left the inventory, and keeps the route to it', async () => {
    operator().list({ etcd: [1], workers: [3] });
    const outcome = await mustSucceed(operator().apply());
    assert.deepEqual(warned(outcome, 'node-unlisted'), ['node2']);
    assert.equal(outcome.changed, 0, outcome.progress);
    operator().list({ etcd: [1], workers: [2, 3] });
  });

  it('loses a worker, whose pods move, and whose mounted volume keeps its data', async () => {
    const volume = '/var/lib/kubelet/pods/a\\ pod/volume';
    await lab().output('node2', `mkdir -p /srv/data ${volume}; touch /srv/data/kept; mount --bind /srv/data ${volume}`);
    const unasked = await tsprovJson(operator().command('remove-node', 'node2'));
    assert.match(unasked.findings[0]!.evidence.join(), /delete default\/unowned, which nothing will start again/);
    await operator().withoutLoss(async () => {
      await mustSucceed(operator().command('remove-node', 'node2', '--yes'));
      operator().list({ etcd: [1], workers: [3] });
    });
    assert.equal((await nodes()).length, 2);
    await awaitApp();
    assert.equal(await lab().output('node2', 'ls /srv/data'), 'kept');
    assert.equal(await lab().output('node2', STATE), bare[1]);
  });

  it("gives the admin's kubeconfig again", async () => {
    const before = await readFile(lab().kubeconfig, 'utf8');
    await rm(lab().kubeconfig);
    await mustSucceed(operator().command('kubeconfig'));
    assert.equal(await readFile(lab().kubeconfig, 'utf8'), before);
  });

  it('gives someone a role in one namespace, lists that, and revokes it', async () => {
    const file = `${lab().dir}/alice.conf`;
    await mustSucceed(operator().command('kubeconfig', '--for', 'alice', '--namespace', 'default', '-o', file));
    const asAlice = (...words: string[]) => run('--kubeconfig', file, ...words);
    assert.match(await asAlice('get', 'services'), /kubernetes/);
    await assert.rejects(asAlice('get', 'secrets'), /Forbidden/);
    const { grants } = await listAccess({ inventory: lab().inventory });
    assert.deepEqual(
      grants.map(({ name, role }) => `${name} ${role}`),
      ['alice view'],
    );
    await mustSucceed(operator().command('kubeconfig', '--revoke', 'alice'));
    await assert.rejects(asAlice('get', 'services'), /Forbidden|logged in/);
    const { kubeconfig: text } = await kubeconfig({ inventory: lab().inventory });
    assert.equal(text, await readFile(lab().kubeconfig, 'utf8'));
  });

  it('is reset to what the hosts had before, and rebuilt from a snapshot and an export', async () => {
    const folder = join(lab().dir, 'pki');
    const token = await run('create', 'token', 'default');
    await mustSucceed(operator().command('certs', 'export', folder));
    await operator().restoring(async (file) => {
      await mustSucceed(operator().command('reset', '--yes'));
      assert.deepEqual(await onEveryHost(lab(), STATE), bare);
      const restore = operator().command('etcd', 'restore', file, '--yes');
      assert.deepEqual(blamed(await tsprovJson(restore)), ['pki-files-missing node1']);
      await mustSucceed([...restore, '-e', `tsprov_pki_dir=${folder}`]);
    });
    await eventually(awaitApp);
    const review = `curl -sk -H 'Authorization: Bearer ${token}' https://127.0.0.1:6443/api -o /dev/null -w '%{http_code}'`;
    assert.equal(await lab().output('node1', review), '200');
  });
});
