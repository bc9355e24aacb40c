import assert from 'node:assert/strict';
import { outagesDuring } from '../support/api-watch.js';
import { kubectl, onEveryHost } from '../support/cluster.js';
import { Operator, warned } from '../support/day-two.js';
import { useLab } from '../support/lab.js';
import { buildWithAnotherTool, identityOf, kubectlOn } from '../support/takeover.js';
import { blamed, mustSucceed, tsprovJson } from '../support/tsprov.js';

const stepsOf = ({ changes }) => changes.flatMap(({ steps }) => steps) as string[];

describe("taking over a cluster in kubespray's layout", function () {
  this.timeout(600_000);
  this.bail(true);
  const lab = useLab({ kind: 'node', nodes: 2, packages: ['openssl'] });
  let operator: Operator, before: string[];

  it('is diagnosed as healthy, and refused by every changing command but apply', async () => {
    await buildWithAnotherTool((operator = new Operator(lab())));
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
      ['node1', 'node2'].map((name) => `this would restart kubelet.service on ${name}`),
    );
    assert.deepEqual(await onEveryHost(lab(), 'ls -d /var/lib/tsprov; true'), ['', '']);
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

  it('reports only a drop-in that is newer than the takeover, and restarts nothing for either', async () => {
    const folder = '/etc/systemd/system/kubelet.service.d';
    await onEveryHost(lab(), `mkdir -p ${folder}; echo '[Service]' > ${folder}/a.conf`);
    await lab().output('node1', `touch -d yesterday ${folder}/a.conf`);
    const plan = await mustSucceed(operator.command('plan'));
    assert.deepEqual([warned(plan, 'unit-drop-in'), stepsOf(plan)], [['node2'], []]);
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
    const found = await lab().output(
      'node1',
      `tr '\\0' '\\n' < /proc/$(pidof kube-apiserver)/cmdline; tr '\\0' '\\n' < /proc/$(pidof etcd)/environ
      cat /etc/containerd/config.toml; /usr/local/bin/kubectl get -n kube-system configmap kube-proxy -o yaml
      /usr/local/bin/kubectl get nodes -o jsonpath='{..capacity.pods}'`,
    );
    const changed = [
      '--request-timeout=45s',
      'ETCD_MAX_WALS=7',
      'enable_unprivileged_ports = true',
      'masqueradeAll: true',
      '88 88',
    ];
    const kept = ['--encryption-provider-config=', 'ETCD_SNAPSHOT_COUNT=12345', 'line_size = 12345', 'syncPeriod: 45s'];
    for (const text of [...changed, ...kept]) assert.ok(found.includes(text), text);
  });
});
