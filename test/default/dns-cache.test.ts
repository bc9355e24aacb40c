import assert from 'node:assert/strict';
import { testImage } from '../../src/lab/index.js';
import { eventually, onEveryHost } from '../support/cluster.js';
import { plannedRestarts, planOf } from '../support/plan.js';
import { tsprovJson } from '../support/tsprov.js';
import { useDefaultCluster } from './cluster.js';

const [CACHE, SERVICE] = ['169.254.25.10', '10.233.0.3'];
const LOOK_UP = 'timeout 4 nslookup -type=a kubernetes.default.svc.cluster.local';

function useDnsLab(nodes: number) {
  const cluster = useDefaultCluster({ nodes });
  const turn = (on: boolean, more: object = {}) =>
    cluster().set('dns', { kube_network_plugin: 'bridge', enable_nodelocaldns: on, ...more });
  const errorsOf = async (...words: string[]) =>
    (await tsprovJson(cluster().command(...words))).findings.filter(({ severity }) => severity === 'error');
  const resolverOf = async (pod: string) =>
    /^nameserver (.*)/m.exec(await cluster().kubectl('exec', pod, '--', 'cat', '/etc/resolv.conf'))![1];
  let serial = 0;

  /** Starts a pod that looks a name up at once. Gives the server that answered, or its whole output. */
  async function newPodAsks(nodeName: string): Promise<string> {
    const name = `asker-${serial++}`;
    const container = { name, image: testImage, command: ['sh', '-c', `${LOOK_UP} && echo resolved; true`] };
    const spec = { nodeName, restartPolicy: 'Never', containers: [container] };
    await cluster().kubectl('run', name, '--image', testImage, '--overrides', JSON.stringify({ spec }));
    await cluster().kubectl('wait', `pod/${name}`, '--for=jsonpath={.status.phase}=Succeeded', '--timeout=90s');
    const log = await eventually(() => cluster().kubectl('logs', name));
    return /^Server:\s+(\S+)[^]*resolved$/.exec(log)?.[1] ?? `${nodeName}: ${log}`;
  }

  /** What the pods asked that started, one after another on two nodes, during the work and right after it. */
  async function askedDuring(work: () => Promise<unknown>): Promise<string[]> {
    const [asked, state] = [new Set<string>(), { isOver: false }];
    const keepAsking = async (node: string) => {
      while (!state.isOver) asked.add(await newPodAsks(node));
      asked.add(await newPodAsks(node));
    };
    await Promise.all([keepAsking('node1'), keepAsking('node2'), work().finally(() => (state.isOver = true))]);
    return [...asked].sort();
  }

  return { cluster, turn, errorsOf, resolverOf, newPodAsks, askedDuring };
}

describe('the DNS cache in a running cluster', function () {
  this.timeout(900_000);
  this.bail(true);
  const { cluster, turn, errorsOf, resolverOf, newPodAsks, askedDuring } = useDnsLab(3);

  it('comes up with a new cluster, whose kubelets start once', async () => {
    await cluster().allowDnsCache();
    await cluster().init(2, '--control-planes', '1');
    turn(true);
    await cluster().run('apply');
    const starts = await onEveryHost(cluster().lab, 'journalctl -u kubelet -o cat | grep -c "^Started " || true');
    assert.deepEqual(starts, ['1', '1', '0']);
    await cluster().startWeb();
    await cluster().assertPodsConnect(2);
    assert.equal(await resolverOf((await cluster().webPods())[0]!.name), CACHE);
  });

  it('keeps its address', async () => {
    const errors = await errorsOf('apply', '-e', 'nodelocaldns_ip=169.254.25.11');
    assert.deepEqual(
      errors.map(({ code }) => code),
      ['setting-fixed'],
    );
  });

  it('stays, once turned off, for the pods that ask it', async () => {
    turn(false);
    const asked = await askedDuring(async () =>
      assert.match((await cluster().run('apply')).progress, /turned off, but stays .* the pod web-/),
    );
    assert.deepEqual(
      asked.filter((server) => server !== CACHE),
      [SERVICE],
    );
    for (const { name } of await cluster().webPods()) await cluster().kubectl('exec', name, '--', 'sh', '-c', LOOK_UP);
  });

  it('is removed after the last of them', async () => {
    await cluster().assertNewPodsConnect(2);
    // A deleted pod counts until its kubelet has taken its sandbox down.
    await eventually(async () => assert.match((await cluster().run('apply')).progress, /remove the DNS cache/), 60);
    await eventually(async () =>
      assert.doesNotMatch(await cluster().kubectl('-n', 'kube-system', 'get', 'pods,daemonsets,cm'), /nodelocaldns/),
    );
  });

  it('fails the run with the cause if it cannot start, and no pod is pointed at it', async () => {
    await cluster().allowDnsCache();
    turn(true, { nodelocaldns_image_repo: '127.0.0.1:1/absent' });
    const asked = await askedDuring(async () =>
      assert.ok((await errorsOf('apply')).some(({ code }) => code === 'image-unavailable')),
    );
    assert.deepEqual(asked, [SERVICE]);
  });

  it('is asked only once it answers, also on a new node', async () => {
    turn(true);
    await cluster().init(3, '--control-planes', '1');
    const planned = plannedRestarts(await planOf(cluster().command())).filter((step) => step.startsWith('kubelet'));
    assert.deepEqual(planned, ['kubelet node1', 'kubelet node2', 'kubelet node3']);
    assert.deepEqual(await askedDuring(() => cluster().run('apply')), [SERVICE, CACHE]);
    assert.equal(await newPodAsks('node3'), CACHE);
    await cluster().assertSettled();
  });
});

describe('a DNS cache that cannot start', function () {
  this.timeout(900_000);
  this.bail(true);
  const { cluster, turn, errorsOf, newPodAsks } = useDnsLab(2);

  it("fails a new cluster's run, and leaves its pods the DNS service", async () => {
    await cluster().allowDnsCache();
    await cluster().init(2, '--control-planes', '1');
    turn(true, { nodelocaldns_image_repo: '127.0.0.1:1/absent' });
    assert.ok((await errorsOf('apply')).some(({ code }) => code === 'image-unavailable'));
    turn(true);
    for (const resolvers of await onEveryHost(cluster().lab, 'grep -A1 clusterDNS /etc/kubernetes/kubelet-config.yaml'))
      assert.ok(resolvers.endsWith(SERVICE), resolvers);
    await cluster().run('apply');
    assert.equal(await newPodAsks('node2'), CACHE);
  });

  it('is put back when its successor cannot start', async () => {
    // A cache that ends takes its interface along.
    const mending = setInterval(
      () =>
        void cluster()
          .allowDnsCache()
          .catch(() => {}),
      2000,
    );
    const errors = await errorsOf('apply', '-e', 'nodelocaldns_image_repo=127.0.0.1:1/absent').finally(() =>
      clearInterval(mending),
    );
    assert.deepEqual(
      errors.map(({ code }) => code),
      ['image-unavailable'],
    );
    for (const node of ['node1', 'node2']) assert.equal(await newPodAsks(node), CACHE);
    await cluster().assertSettled();
  });
});
