// No controller runs beside this API server, so the tests report each workload's status in its place.
import assert from 'node:assert/strict';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { inspectAddOnResources } from '../../src/cluster/components/add-ons/install.js';
import { inspectOwnAddOns } from '../../src/cluster/components/add-ons/own/install.js';
import { RECORD_PATH } from '../../src/cluster/components/add-ons/own/record.js';
import { inspectUnwantedAddOns, mayRemoveAddOns } from '../../src/cluster/components/add-ons/remove.js';
import { withAllVersions } from '../../src/cluster/components/versions/choose.js';
import { sentenceOf } from '../../src/cluster/hosts/change.js';
import { Forecast } from '../../src/cluster/hosts/forecast.js';
import { applyObjects, inspectObjects } from '../../src/cluster/kube-api/apply-objects.js';
import { ADD_ONS } from '../../src/cluster/spec/add-ons/index.js';
import { parseManifest } from '../../src/cluster/spec/objects/manifest.js';
import { suppliesFor, withCluster } from '../../src/operations/open-cluster.js';
import { startApiServer } from '../support/api-server.js';
import { chartFiles, deploymentText, realHelm } from '../support/helm.js';
import { scratchFiles } from '../support/scratch-files.js';

const object = (apiVersion: string, kind: string, name: string, rest = '') =>
  `---\napiVersion: ${apiVersion}\nkind: ${kind}\nmetadata: {name: ${name}}\n${rest}\n`;
const configMap = (name: string, word = 'a') => object('v1', 'ConfigMap', name, `data: {word: "${word}"}`);
const definition = (group: string, kind: string, version = 'v1', scope = 'Namespaced') =>
  object(
    'apiextensions.k8s.io/v1',
    'CustomResourceDefinition',
    `${kind.toLowerCase()}s.${group}`,
    `spec: {group: ${group}, scope: ${scope}, names: {kind: ${kind}, plural: ${kind.toLowerCase()}s}, versions: [{name: ${version},
      served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}`,
  );
const job = (name: string, annotations: string) => `
apiVersion: batch/v1
kind: Job
metadata: {name: ${name}, annotations: {${annotations}}}
spec: {template: {spec: {restartPolicy: Never, containers: [{name: main, image: "hook:1"}]}}}`;

