import assert from 'node:assert/strict';
import { join } from 'node:path';
import { connectEngine, engineTraits } from '../../src/lab/engine.js';
import { testImage } from '../../src/lab/index.js';
import { eventually, kubectl } from '../support/cluster.js';
import { labVariable } from '../support/lab-hosts.js';
import { mirrorLabArtifacts } from '../support/lab-mirror.js';
import { useLab } from '../support/lab.js';
import { scratchFiles } from '../support/scratch-files.js';
import { blamed, mustSucceed, tsprovJson } from '../support/tsprov.js';

describe('an offline install from a bundle', function () {
  this.timeout(600_000);
  this.bail(true);
  const lab = useLab({ kind: 'node', nodes: 1 });
  const file = join(scratchFiles({}), 'cluster.tar');
  const emptyCache = () => ({ env: { TSPROV_CACHE_DIR: scratchFiles({}) } });
  let inventory: string[], pinnedImage: string;
  const offline = (command: string, ...more: string[]) => [command, ...inventory, '--bundle', file, ...more];

  it('is gathered from a file server and a registry, which then stop', async () => {
    const { architecture } = await engineTraits(await connectEngine());
    const mirror = await mirrorLabArtifacts(labVariable(lab(), 'node1'), architecture);
    inventory = ['-i', lab().inventory, '-e', JSON.stringify(mirror.variables)];
    pinnedImage = `${testImage}@${mirror.digests.get(testImage)}`;
    const args = ['bundle', file, ...inventory, '--arch', architecture, '--image', pinnedImage];
    await mustSucceed(args, emptyCache()).finally(mirror.stop);
  });

  it('is refused before any change if it lacks an image', async () => {
    const outcome = await tsprovJson(offline('apply', '-e', 'coredns_version=1.0.0'), emptyCache());
    assert.deepEqual([blamed(outcome), outcome.changed], [['bundle-incomplete'], 0]);
  });

  it('makes a cluster, and then finds nothing to change', async () => {
    await mustSucceed(offline('apply'), emptyCache());
    assert.match(await kubectl(lab(), 'get', 'nodes', '--no-headers'), /^node1 +Ready/);
    assert.deepEqual((await mustSucceed(offline('plan'), emptyCache())).changes, []);
  });

  it("runs an image that is named by its index's digest, and has never tried a pull", async () => {
    await eventually(() => kubectl(lab(), 'run', 'pinned', `--image=${pinnedImage}`, '--', 'sleep', '600'), 30);
    await kubectl(lab(), 'wait', '--for=condition=Ready', 'pod/pinned', '--timeout=90s');
    const log = await lab().output('node1', 'journalctl --unit containerd --no-pager');
    assert.match(log, /RunPodSandbox/);
    assert.doesNotMatch(log, /PullImage/);
  });
});
