// The commands of the manual that need Kubernetes, as test/docs/places.ts sorts them. Each must exit with 0.
import assert from 'node:assert/strict';
import { statSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { connectEngine, engineTraits } from '../../src/lab/engine.js';
import { openLab, removeLab, type Lab } from '../../src/lab/index.js';
import { commandsFor } from '../docs/places.js';
import { mustRun, providePlaybooks, readersEnvironment } from '../docs/shell.js';
import { kubectl } from '../support/cluster.js';
import { cleanUpOnSignal } from '../support/lab-process.js';
import { firstBuildTimeoutMs, requireKubernetesLane } from '../support/lab.js';
import { scratchFiles } from '../support/scratch-files.js';

describe("the manual's commands for a lab and its Kubernetes", function () {
  this.timeout(600_000);
  const cwd = scratchFiles({});
  const dir = join(cwd, 'lab');
  let lab: Lab | undefined;
  let remove: () => Promise<unknown>;

  before(() => {
    remove = cleanUpOnSignal(() => removeLab(dir));
    requireKubernetesLane();
    // Every inventory becomes the lab's, and the kubeconfig is saved beside that.
    symlinkSync('lab/artifacts', join(cwd, 'artifacts'));
  });
  after(() => remove());

  /** Fills in the blanks, and makes the objects that the reader is taken to have. */
  async function prepared(text: string, running: Lab): Promise<string> {
    providePlaybooks(text, cwd);
    if (text.includes('get secrets')) await kubectl(running, 'create', 'secret', 'generic', 'a', '--from-literal=b=c');
    if (text.includes('deployment/my-app'))
      await kubectl(running, 'create', 'deployment', 'my-app', '--image=my-app', '--replicas=0');
    if (text.startsWith('ssh '))
      return text.replace('DIR', 'lab').replace('HOST', '-F lab/ssh_config node1').replace('FILE', '/etc/hostname');
    // The lab has programs for its own processor alone.
    return text.replace(/--arch \S+/, `--arch ${(await engineTraits(await connectEngine())).architecture}`);
  }

  const commands = commandsFor('cluster', {
    inventory: 'lab/hosts.yaml',
    first: [/^tsprov lab up/, /^tsprov plan -i \S+$/, /^tsprov apply -i \S+$/],
    last: [/^tsprov bundle/, /--bundle/, /^tsprov lab down/],
  });
  for (const { text, source } of commands) {
    it(`${text} (${source})`, async function () {
      if (text.startsWith('tsprov lab up')) {
        this.timeout(firstBuildTimeoutMs);
        await mustRun(text, { cwd, env: readersEnvironment() });
        lab = await openLab(dir);
        return assert.deepEqual(await lab.runningHosts(), ['node1', 'node2', 'node3']);
      }
      assert.ok(lab, 'the lab has not started');
      const variables = { ANSIBLE_INVENTORY: lab.inventory, KUBECONFIG: lab.kubeconfig, KUBECACHEDIR: `${cwd}/cache` };
      const env = readersEnvironment(variables, dirname(lab.kubectl));
      const output = await mustRun(await prepared(text, lab), { cwd, env });

      if (text.endsWith('get nodes')) assert.equal(output.match(/^node\d +Ready/gm)?.length, 3, output);
      if (text.startsWith('tsprov lab down')) assert.match(output, /Removed 3 hosts/);
      for (const [, file] of text.matchAll(/ (?:--report|--junit|--events|bundle|>) ([^\s-]\S*)/g))
        assert.ok(statSync(join(cwd, file!)).size > 0, file);
    });
  }
});