describe('add-ons on a real API server', function () {
  this.timeout(600_000);
  let started: Awaited<ReturnType<typeof startApiServer>>;
  let helm: Awaited<ReturnType<typeof realHelm>>;
  const cacheDir = process.env.TSPROV_CACHE_DIR;
  const has = async (path: string) => (await started.api.get(path)) !== undefined;
  const read = async (path: string) => (await started.api.get(path)) as never as Record<string, never>;
  const report = (path: string, status: object) => started.api.patch(`${path}/status`, { status });

  /** What `apply`, or `plan`, does about add-ons for an inventory in that folder. */
  async function run(folder: string, variables: object, { isPlan = false, answer = true as boolean | null } = {}) {
    writeFileSync(join(folder, 'hosts.ini'), '[kube_control_plane]\na\n[etcd]\na\n[kube_node]\na\n');
    const all = { ...helm.variables, kube_version: '1.34.3', kube_apiserver_port: started.port, ...variables };
    writeFileSync(join(folder, 'group_vars/all.json'), JSON.stringify(all, null, 1));
    const seen = { steps: [] as string[], diffs: [] as string[], asked: [] as string[], warnings: [] as string[] };
    return withCluster({ inventory: [join(folder, 'hosts.ini')] }, seen, async (open) => {
      const supplies = suppliesFor(open);
      const emit = (event) => event.type === 'warning' && seen.warnings.push(event.message);
      const confirm = answer === null ? undefined : (losses) => (seen.asked.push(...losses), answer);
      const base = { ...started.cluster, source: (name) => open.spec.source(name), emit, confirm, syncsAddOns: true };
      const hosts = base.hosts.map((host) => ({ ...host, survey: { ...host.survey, versions: {} } }));
      const forecast = isPlan ? new Forecast() : undefined;
      const cluster = await withAllVersions({ ...base, hosts, forecast }, supplies, true);
      for (const inspect of [inspectOwnAddOns, ...(mayRemoveAddOns(cluster) ? [inspectUnwantedAddOns] : [])]) {
        const change = await inspect(cluster, supplies);
        seen.steps.push(...change.steps.map(sentenceOf));
        seen.diffs.push(...(change.diffs ?? []).map(({ after }) => after));
        if (!isPlan && change.steps.length > 0) await change.apply(cluster);
      }
    });
  }
  const stepsOf = async (...args: Parameters<typeof run>) => {
    const { findings, steps } = await run(...args);
    assert.deepEqual(findings, []);
    return steps;
  };
  const folderWith = (files: Record<string, string>) => scratchFiles({ 'group_vars/all.json': '{}', ...files });
  const appears = async (path: string, running: Promise<unknown>) => {
    let outcome: unknown;
    void running.then((result) => (outcome = result));
    while (!(await has(path))) {
      assert.equal(outcome, undefined, `the run ended without ${path}: ${JSON.stringify(outcome)}`);
      await sleep(30);
    }
  };

  before(async () => {
    [started, helm] = await Promise.all([startApiServer('1.34.3', () => ({})), realHelm()]);
    process.env.TSPROV_CACHE_DIR = scratchFiles({});
  });
  afterEach(() => started.api.delete(RECORD_PATH));
  after(() => {
    if (cacheDir === undefined) delete process.env.TSPROV_CACHE_DIR;
    else process.env.TSPROV_CACHE_DIR = cacheDir;
    return started?.stop();
  });

  it('are planned, applied, changed, and removed only with a yes and without data', async () => {
    const folder = folderWith({
      'own/a.yaml': configMap('settings') + configMap('theirs') + object('v1', 'ServiceAccount', 'bare'),
      'own/deep/b.yml':
        object('shop.example/v1', 'Till', 'front') +
        definition('shop.example', 'Till', 'v1', 'Cluster') +
        object('rbac.authorization.k8s.io/v1', 'ClusterRole', 'clerk') +
        object('v1', 'Secret', 'key', 'stringData: {word: sesame}') +
        object(
          'v1',
          'PersistentVolumeClaim',
          'disk',
          'spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}',
        ),
      'own/README.md': 'Not a manifest.',
    });
    await started.api.send('POST', '/api/v1/namespaces', { metadata: { name: 'shop' } });
    const inShop = '/api/v1/namespaces/shop';
    await started.api.send('POST', `${inShop}/configmaps`, { metadata: { name: 'theirs' } });
    const variables = { tsprov_manifests: [{ path: 'own', namespace: 'shop' }] };

    const planned = await stepsOf(folder, variables, { isPlan: true });
    for (const step of ['create Till front', 'create ClusterRole clerk', 'update ConfigMap shop/theirs'])
      assert.ok(planned.includes(step), planned.join('\n'));
    assert.ok(!(await has(RECORD_PATH)) && !(await has(`${inShop}/configmaps/settings`)));
    assert.deepEqual(await stepsOf(folder, variables), planned);
    assert.deepEqual(await stepsOf(folder, variables), []);

    writeFileSync(join(folder, 'own/a.yaml'), configMap('settings', 'other') + configMap('theirs'));
    const plan = await run(folder, variables, { isPlan: true });
    assert.deepEqual(plan.steps, ['update ConfigMap shop/settings', 'remove ServiceAccount shop/bare']);
    assert.match(plan.diffs.join(), /word: other/);
    assert.deepEqual(plan.asked, []);

    for (const answer of [null, false]) {
      const { ok, steps, warnings } = await run(folder, {}, { answer });
      assert.deepEqual([ok, steps, warnings.length], [true, [], 3]);
    }
    const { steps, asked } = await run(folder, {});
    assert.equal(asked.length, 3);
    assert.deepEqual(steps, [
      ...['ClusterRole clerk', 'ServiceAccount shop/bare', 'ConfigMap shop/settings'].map((each) => `remove ${each}`),
      ...[
        'PersistentVolumeClaim shop/disk',
        'Secret shop/key',
        'CustomResourceDefinition tills.shop.example',
        'Till front',
      ].map((each) => `leave ${each}, which may hold data`),
    ]);
    const left = ['configmaps/settings', 'configmaps/theirs', 'secrets/key'].map((path) => has(`${inShop}/${path}`));
    assert.deepEqual(await Promise.all([...left, has(RECORD_PATH)]), [false, true, true, false]);
  });

  it('keep an object that moves to another manifest', async () => {
    const folder = folderWith({ 'old.yaml': configMap('moved'), 'new.yaml': configMap('moved') });
    await stepsOf(folder, { tsprov_manifests: ['old.yaml'] });
    const { steps, asked } = await run(folder, { tsprov_manifests: ['new.yaml'] });
    assert.deepEqual([steps, asked], [['finish applying the manifest new.yaml', 'forget the manifest old.yaml'], []]);
    assert.deepEqual(await stepsOf(folder, {}), ['remove ConfigMap default/moved']);
  });

  it("are not taken for leftovers of tsprov's own manifests", async () => {
    await stepsOf(folderWith({ 'a.yaml': configMap('calico-extra') }), { tsprov_manifests: ['a.yaml'] });
    const own = parseManifest(configMap('"calico-config", namespace: default'), '');
    assert.deepEqual((await inspectObjects(started.cluster, 'calico', own, /calico/)).steps, ['install calico']);
  });

  it("give the API's refusal with the add-on and its line", async () => {
    const folder = folderWith({ 'a.yaml': object('nowhere.example/v1', 'Thing', 'a') });
    const { findings } = await run(folder, { tsprov_manifests: ['a.yaml'] });
    assert.match(findings[0]!.message, /^the manifest a\.yaml: .*has no kind Thing/);
    assert.match(findings[0]!.source!, /all\.json/);
  });

  it('name the pod that fails, and are waited for again by the next run', async () => {
    const folder = folderWith({
      'web.yaml': deploymentText('web', 'web:1') + object('v1', 'ServiceAccount', 'default'),
    });
    const variables = { tsprov_manifests: [{ path: 'web.yaml', namespace: 'web' }] };
    const [deployment, pods] = ['/apis/apps/v1/namespaces/web/deployments/web', '/api/v1/namespaces/web/pods'];
    const running = run(folder, variables);
    await appears('/api/v1/namespaces/web/serviceaccounts/default', running);
    const spec = { nodeName: 'a', containers: [{ name: 'main', image: 'web:1' }] };
    await started.api.send('POST', pods, { metadata: { name: 'web-x', labels: { app: 'web' } }, spec });
    const state = { waiting: { reason: 'ErrImageNeverPull', message: 'no such image' } };
    await sleep(200);
    await report(`${pods}/web-x`, {
      containerStatuses: [{ name: 'main', image: '', imageID: '', restartCount: 0, state }],
    });
    assert.match((await running).findings[0]!.message, /^the manifest web\.yaml: web-x on a: ErrImageNeverPull/);

    await report(deployment, {
      observedGeneration: 1,
      replicas: 1,
      updatedReplicas: 1,
      readyReplicas: 1,
      availableReplicas: 1,
    });
    assert.deepEqual(await stepsOf(folder, variables), ['finish applying the manifest web.yaml']);
    assert.deepEqual(await stepsOf(folder, variables), []);
  });

  it("render a chart for the cluster's APIs, and keep the passwords and certificates that it made", async () => {
    const made = `{{ $ca := genCA "ca" 365 }}{{ $own := genSignedCert .Values.host nil (list .Values.host) 365 $ca }}
      {"apiVersion": "v1", "kind": "List", "items": [
        {apiVersion: v1, kind: Secret, metadata: {name: made}, stringData: {password: "{{ randAlpha 20 }}", host: {{ .Values.host }} },
          data: {ca.crt: {{ b64enc $ca.Cert }}, tls.crt: {{ b64enc $own.Cert }}, tls.key: {{ b64enc $own.Key }} }},
        {apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: made}, webhooks: [
          {name: a.b.example, sideEffects: None, admissionReviewVersions: [v1],
            clientConfig: {caBundle: {{ b64enc $ca.Cert }}, service: {name: a, namespace: db}}}]}]}`;
    const seen = `{{ .Capabilities.APIVersions.Has "policy/v1/PodDisruptionBudget" }} {{ .Capabilities.KubeVersion }} {{ .Values.text }}`;
    const folder = folderWith(chartFiles('db', { 'made.yaml': made, 'seen.yaml': configMap('seen', seen) }));
    const text = "$(x) 'a' ü";
    const chart = (host: string) => ({
      tsprov_charts: [{ name: 'db', namespace: 'db', chart: 'db', values: { host, text } }],
    });
    const installed = async () => {
      const { data } = await read('/api/v1/namespaces/db/secrets/made');
      const { webhooks } = await read('/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations/made');
      assert.equal(webhooks[0].clientConfig.caBundle, data['ca.crt']);
      return data;
    };
    assert.deepEqual(await stepsOf(folder, chart('one')), ['install the chart db/db']);
    assert.equal((await read('/api/v1/namespaces/db/configmaps/seen')).data.word, `true v1.34.3 ${text}`);
    const first = await installed();
    assert.deepEqual(await stepsOf(folder, chart('one')), []);
    const { steps, diffs } = await run(folder, chart('two'));
    assert.deepEqual(steps.sort(), ['update Secret db/made', 'update ValidatingWebhookConfiguration made']);
    assert.ok(!diffs.join().includes(first.password));
    const second = await installed();
    assert.deepEqual([second.password, atob(second.host)], [first.password, 'two']);
    assert.notEqual(second['tls.crt'], first['tls.crt']);
  });

  it("run a chart's hooks around its objects, and stop at one that fails", async () => {
    const folder = folderWith(
      chartFiles('app', {
        'main.yaml': configMap('main', '{{ .Values.word }}'),
        'prepare.yaml': job('prepare', 'helm.sh/hook: pre-install, helm.sh/hook-delete-policy: hook-succeeded'),
        'migrate.yaml': job('migrate', 'helm.sh/hook: post-upgrade'),
        'test.yaml': job('test', 'helm.sh/hook: test'),
      }),
    );
    const chart = (word: string) => ({
      tsprov_charts: [{ name: 'app', namespace: 'app', chart: './app', values: { word } }],
    });
    const [jobs, main] = ['/apis/batch/v1/namespaces/app/jobs', '/api/v1/namespaces/app/configmaps/main'];
    const end = (name: string, ...types: string[]) => {
      const [now, conditions] = [
        new Date().toISOString(),
        types.map((type) => ({ type, status: 'True', message: type })),
      ];
      return report(`${jobs}/${name}`, {
        startTime: now,
        conditions,
        ...(types.includes('Complete') && { completionTime: now }),
      });
    };
    let running = run(folder, chart('a'));
    await appears(`${jobs}/prepare`, running);
    await sleep(500);
    assert.equal(await has(main), false);
    await end('prepare', 'SuccessCriteriaMet', 'Complete');
    assert.deepEqual([(await running).findings, await has(main), await started.api.list(jobs)], [[], true, []]);
    assert.deepEqual(await stepsOf(folder, chart('a')), []);

    running = run(folder, chart('b'));
    await appears(`${jobs}/migrate`, running);
    assert.equal((await read(main)).data.word, 'b');
    await end('migrate', 'FailureTarget', 'Failed');
    assert.equal((await running).findings[0]!.message, 'the chart app/app: Job app/migrate has failed');

    const failed = (await read(`${jobs}/migrate`)).metadata.uid;
    running = run(folder, chart('b'));
    while ([failed, undefined].includes((await read(`${jobs}/migrate`))?.metadata.uid)) await sleep(30);
    await end('migrate', 'SuccessCriteriaMet', 'Complete');
    assert.deepEqual((await running).steps, ['finish applying the chart app/app']);
    rmSync(join(folder, 'app'), { recursive: true });
    assert.deepEqual(await stepsOf(folder, {}), ['remove Job app/migrate', 'remove ConfigMap app/main']);
  });

  describe('that are built in and turned off', () => {
    const folder = folderWith({});
    const objectsOf = (name: keyof typeof ADD_ONS, more = '') => {
      const { namespace, deployment } = ADD_ONS[name];
      const text = object('v1', 'Namespace', namespace) + `---${deploymentText(deployment, 'a:v1.0.0')}${more}`;
      return parseManifest(text, '').map((each) => ({ ...each, metadata: { ...each.metadata, namespace } }));
    };
    const install = (objects, manager?: string) => applyObjects(started.cluster, started.api, objects, manager);

    it('stay if another tool made them, even after tsprov has applied its own over them', async () => {
      const objects = objectsOf('metrics_server').slice(1);
      await started.api.send('POST', '/apis/apps/v1/namespaces/kube-system/deployments', objects[0]);
      assert.deepEqual(await stepsOf(folder, {}), []);
      await install(objects);
      assert.deepEqual(await stepsOf(folder, {}), []);
    });

    it('go with a yes, but for their definitions and Secrets', async () => {
      const secret = object('v1', 'Secret', 'cert-manager-ca', 'data: {a: YQ==}');
      await install(
        objectsOf('cert_manager', configMap('cert-manager') + secret + definition('cert-manager.io', 'Issuer')),
      );
      await install(objectsOf('cert_manager', configMap('cert-manager-theirs')).slice(2), 'kubectl');
      assert.deepEqual(await stepsOf(folder, { cert_manager_enabled: true }), []);
      const { steps, warnings } = await run(folder, {}, { answer: null });
      assert.deepEqual(steps, []);
      assert.match(warnings.join(), /--yes, apply would remove cert-manager/);
      const removed = ['ConfigMap', 'Deployment'].map((kind) => `remove ${kind} cert-manager/cert-manager`);
      assert.deepEqual(await stepsOf(folder, {}), removed);
      assert.deepEqual(await stepsOf(folder, {}), []);
    });

    it('stay while a volume has their class', async () => {
      await install(
        objectsOf('local_path_provisioner', object('storage.k8s.io/v1', 'StorageClass', 'disks', 'provisioner: a.b/c')),
      );
      const spec = {
        storageClassName: 'disks',
        accessModes: ['ReadWriteOnce'],
        capacity: { storage: '1Gi' },
        hostPath: { path: '/a' },
      };
      await started.api.send('POST', '/api/v1/persistentvolumes', { metadata: { name: 'held' }, spec });
      const { steps, warnings } = await run(folder, {});
      assert.deepEqual(steps, []);
      assert.match(warnings.join(), /stays while it has the volumes held/);
      await started.api.patch('/api/v1/persistentvolumes/held', { spec: { storageClassName: 'other' } });
      assert.deepEqual(await stepsOf(folder, {}), [
        'remove StorageClass disks',
        'remove Deployment local-path-storage/local-path-provisioner',
      ]);
    });

    it('stay while a Service has one of their addresses', async () => {
      const kinds = ADD_ONS.metallb.resources!.kinds;
      const definitions = kinds.map(({ apiVersion, kind }) => definition('metallb.io', kind, apiVersion.split('/')[1]));
      await install(objectsOf('metallb', definitions.join('')));
      const settings = {
        ...started.cluster.settings,
        metallb_config: { address_pools: { a: { ip_range: ['192.0.2.0/30'] } } },
      };
      const cluster = { ...started.cluster, settings } as typeof started.cluster;
      await (await inspectAddOnResources(cluster, 'metallb')).apply(cluster);
      const metadata = { name: 'shop', annotations: { 'metallb.io/ip-allocated-from-pool': 'a' } };
      await started.api.send('POST', '/api/v1/namespaces/default/services', {
        metadata,
        spec: { ports: [{ port: 80 }] },
      });
      assert.deepEqual(await stepsOf(folder, {}), []);
      await started.api.delete('/api/v1/namespaces/default/services/shop');
      assert.deepEqual(await stepsOf(folder, {}), [
        'remove IPAddressPool metallb-system/a',
        'remove Deployment metallb-system/controller',
      ]);
    });
  });
});
