import assert from 'node:assert/strict';
import { outagesDuring } from '../support/api-watch.js';
import { eventually, kubectl, onEveryHost } from '../support/cluster.js';
import { Operator, warned } from '../support/day-two.js';
import { useLab } from '../support/lab.js';
import { awaitSystemPods, buildWithAnotherTool, identityOf, kubectlOn } from '../support/takeover.js';
import { blamed, mustSucceed, tsprovJson } from '../support/tsprov.js';

const SCHEDULER = '/etc/kubernetes/manifests/kube-scheduler.yaml';
const KEPT = ['--encryption-provider-config=', 'ETCD_SNAPSHOT_COUNT=12345', 'line_size = 12345', 'syncPeriod: 45s'];

const stepsOf = ({ changes }) => changes.flatMap(({ steps }) => steps) as string[];

describe("taking over a cluster in kubespray's layout", function () {
  this.timeout(900_000);
  this.bail(true);
  const lab = useLab({ kind: 'node', nodes: 3, packages: ['openssl'], kubeVersion: '1.33.4' });
  const get = (...words: string[]) => kubectl(lab(), 'get', ...words);
  const dns = () => get('-n', 'kube-system', 'deployments,services', '-o', 'jsonpath={..uid} {..image} {..clusterIP}');
  const runningSettings = () =>
    lab().output(
      'node1',
      `tr '\\0' '\\n' < /proc/$(pidof kube-apiserver)/cmdline; tr '\\0' '\\n' < /proc/$(pidof etcd)/environ
      cat /etc/containerd/config.toml; /usr/local/bin/kubectl get -n kube-system configmap kube-proxy -o jsonpath={.data}
      /usr/local/bin/kubectl get nodes -o jsonpath='{..capacity.pods}'`,
    );
  let operator: Operator, before: string[], dnsBefore: string;

  it('is diagnosed as healthy, and refused by every changing command but apply', async () => {
    await buildWithAnotherTool((operator = new Operator(lab())));
    await lab().output('node1', `sed -i -e 's/cpu: 100m/cpu: 111m/' ${SCHEDULER}`);
    await eventually(async () => assert.match(await kubectlOn(lab(), 'node1', 'get pods -A -o yaml'), /cpu: 111m/));
    await awaitSystemPods(lab());
    operator.set('as-built', { kube_profiling: false, event_ttl_duration: '2h', metrics_server_enabled: true });
    before = await identityOf(lab());
    await mustSucceed(operator.command('doctor'));
    for (const words of [['certs', 'renew'], ['reset'], ['remove-node', 'node2']])
      assert.deepEqual(blamed(await tsprovJson(operator.command(...words, '--yes'))), [
        'cluster-not-ours node1',
        'cluster-not-ours node2',
      ]);
  });

  it('needs --yes for a setting that restarts something, and changes nothing without it', async () => {
    const outcome = await tsprovJson(operator.apply('-e', 'kubelet_max_pods=88'));
    assert.deepEqual([blamed(outcome), outcome.changed], [['confirmation-required'], 0]);
    const { evidence } = outcome.findings.find(({ severity }) => severity === 'error')!;
    assert.deepEqual(
      evidence.map((line) => line.split(':')[0]),
      ['node2', 'node1'].map((name) => `this would restart kubelet.service on ${name}`),
    );
    assert.deepEqual(await onEveryHost(lab(), 'ls -d /var/lib/tsprov; true'), ['', '', '']);
  });

  it('needs it too for a static pod that a role replaces', async () => {
    const outcome = await tsprovJson(operator.apply('-e', 'nginx_image_tag=other'));
    assert.deepEqual([blamed(outcome), outcome.changed], [['confirmation-required'], 0]);
    assert.match(outcome.findings.at(-1)!.evidence.join(), /API proxy.* on node2/);
  });

  it('refuses a setting that would cut the pods off', async () => {
    for (const setting of ['enable_nodelocaldns=true', 'kube_encrypt_secret_data=false', 'dns_domain=other.test'])
      assert.deepEqual(blamed(await tsprovJson(operator.command('plan', '-e', setting))), ['setting-fixed'], setting);
  });

  it('restarts and upgrades nothing, while the API keeps answering', async () => {
    const steps = stepsOf(await mustSucceed(operator.command('plan')));
    assert.deepEqual(
      steps.filter((step) => /^(restart|start|drain|install|issue|rewrite|create the (\w+ )?(CA|key))/.test(step)),
      [],
    );
    const adopt = () => operator.withoutLoss(() => mustSucceed(operator.apply()));
    assert.deepEqual(await outagesDuring(lab(), ['node1'], adopt), []);
    assert.deepEqual(await identityOf(lab()), before);
    assert.equal(await kubectl(lab(), 'get', 'secret', 'kept', '-o', 'jsonpath={.data.word}'), btoa('sesame'));
    const images = await kubectlOn(
      lab(),
      'node1',
      'get deployment -n kube-system metrics-server -o jsonpath={..image}',
    );
    assert.equal(images, 'theirs');
  });

  it('keeps its version, although tsprov has a newer default', async () => {
    assert.equal(await get('nodes', '-o', 'jsonpath={..kubeletVersion}'), 'v1.33.4 v1.33.4');
    dnsBefore = await dns();
  });

  it('reports only a drop-in that is newer than the takeover, and restarts nothing for either', async () => {
    const folder = '/etc/systemd/system/kubelet.service.d';
    const onBoth = (script: string) => Promise.all(['node1', 'node2'].map((host) => lab().output(host, script)));
    await onBoth(`mkdir -p ${folder}; echo '[Service]' > ${folder}/a.conf`);
    await lab().output('node1', `touch -d yesterday ${folder}/a.conf`);
    const plan = await mustSucceed(operator.command('plan'));
    assert.deepEqual([warned(plan, 'unit-drop-in'), stepsOf(plan)], [['node2'], []]);
    await onBoth(`rm ${folder}/a.conf`);
  });

  it('edits what the inventory states, one node at a time, and keeps the rest', async () => {
    operator.set('changed', {
      kubelet_max_pods: 88,
      containerd_enable_unprivileged_ports: true,
      kube_apiserver_request_timeout: '45s',
      kube_proxy_masquerade_all: true,
      etcd_max_wals: 7,
    });
    const { progress } = await operator.withoutLoss(() => mustSucceed(operator.apply()));
    assert.doesNotMatch(progress, /restart kube-(scheduler|controller)/);
    const found = await runningSettings();
    const changed = [
      '--request-timeout=45s',
      'ETCD_MAX_WALS=7',
      'enable_unprivileged_ports = true',
      'masqueradeAll: true',
      '88 88',
    ];
    for (const text of [...changed, ...KEPT]) assert.ok(found.includes(text), text);
  });

  // The cluster's later life would take `npm test` past its half hour.
  if (process.env.TSPROV_TEST_SELECTION === 'default') return;

  it('undoes the settings whose lines are removed, and keeps those that kubespray applied', async () => {
    operator.set('as-built');
    operator.set('changed', { kubelet_max_pods: 88 });
    await operator.withoutLoss(() => mustSucceed(operator.apply()));
    const found = await runningSettings();
    for (const text of ['--request-timeout=45s', 'ETCD_MAX_WALS=7', 'unprivileged_ports = true', 'masqueradeAll: true'])
      assert.ok(!found.includes(text), text);
    for (const text of [...KEPT, '--event-ttl=2h', '88 88']) assert.ok(found.includes(text), text);
    const record = await lab().output('node1', 'stat -c %a /var/lib/tsprov/edits.json; cat /var/lib/tsprov/edits.json');
    assert.match(record, /^600\n.*maxPods/);
    assert.doesNotMatch(record, /MAX_WALS|request-timeout/);
    await operator.assertSettled();
  });

  it('gains members and a control-plane host, which take the settings of their peers', async () => {
    operator.list({ etcd: [1, 2, 3], controlPlane: [1, 3], workers: [1, 2, 3] });
    await operator.withoutLoss(() => mustSucceed(operator.apply()));
    assert.equal(await get('node', 'node3', '-o', 'jsonpath={..kubeletVersion} {..capacity.pods}'), 'v1.33.4 88');
    assert.equal(await kubectlOn(lab(), 'node3', 'get secret kept -o jsonpath={.data.word}'), btoa('sesame'));
    const files = await lab().output('node3', 'cat /etc/etcd.env /etc/kubernetes/manifests/*; ls /var/lib/kubelet');
    for (const text of ['ETCD_SNAPSHOT_COUNT=12345', '--event-ttl=2h', 'kubescheduler-config', 'config.yaml'])
      assert.ok(files.includes(text), text);
    assert.match(
      await lab().output('node2', 'cat /etc/nginx/nginx.conf'),
      RegExp(`${lab().host('node3').address}:6443`),
    );
  });

  it('has its certificates renewed with the names that they had', async () => {
    const serving = () =>
      lab().output('node1', 'openssl x509 -noout -serial -ext subjectAltName -in /etc/kubernetes/ssl/apiserver.crt');
    const [before] = (await serving()).split('\n');
    await operator.withoutLoss(() => mustSucceed(operator.command('certs', 'renew')));
    assert.match(await serving(), RegExp(`^(?!${before})[^]*DNS:api.example.test`));
    await lab().output('node1', 'cmp /root/.kube/config /etc/kubernetes/admin.conf');
  });

  it('is upgraded with its own DNS, and a warning about its Calico', async () => {
    operator.wantNewestVersions();
    const outcome = await operator.withoutLoss(() => mustSucceed(operator.apply()));
    assert.ok(outcome.findings.some(({ code }) => code === 'network-plugin-outdated'));
    assert.match(await get('nodes', '-o', 'jsonpath={..kubeletVersion}'), /^(v1\.34\.\d+ ?){3}$/);
    assert.doesNotMatch(await get('pods', '-n', 'kube-system', '-o', 'jsonpath={..image}'), /v1\.33/);
    assert.match(
      await get('-n', 'kube-system', 'configmap', 'kubeadm-config', '-o', 'yaml'),
      /kubernetesVersion: v1\.34/,
    );
    assert.equal(await dns(), dnsBefore);
    assert.match(await lab().output('node1', `cat ${SCHEDULER}`), /image: \S+v1\.34[^]*cpu: 111m/);
  });

  it('loses the host that it was built on, with its keys and programs', async () => {
    const outcome = await mustSucceed(operator.command('remove-node', 'node1', '--yes'));
    assert.deepEqual(warned(outcome, 'removal-incomplete'), []);
    operator.list({ etcd: [2, 3], controlPlane: [3], workers: [2, 3] });
    await operator.assertSettled();
    const left =
      'ls -d /etc/kubernetes /etc/ssl/etcd /usr/local/bin/kube* /usr/local/bin/etcd* /root/.kube/config; pidof etcd kubelet; true';
    assert.equal(await lab().output('node1', left), '');
    const told = await get('configmaps', '-A', '-o', 'yaml');
    assert.doesNotMatch(told, RegExp(`${lab().host('node1').address}:`));
  });
});
