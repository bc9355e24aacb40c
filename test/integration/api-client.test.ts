import assert from 'node:assert/strict';
import { inspectObjects } from '../../src/cluster/kube-api/apply-objects.js';
import { drain, drainForUpgrade } from '../../src/cluster/kube-api/drain.js';
import { startApiServer } from '../support/api-server.js';
import { hopelessBudgets } from '../../src/cluster/kube-api/budgets.js';

describe('the client of a real API server', function () {
  this.timeout(600_000);
  let started: Awaited<ReturnType<typeof startApiServer>>;
  before(async () => (started = await startApiServer('1.34.3', () => ({}))));
  after(() => started?.stop());

  const object = (apiVersion: string, kind: string, name: string, namespace?: string, rest = {}) => ({
    ...{ apiVersion, kind, metadata: { name, ...(namespace && { namespace }) }, ...rest },
  });
  const inspect = (...objects: ReturnType<typeof object>[]) => inspectObjects(started.cluster, 'all', objects);
  async function converge(...objects: ReturnType<typeof object>[]) {
    await (await inspect(...objects)).apply(started.cluster);
    assert.deepEqual((await inspect(...objects)).steps, []);
  }
  const definition = (kind: string, plural: string, properties: object) =>
    object('apiextensions.k8s.io/v1', 'CustomResourceDefinition', `${plural}.zoo.example`, undefined, {
      spec: {
        ...{ group: 'zoo.example', scope: 'Namespaced', names: { kind, plural } },
        versions: [
          { name: 'v1', served: true, storage: true, schema: { openAPIV3Schema: { type: 'object', properties } } },
        ],
      },
    });

  it('takes plurals and scopes from discovery', async () => {
    await converge(
      object('v1', 'Endpoints', 'outside', 'kube-system'),
      object('v1', 'ConfigMap', 'homeless'),
      object('rbac.authorization.k8s.io/v1', 'ClusterRole', 'odd:name?', 'kube-system'),
    );
    const paths = [
      '/api/v1/namespaces/kube-system/endpoints/outside',
      '/api/v1/namespaces/default/configmaps/homeless',
      '/apis/rbac.authorization.k8s.io/v1/clusterroles/odd:name%3F',
    ];
    for (const path of paths) assert.ok(await started.api.get(path), path);
  });

  it('removes what an earlier release of a manifest had, but no data and nothing of others', async () => {
    // The server notes no manager for an object that has nothing but its name.
    const settings = (name: string) => object('v1', 'ConfigMap', name, 'kube-system', { data: { a: 'b' } });
    const rules = [{ nonResourceURLs: ['/farm'], verbs: ['get'] }];
    const role = (name: string) =>
      object('rbac.authorization.k8s.io/v1', 'ClusterRole', name, 'kube-system', { rules });
    const kept = [settings('farm-kept'), role('farm-kept')];
    const data = [object('v1', 'Secret', 'farm-key', 'kube-system'), definition('Hen', 'farm-hens', {})];
    await converge(...kept, ...data, settings('farm-old'), role('farm-old'), settings('barn'));
    await started.api.send('POST', '/api/v1/namespaces/kube-system/configmaps', settings('farm-of-the-user'));
    const upgrade = () => inspectObjects(started.cluster, 'the farm', kept, /farm/);
    const change = await upgrade();
    assert.deepEqual(
      change.steps,
      ['ClusterRole farm-old', 'ConfigMap kube-system/farm-old'].map((what) => ({
        sentence: `remove ${what}`,
        effect: { kind: 'removal', what, hosts: [] },
      })),
    );
    await change.apply(started.cluster);
    assert.deepEqual((await upgrade()).steps, []);
    assert.deepEqual((await inspect(...kept, ...data, settings('barn'))).steps, []);
  });

  it('says that a change interrupts pods only if their template changes', async () => {
    const labels = { app: 'net' };
    const workload = (image: string, minReadySeconds: number) =>
      object('apps/v1', 'DaemonSet', 'net', 'kube-system', {
        spec: {
          minReadySeconds,
          selector: { matchLabels: labels },
          template: { metadata: { labels }, spec: { containers: [{ name: 'net', image }] } },
        },
      });
    const sentence = 'update DaemonSet kube-system/net';
    await converge(workload('net:1', 1));
    assert.deepEqual((await inspect(workload('net:1', 2))).steps, [sentence]);
    assert.deepEqual((await inspect(workload('net:2', 1))).steps, [
      {
        sentence,
        interrupts: 'pods',
        effect: { kind: 'restart', what: 'the pods of DaemonSet kube-system/net', hosts: [] },
      },
    ]);
  });

  it('makes and changes an object together with its namespace and definition, in any order', async () => {
    const zoo = object('v1', 'Namespace', 'zoo');
    await converge(object('zoo.example/v1', 'Mouse', 'm', 'zoo'), definition('Mouse', 'mice', {}), zoo);
    const grown = object('zoo.example/v1', 'Mouse', 'm', 'zoo', { size: 2 });
    await converge(grown, definition('Mouse', 'mice', { size: { type: 'integer' } }), zoo);
    assert.equal((await started.api.get('/apis/zoo.example/v1/namespaces/zoo/mice/m')).size, 2);
  });

  it('plans a kind that does not exist yet, and writes nothing while it is missing', async () => {
    const change = await inspect(object('v1', 'ConfigMap', 'first'), object('zoo.example/v1', 'Goose', 'g'));
    assert.deepEqual(change.steps, ['install all']);
    await assert.rejects(change.apply(started.cluster), { status: 404, reason: /has no kind Goose/ });
    assert.equal(await started.api.get('/api/v1/namespaces/default/configmaps/first'), undefined);
    await (await inspect(definition('Goose', 'geese', {}))).apply(started.cluster);
    await change.apply(started.cluster);
    assert.ok(await started.api.get('/apis/zoo.example/v1/namespaces/default/geese/g'));
  });

  /** A client that shows each request to `intercept`, which may answer in the server's place. */
  function intercepted(intercept: (method: string, path: string) => unknown) {
    const { api } = started;
    const ask = async (method: string, path: string, ...rest: []) =>
      (await intercept(method, path)) || api.request(method, path, ...rest);
    return Object.create(api, { request: { value: ask } }) as typeof api;
  }

  it('lists in pages, and whole if a page has expired', async () => {
    const path = '/api/v1/namespaces/kube-public/configmaps';
    const names = Array.from({ length: 501 }, (_, index) => `c${index}`).sort();
    await Promise.all(names.map((name) => started.api.send('POST', path, { metadata: { name } })));
    for (const [answer, requests] of [
      [undefined, 2],
      [{ status: 410, headers: {}, body: '' }, 3],
    ] as const) {
      const asked: string[] = [];
      const api = intercepted((_, page) => asked.push(page) && page.includes('continue=') && answer);
      const listed = await api.list(path);
      assert.deepEqual([listed.map(({ metadata }) => metadata.name), asked.length], [names, requests]);
    }
  });

  it('asks again after 429 and 503, but creates nothing twice', async () => {
    const statuses = [429, 503];
    const api = intercepted(
      () => statuses.length > 0 && { status: statuses.shift(), headers: { 'retry-after': '0' }, body: '' },
    );
    assert.equal((await api.get('/api/v1/namespaces/default')).kind, 'Namespace');
    statuses.push(429, 503);
    await assert.rejects(api.send('POST', '/api/v1/namespaces', { metadata: { name: 'once' } }), { status: 503 });
  });

  /** A Ready node that runs one pod of a ReplicaSet, in a namespace of the node's name. */
  async function nodeWithPod(name: string) {
    const { api } = started;
    const status = { conditions: [{ type: 'Ready', status: 'True' }] };
    await api.send('POST', '/api/v1/nodes', { metadata: { name }, status });
    await converge(object('v1', 'Namespace', name), object('v1', 'ServiceAccount', 'default', name));
    const ownerReferences = [{ apiVersion: 'apps/v1', kind: 'ReplicaSet', name: 'r', uid: '1', controller: true }];
    const spec = { nodeName: name, terminationGracePeriodSeconds: 0, containers: [{ name: 'c', image: 'i' }] };
    await api.send('POST', `/api/v1/namespaces/${name}/pods`, { metadata: { name: 'p', ownerReferences }, spec });
    await api.patch(`/api/v1/namespaces/${name}/pods/p/status`, { status: { ...status, phase: 'Running' } });
    return `/api/v1/namespaces/${name}/pods/p`;
  }

  it('drains a node whose pod is in a namespace that is ending', async () => {
    const pod = await nodeWithPod('ending');
    await started.api.delete('/api/v1/namespaces/ending');
    // Admission learns of it from a watch.
    const probe = () =>
      started.api.request('POST', '/api/v1/namespaces/ending/configmaps?dryRun=All', { metadata: { name: 'c' } });
    while ((await probe()).status !== 403);
    let evictions = 0;
    // The namespace's controller, which does not run here, gets to the pod after the first eviction.
    const api = intercepted((method) => method === 'POST' && ++evictions === 2 && started.api.delete(pod));
    await drain(started.cluster, api, 'ending');
    assert.equal(evictions, 2);
  });

  it('goes on with a drain after a server error', async () => {
    const pod = await nodeWithPod('unstable');
    const answers = [{ status: 500, headers: {}, body: '' }];
    await drain(
      started.cluster,
      intercepted((method) => method === 'POST' && answers.pop()),
      'unstable',
    );
    assert.deepEqual([answers, await started.api.get(pod)], [[], undefined]);
  });

  describe('drains for an upgrade', () => {
    let count = 0;
    /** Gives what has become of the node and its pod, and the requests that would have removed that. */
    async function upgrading(settings: object, evictions: 'pass' | 'are refused') {
      const nodeName = `upgraded-${++count}`;
      const pod = await nodeWithPod(nodeName);
      const [host] = started.cluster.hosts;
      const sent: string[] = [];
      const api = intercepted((method, path) => {
        if (path.startsWith(pod)) sent.push(method + path.slice(pod.length));
        const refusal = {
          status: 429,
          headers: {},
          body: JSON.stringify({ details: { causes: [{ reason: 'DisruptionBudget' }] } }),
        };
        return method === 'POST' && evictions === 'are refused' && refusal;
      });
      const given = { ...host.settings, drain_timeout: '1s', drain_retry_delay_seconds: 0, ...settings };
      const began = Date.now();
      const error = await drainForUpgrade(started.cluster, api, { ...host, nodeName, settings: given }).catch(
        (thrown) => thrown,
      );
      const isCordoned = (await started.api.get(`/api/v1/nodes/${nodeName}`)).spec.unschedulable === true;
      const state = [error?.findings[0].code, isCordoned && 'cordoned', (await started.api.get(pod)) && 'kept'];
      return { state: state.filter(Boolean).join(), sent, seconds: (Date.now() - began) / 1000 };
    }

    const cases: [object, 'pass' | 'are refused', string][] = [
      [{}, 'pass', 'cordoned'],
      [{ drain_nodes: false }, 'pass', 'cordoned,kept'],
      [{ drain_pod_selector: 'app in (other)' }, 'pass', 'cordoned,kept'],
      [{}, 'are refused', 'drain-blocked,kept'],
      [{ upgrade_node_uncordon_after_drain_failure: false }, 'are refused', 'drain-blocked,cordoned,kept'],
      [{ upgrade_node_fail_if_drain_fails: false }, 'are refused', 'kept'],
    ];
    for (const [settings, evictions, state] of cases)
      it(`with ${JSON.stringify(settings)}, where evictions ${evictions}`, async () =>
        assert.equal((await upgrading(settings, evictions)).state, state));

    it('and deletes the pods only after every try, if that is allowed', async () => {
      const settings = { drain_retries: 1, drain_fallback_enabled: true, drain_fallback_grace_period: '0' };
      const { state, sent, seconds } = await upgrading(settings, 'are refused');
      assert.deepEqual(
        [state, sent[0], sent.at(-1), seconds >= 2],
        ['cordoned', 'POST/eviction', 'DELETE?gracePeriodSeconds=0', true],
      );
    });
  });

  it('names two budgets on one pod, for which Kubernetes refuses every eviction', async () => {
    await nodeWithPod('twice');
    const spec = { selector: {}, maxUnavailable: 1 };
    const budget = (name: string) => object('policy/v1', 'PodDisruptionBudget', name, 'twice', { spec });
    await converge(budget('a'));
    assert.deepEqual(await hopelessBudgets(started.api, ['twice']), []);
    await converge(budget('b'));
    await assert.rejects(drain(started.cluster, started.api, 'twice'), /budgets twice\/a\b.*twice\/b overlap/);
    assert.equal((await started.api.get('/api/v1/nodes/twice')).spec.unschedulable, undefined);
  });
});
