import assert from 'node:assert/strict';
import { join } from 'node:path';
import { artifactFor } from '../../src/cluster/spec/versions/catalog.js';
import { imageArchives, importImages, missingImages } from '../../src/cluster/supply/artifacts/images.js';
import { missingPrograms, pushFile } from '../../src/cluster/supply/artifacts/push.js';
import { ArtifactStore } from '../../src/cluster/supply/artifacts/store.js';
import { startPulls } from '../../src/cluster/supply/pull-ahead.js';
import { connectEngine, engineTraits } from '../../src/lab/engine.js';
import { testImage } from '../../src/lab/index.js';
import { ConnectionPool } from '../../src/transport/pool.js';
import { sha256, tarball } from '../cluster/artifacts/publisher.js';
import { labVariable, rootOn } from '../support/lab-hosts.js';
import { useLab } from '../support/lab.js';
import { LOGIN, pushImage, startRegistry } from '../support/registry.js';
import { scratchFiles } from '../support/scratch-files.js';

describe('artifacts on a node', function () {
  this.timeout(300_000);
  const binDir = '/usr/local/bin';
  const settings = { bin_dir: binDir, containerd_snapshotter: 'overlayfs' };
  const pool = new ConnectionPool();
  after(() => pool.close());
  const lab = useLab({ kind: 'node', nodes: 1 });
  const host = () => rootOn(pool, lab(), 'node1');
  const variable = (name: string) => labVariable(lab(), 'node1')(name);
  const architecture = async () => (await engineTraits(await connectEngine())).architecture;
  const testArchives = () => imageArchives(join(variable('tsprov_image_archives') as string, 'busybox.tar'));

  it('lacks every image while there is no containerd', async () => {
    assert.equal((await missingImages(host(), await testArchives(), binDir)).length, 1);
  });

  it('installs programs that run, and sends them once', async () => {
    const artifact = artifactFor('containerd', { architecture: await architecture(), glibc: '2.36' }, variable);
    const missing = () => missingPrograms(host(), new ArtifactStore(), artifact, binDir);
    for (const file of await missing()) await pushFile(host(), file, file.destination, 0o755);
    assert.ok((await lab().output('node1', 'containerd --version')).includes(artifact.version));
    assert.deepEqual(await missing(), []);
    await lab().output('node1', 'systemd-run --unit containerd --property Type=notify containerd');
  });

  it('imports an image once', async () => {
    const archives = await testArchives();
    await importImages(host(), await missingImages(host(), archives, binDir), settings);
    assert.ok((await lab().output('node1', 'ctr -n k8s.io images list -q')).split('\n').includes(testImage));
    assert.deepEqual(await missingImages(host(), archives, binDir), []);
  });

  it('replaces an image from a compressed `docker save` only when it was rebuilt', async () => {
    async function saved(content: string) {
      const layer = tarball({ file: content }, { gzip: false });
      const rootfs = { type: 'layers', diff_ids: [`sha256:${sha256(layer)}`] };
      const config = JSON.stringify({ architecture: await architecture(), os: 'linux', rootfs });
      const Config = `${sha256(config)}.json`;
      const manifest = JSON.stringify([{ Config, RepoTags: ['app:1'], Layers: ['layer.tar'] }]);
      const archive = tarball({ [Config]: config, 'layer.tar': layer, 'manifest.json': manifest });
      return imageArchives(scratchFiles({ 'app.tgz': archive }));
    }
    const [first, rebuilt] = [await saved('first'), await saved('rebuilt')];
    await importImages(host(), first, settings);
    // containerd adds the name by configuration digest a moment after the import.
    await lab().output(
      'node1',
      `until ctr -n k8s.io images list -q | grep -x ${first[0]!.images[0]!.digest}; do sleep 0.1; done`,
    );
    assert.deepEqual(await missingImages(host(), [...first, ...rebuilt], binDir), rebuilt);
  });

  it('pulls ahead with the logins that containerd has, past an image that cannot be had', async () => {
    const open = await startRegistry();
    const registry = await startRegistry('basic', open.storage, lab().gateway);
    try {
      const name = `team/${'long'.repeat(30)}:1`;
      await pushImage(open, name, [await architecture()]);
      const cri = '[plugins."io.containerd.grpc.v1.cri".registry';
      await lab().output(
        'node1',
        `mkdir -p /etc/containerd/certs.d/${registry.host}; cd /etc/containerd
        printf 'server = "${registry.url}"\\n[host]\\n' > certs.d/${registry.host}/hosts.toml
        printf '%s\n' 'version = 2' '${cri}]' 'config_path = "/etc/containerd/certs.d"' '${cri}.configs."${registry.host}".auth]' \
          'username = "${LOGIN.username}"' 'password = "${LOGIN.password}"' > config.toml
        systemctl restart containerd`,
      );
      await startPulls({ name: 'node1', remote: host() }, [`${registry.host}/absent:1`, `${registry.host}/${name}`]);
      await lab().output('node1', 'while systemctl -q is-active tsprov-pull-images; do sleep 0.1; done');
      assert.ok((await lab().output('node1', 'ctr -n k8s.io images list -q')).includes(`${registry.host}/${name}`));
    } finally {
      await Promise.all([open.stop(), registry.stop()]);
    }
  });
});
