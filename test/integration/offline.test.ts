import assert from 'node:assert/strict';
import { cpSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { connectEngine, engineTraits } from '../../src/lab/engine.js';
import { testImage } from '../../src/lab/index.js';
import { inventoryText } from '../../src/lab/inventory-files.js';
import { mustRun } from '../docs/shell.js';
import { eventually } from '../support/cluster.js';
import { labVariable } from '../support/lab-hosts.js';
import { mirrorLabArtifacts } from '../support/lab-mirror.js';
import { useLab } from '../support/lab.js';
import { packCheckout } from '../support/package.js';
import { PlainUser } from '../support/plain-user.js';
import { scratchFiles } from '../support/scratch-files.js';
import { blamed, mustSucceed, tsprovJson } from '../support/tsprov.js';

describe('an offline install from the package and a bundle, by a user who is not root', function () {
  this.timeout(600_000);
  this.bail(true);
  const user = new PlainUser();
  before('install the package', async () => {
    const tarball = await packCheckout(user.home);
    user.own();
    await mustRun(`mkdir -p global/lib && npm install -g --offline ./${tarball}`, user.in('.'));
  });
  const lab = useLab({ kind: 'node', nodes: 1 });
  const file = join(user.home, 'cluster.tar');
  const emptyCache = () => ({ env: { TSPROV_CACHE_DIR: scratchFiles({}) } });
  const asUser = (line: string) => mustRun(line, user.in('.'));
  const kubectl = (words: string) => asUser(`./kubectl --kubeconfig artifacts/admin.conf ${words}`);
  let inventory: string[], pinnedImage: string;

  it('is gathered from a file server and a registry, which then stop', async () => {
    const { architecture } = await engineTraits(await connectEngine());
    const mirror = await mirrorLabArtifacts(labVariable(lab(), 'node1'), architecture);
    writeFileSync(join(user.home, 'mirror.json'), JSON.stringify(mirror.variables));
    inventory = ['-i', lab().inventory, '-e', JSON.stringify(mirror.variables)];
    pinnedImage = `${testImage}@${mirror.digests.get(testImage)}`;
    const args = ['bundle', file, ...inventory, '--arch', architecture, '--image', pinnedImage];
    await mustSucceed(args, emptyCache()).finally(mirror.stop);
  });

  it('is refused before any change if it lacks an image', async () => {
    const outcome = await tsprovJson(
      ['apply', ...inventory, '--bundle', file, '-e', 'coredns_version=1.0.0'],
      emptyCache(),
    );
    assert.deepEqual([blamed(outcome), outcome.changed], [['bundle-incomplete'], 0]);
  });

  it('makes a cluster, and then finds nothing to change', async () => {
    // The lab's own folder and cache are not this user's to read.
    for (const name of ['keys', 'known_hosts', 'group_vars'])
      cpSync(join(lab().dir, name), join(user.home, name), { recursive: true });
    writeFileSync(join(user.home, 'hosts.yaml'), inventoryText(user.home, lab().hosts, lab().groups));
    cpSync(lab().kubectl, join(user.home, 'kubectl'));
    user.own();

    const flags = '-i hosts.yaml -e @mirror.json --bundle cluster.tar';
    await asUser(`tsprov apply ${flags}`);
    assert.match(await kubectl('get nodes'), /^node1 +Ready/m);
    assert.notEqual(statSync(join(user.home, 'artifacts/admin.conf')).uid, 0);
    await asUser(`TSPROV_CACHE_DIR=$PWD/empty tsprov plan ${flags} --exit-code`);
  });

  it("runs an image that is named by its index's digest, and has never tried a pull", async () => {
    await eventually(() => kubectl(`run pinned --image=${pinnedImage} -- sleep 600`), 30);
    await kubectl('wait --for=condition=Ready pod/pinned --timeout=90s');
    const log = await lab().output('node1', 'journalctl --unit containerd --no-pager');
    assert.match(log, /RunPodSandbox/);
    assert.doesNotMatch(log, /PullImage/);
  });
});
