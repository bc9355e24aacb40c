// Kubespray's own playbooks under both tools, each on its own fresh hosts. TSPROV_TEST_LOGS names a folder for the output.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { outagesDuring } from '../support/api-watch.js';
import { useLab } from '../support/lab.js';
import { awaitSystemPods, identityOf, kubectlOn } from '../support/takeover.js';
import { mustSucceed } from '../support/tsprov.js';
import { KUBESPRAY_LAB, kubespraySite, type Tool } from './site.js';
import { recapIn, statusesIn } from './statuses.js';

const RUNS = ['fresh', 'unchanged', 'scale', 'remove', 'reset'] as const;
const outputs = { tsprov: new Map<string, string>(), ansible: new Map<string, string>() };

function lifeUnder(tool: Tool) {
  const lab = useLab(KUBESPRAY_LAB);
  const nodes = () => kubectlOn(lab(), 'node1', 'get nodes -o jsonpath={.items[*].metadata.name}');
  let site: Awaited<ReturnType<typeof kubespraySite>>;
  before(async () => (site = await kubespraySite(lab())));
  after(() => site?.stop());

  async function play(run: (typeof RUNS)[number], playbook: string, ...more: string[]) {
    const { output, seconds } = await site.play(tool, playbook, ...more);
    outputs[tool].set(run, output);
    if (process.env.TSPROV_TEST_LOGS) writeFileSync(join(process.env.TSPROV_TEST_LOGS, `${run}.${tool}.log`), output);
    console.log([`${playbook}: ${seconds.toFixed(0)} s`, ...recapIn(output)].map((line) => `      ${line}`).join('\n'));
  }

  it('builds a cluster', async () => {
    site.listWorkers('node2');
    await play('fresh', 'cluster.yml');
    await awaitSystemPods(lab());
    assert.equal(await nodes(), 'node1 node2');
    await play('unchanged', 'cluster.yml');
  });

  it('adds a worker', async () => {
    site.listWorkers('node2', 'node3');
    await play('scale', 'scale.yml');
    assert.equal(await nodes(), 'node1 node2 node3');
    await awaitSystemPods(lab());
  });

  it('leaves a cluster that apply takes over with no restart', async () => {
    const before = await identityOf(lab());
    const apply = () => mustSucceed(['apply', '-i', lab().inventory]);
    assert.equal(await outagesDuring(lab(), ['node1'], apply), 0);
    assert.deepEqual(await identityOf(lab()), before);
    assert.equal((await apply()).changed, 0);
  });

  it('leaves one that the playbook can run on again, also after a renewal by tsprov', async () => {
    await mustSucceed(['certs', 'renew', '-i', lab().inventory]);
    await site.play('tsprov', 'cluster.yml');
    await awaitSystemPods(lab());
    await mustSucceed(['apply', '-i', lab().inventory]);
  });

  it('removes a node', async () => {
    await play('remove', 'remove-node.yml', '-e', '{"node": "node3", "skip_confirmation": true}');
    assert.equal(await nodes(), 'node1 node2');
  });

  it('resets the hosts', async () => {
    await play('reset', 'reset.yml', '-e', 'reset_confirmation=yes');
    assert.equal(await lab().output('node1', 'ls /etc/kubernetes /etc/etcd.env; pidof etcd kubelet; true'), '');
  });
}

describe('kubespray v2.30.0', function () {
  this.timeout(3_600_000);
  for (const tool of ['tsprov', 'ansible'] as const) describe(`under ${tool}`, () => lifeUnder(tool));

  describe('gives each task the same status under both', () => {
    for (const run of RUNS) {
      it(run, () => {
        const expected = statusesIn(outputs.ansible.get(run)!);
        assert.ok(expected.length > 100);
        assert.deepEqual(statusesIn(outputs.tsprov.get(run)!), expected);
      });
    }
  });
});
