// Kubespray's own playbooks under both tools, each on its own fresh hosts. The comparison reads their output from
// TSPROV_TEST_LOGS, if that is set, so `--grep` can repeat one tool's half alone.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { outagesDuring } from '../support/api-watch.js';
import { mitogenSettings } from '../support/mitogen.js';
import { scratchFiles } from '../support/scratch-files.js';
import { awaitSystemPods, identityOf, kubectlOn } from '../support/takeover.js';
import { mustSucceed } from '../support/tsprov.js';
import { threeContainers, twoGuests, type KubesprayHosts } from './hosts.js';
import { kubespraySite, type Site, type Tool } from './site.js';
import { recapIn, statusesIn } from './statuses.js';

const RUNS = ['fresh', 'scale', 'remove', 'reset'] as const;
type Run = (typeof RUNS)[number] | 'again';

let logs = process.env.TSPROV_TEST_LOGS;
const logOf = (run: Run, label: string) => join((logs ??= scratchFiles({})), `${run}.${label}.log`);

function lifeUnder(tool: Tool, kind: 'containers' | 'guests', label: string = tool) {
  const isEmulated = kind === 'guests';
  const startHosts = isEmulated ? twoGuests : threeContainers;
  let hosts: KubesprayHosts;
  let site: Site;
  before(async () => (site = await kubespraySite((hosts = await startHosts()))));
  after(() => Promise.all([site?.stop(), hosts?.remove()]));

  const apply = () => mustSucceed(['apply', '-i', site.lab.inventory]);
  const firstWorkers = () => site.groups.workers.slice(0, -1);

  async function assertNodes(workers: readonly string[]) {
    const names = await kubectlOn(site.lab, 'node1', 'get nodes -o jsonpath={.items[*].metadata.name}');
    assert.deepEqual(names.split(' '), [...new Set([...site.groups.controlPlane, ...workers])]);
  }

  async function play(run: Run, playbook: string, ...more: string[]) {
    const { output, seconds } = await site.play(tool, [playbook, ...more], logOf(run, label));
    console.log([`${playbook}: ${seconds.toFixed(0)} s`, ...recapIn(output)].map((line) => `      ${line}`).join('\n'));
  }

  it('builds a cluster', async () => {
    site.listWorkers(firstWorkers());
    await play('fresh', 'cluster.yml');
    await awaitSystemPods(site.lab);
    await assertNodes(firstWorkers());
  });

  it('adds a worker', async () => {
    site.listWorkers(site.groups.workers);
    await play('scale', 'scale.yml');
    await assertNodes(site.groups.workers);
    await awaitSystemPods(site.lab);
  });

  it('leaves a cluster that apply takes over with no restart', async () => {
    const before = await identityOf(site.lab);
    // Asking an emulated server as often as a real one would itself bring it down.
    const outages = await outagesDuring(site.lab, ['node1'], apply, isEmulated ? 3000 : undefined);
    assert.deepEqual(await identityOf(site.lab), before);
    assert.deepEqual(outages, []);
  });

  // A restart of the control plane and a third long playbook are left to the quick hosts.
  if (!isEmulated) {
    it('runs on it again, also after a renewal by tsprov', async () => {
      assert.equal((await apply()).changed, 0);
      await mustSucceed(['certs', 'renew', '-i', site.lab.inventory]);
      await play('again', 'cluster.yml');
      await awaitSystemPods(site.lab);
      await apply();
    });
  }

  it('removes a node', async () => {
    const variables = { node: site.groups.workers.at(-1), skip_confirmation: true };
    await play('remove', 'remove-node.yml', '-e', JSON.stringify(variables));
    await assertNodes(firstWorkers());
  });

  it('resets the hosts', async () => {
    await play('reset', 'reset.yml', '-e', 'reset_confirmation=yes');
    assert.equal(await site.lab.output('node1', 'ls /etc/kubernetes /etc/etcd.env; pidof etcd kubelet; true'), '');
  });
}

describe('kubespray v2.30.0', function () {
  this.timeout(2 * 3_600_000);
  describe('on containers under tsprov', () => lifeUnder('tsprov', 'containers', 'containers'));
  describe('on guests under tsprov', () => lifeUnder('tsprov', 'guests'));
  // An emulated processor takes seconds to load each module's Python anew. Mitogen keeps it loaded.
  const peer = mitogenSettings() ? 'mitogen' : 'ansible';
  describe('on guests under ansible', () => lifeUnder(peer, 'guests', 'ansible'));

  describe('gives each task the same status under both', () => {
    for (const run of RUNS) {
      it(run, () => {
        const [expected, actual] = ['ansible', 'tsprov'].map((tool) =>
          statusesIn(readFileSync(logOf(run, tool), 'utf8')),
        );
        assert.ok(expected!.length > 50);
        assert.deepEqual(actual, expected);
      });
    }
  });
});
