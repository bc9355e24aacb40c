import assert from 'node:assert/strict';
import { testImage } from '../../src/lab/index.js';
import { eventually, kubectl, onEveryHost } from '../support/cluster.js';
import { chainOf, doctor, electQuickly, textOf, withoutControllers } from '../support/faults.js';
import { useLab } from '../support/lab.js';
import { filter } from '../support/network.js';
import { blamed, mustSucceed, startTsprov, tsprovJson } from '../support/tsprov.js';

const MANIFESTS = '/etc/kubernetes/manifests';

describe('doctor, on faults of Kubernetes', function () {
  this.timeout(240_000);
  const lab = useLab({ kind: 'node', preloaded: true, nodes: 3, groups: { workers: ['node2'] } });
  const apply = (...args: string[]) => ['apply', '-i', lab().inventory, ...args];
  const onMembers = (script: string) => Promise.all(['node2', 'node3'].map((host) => lab().output(host, script)));
  const untilDoctorSays = (expected: string[]) =>
    eventually(async () => {
      const outcome = await doctor(lab());
      assert.deepEqual(withoutControllers(chainOf(outcome)), expected);
      return outcome;
    }, 25);

  before(() => electQuickly(lab()));

  it('sees that an installation stopped halfway', async () => {
    await lab().output('node1', 'mkdir -p /etc/containerd; touch /etc/containerd/certs.d');
    assert.deepEqual(blamed(await tsprovJson(apply())), ['task-failed node1']);
    await lab().output('node1', 'rm /etc/containerd/certs.d');
    const roots = chainOf(await doctor(lab())).filter((line) => !line.includes('<-'));
    assert.deepEqual([...new Set(roots.map((line) => line.split(' ')[0]))], ['partial-bootstrap']);
  });

  it('finds no error in a healthy cluster, whoever built it', async () => {
    await mustSucceed(apply());
    assert.deepEqual(blamed(await doctor(lab())), []);
    const { nodes } = await mustSucceed(['status', '-i', lab().inventory]);
    assert.deepEqual(
      (nodes as { name: string; state: string }[]).map(({ name, state }) => `${name} ${state}`),
      ['node1 ready', 'node2 ready'],
    );
    await onEveryHost(lab(), 'mv /var/lib/tsprov /root/');
    assert.deepEqual(blamed(await doctor(lab()).finally(() => onEveryHost(lab(), 'mv /root/tsprov /var/lib/'))), []);
  });

  it('does not blame the control plane for a host that is slow to list its processes', async () => {
    const slow = `#!/bin/sh\ncase "$*" in *"/proc/1/cmdline"*) sleep 4;; esac\nexec /bin/grep "$@"`;
    await lab().output('node1', `printf '%s\\n' '${slow}' > /usr/local/bin/grep; chmod +x /usr/local/bin/grep`);
    const began = performance.now();
    const outcome = await doctor(lab()).finally(() => lab().output('node1', 'rm /usr/local/bin/grep'));
    assert.ok(performance.now() - began > 4000, 'the host was not slowed');
    assert.deepEqual(blamed(outcome), []);
  });

  it('blames a member of etcd that falls silent, and not the API server that waits for it', async () => {
    await filter(lab(), 'node3', 'input', 'drop');
    const outcome = await doctor(lab()).finally(() => lab().output('node3', 'nft delete table inet fault'));
    assert.deepEqual(
      chainOf(outcome).filter((line) => !line.includes('<-')),
      ['ssh-unreachable node3'],
    );
    await untilDoctorSays([]);
  });

  it("names an address that the API server's certificate lacks", async () => {
    const outcome = await doctor(lab(), '-e', '{"supplementary_addresses_in_ssl_keys": ["api.test"]}');
    assert.deepEqual(chainOf(outcome), ['cert-san-missing node1']);
  });

  it('names the node that gets no answer from cluster DNS', async () => {
    await lab().output('node2', 'iptables -I OUTPUT -p tcp --dport 53 -j DROP');
    const outcome = await doctor(lab()).finally(() =>
      lab().output('node2', 'iptables -D OUTPUT -p tcp --dport 53 -j DROP'),
    );
    assert.deepEqual(chainOf(outcome), ['cluster-dns-failing node2']);
  });

  it('names a request that the API server refuses, and a kubeconfig that cannot be saved', async () => {
    const taken = await tsprovJson(apply('-e', 'dns_memory_limit=1Mi'));
    assert.deepEqual(chainOf(taken), ['api-request-refused']);
    assert.match(textOf(taken, 'api-request-refused'), /deployments\/coredns.*memory limit/);
    const unsaved = await tsprovJson(['kubeconfig', '-i', lab().inventory, '-o', `${lab().inventory}/admin.conf`]);
    assert.deepEqual(chainOf(unsaved), ['kubeconfig-unwritable']);
  });

  it("names the node whose pod network gives no sandbox, with the plugin's error", async () => {
    await lab().output('node2', 'mv /opt/cni/bin/host-local /root/');
    const pod = ['-n', 'kube-system', 'run', 'cut-off', '--labels', 'k8s-app=calico-node', '--image', testImage];
    await kubectl(lab(), ...pod, '--overrides', '{"spec": {"nodeName": "node2"}}');
    const outcome = await untilDoctorSays(['pod-sandbox-failing node2']).finally(async () => {
      await lab().output('node2', 'mv /root/host-local /opt/cni/bin/');
      await kubectl(lab(), '-n', 'kube-system', 'delete', 'pod', 'cut-off', '--force');
    });
    assert.match(textOf(outcome, 'pod-sandbox-failing'), /host-local/);
  });

  it('names a pod without its image, and a kubelet that dies as the reason for a missing node', async () => {
    const pod = [
      '-n',
      'kube-system',
      'run',
      'lost',
      '--labels',
      'k8s-app=calico-node',
      '--image',
      'localhost/absent:1',
    ];
    await kubectl(lab(), ...pod, '--overrides', '{"spec": {"nodeName": "node2"}}');
    await untilDoctorSays(['image-unavailable node2']);
    await kubectl(lab(), '-n', 'kube-system', 'delete', 'pod', 'lost', '--force');
    await lab().output(
      'node2',
      `sed -i 's/--node-ip/--no-such-flag &/' /etc/kubernetes/kubelet.env; systemctl restart kubelet`,
    );
    await kubectl(
      lab(),
      'patch',
      'node',
      'node2',
      '--subresource',
      'status',
      '-p',
      '{"status": {"conditions": [{"type": "Ready", "status": "Unknown"}]}}',
    );
    const outcome = await doctor(lab());
    await lab().output('node2', `sed -i 's/--no-such-flag //' /etc/kubernetes/kubelet.env; systemctl restart kubelet`);
    assert.deepEqual(
      chainOf(outcome).filter((line) => !line.startsWith('cluster-dns-failing <-')),
      ['unit-failed node2', 'node-not-ready node2 <- unit-failed'],
    );
    assert.match(textOf(outcome, 'unit-failed'), /unknown flag: --no-such-flag/);
  });

  it('names the field for which the kubelet refuses a manifest, as apply does', async () => {
    const containers = [{ name: 'kube-controller-manager', readinessProbe: { periodSeconds: 60 } }];
    const patches = { kubeadm_patches: [{ target: 'kube-controller-manager', patch: { spec: { containers } } }] };
    const reason = /refuses \S+kube-controller-manager.yaml: .*readinessProbe: Required value/;
    const outcome = await tsprovJson(apply('-e', JSON.stringify(patches)));
    assert.deepEqual(blamed(outcome), ['component-down node1']);
    assert.match(textOf(outcome, 'component-down'), reason);
    // The manifest that was put back is kept beside the earlier one.
    const [manifest, earlier] = [`${MANIFESTS}/kube-controller-manager.yaml`, '/var/lib/tsprov/earlier/control-plane'];
    await lab().output('node1', `cp ${earlier}${manifest}.replaced ${manifest}`);
    await eventually(async () => assert.match(textOf(await doctor(lab()), 'component-down'), reason), 45);
    await lab().output('node1', `cp ${earlier}${manifest} ${manifest}`);
    await eventually(async () => assert.deepEqual(blamed(await doctor(lab())), []), 45);
  });

  it("gives a dead scheduler's and a dead API server's fatal line", async () => {
    const spoil = (name: string) =>
      lab().output('node1', `sed -i 's/^    - ${name}$/&\\n    - --no-such-flag/' ${MANIFESTS}/${name}.yaml`);
    await spoil('kube-scheduler');
    await eventually(async () => {
      const outcome = await doctor(lab());
      assert.deepEqual(chainOf(outcome), ['component-down node1']);
      assert.match(textOf(outcome, 'component-down'), /kube-scheduler .*unknown flag: --no-such-flag/);
    }, 25);
    await spoil('kube-apiserver');
    await eventually(async () => {
      assert.match(
        textOf(await untilDoctorSays(['apiserver-down node1']), 'apiserver-down'),
        /unknown flag: --no-such-flag/,
      );
    }, 25);
  });

  const lostQuorum = [
    'quorum-lost node2,node3',
    'apiserver-etcd-unreachable node1 <- quorum-lost',
    'apiserver-down node1 <- apiserver-etcd-unreachable',
  ];

  it('ends a wait on the API server when etcd loses its quorum, and gives the chain', async () => {
    const run = startTsprov(apply('--json'));
    await run.printed(/waiting for the control plane .*to serve/);
    await onMembers('systemctl kill -s KILL etcd; systemctl stop etcd; systemctl reset-failed etcd');
    assert.deepEqual(withoutControllers(chainOf(JSON.parse((await run.finished).stdout))), lostQuorum);
    assert.deepEqual(withoutControllers(chainOf(await doctor(lab()))), lostQuorum);
  });

  it('does not wait for members that cannot start, and gives the chain', async () => {
    await onMembers('head -c 16384 /dev/zero > /var/lib/etcd/member/snap/db');
    const outcome = await tsprovJson(apply());
    const [, ...consequences] = lostQuorum;
    assert.deepEqual(
      withoutControllers(chainOf(outcome)).sort(),
      ['unit-failed node2', 'unit-failed node3', 'quorum-lost node2,node3 <- unit-failed', ...consequences].sort(),
    );
    assert.match(textOf(outcome, 'unit-failed'), /invalid database/);
  });
});
