import assert from 'node:assert/strict';
import { join } from 'node:path';
import { imageArchives, isControlPlaneArchive, lackingArchives } from '../../../src/cluster/supply/artifacts/images.js';
import { inputError, scratchFiles } from '../../support/scratch-files.js';
import { sha256, tarball } from './publisher.js';

const digest = (seed: string) => `sha256:${sha256(seed)}`;

describe('image archives', () => {
  const oci = (annotations: object) =>
    tarball(
      { 'index.json': JSON.stringify({ manifests: [{ digest: digest('manifest'), annotations }] }) },
      { gzip: false, members: ['.'] },
    );

  it('reads OCI and docker archives in a folder, compressed or not', async () => {
    const RepoTags = ['busybox:1', 'team/app:2', 'localhost/app:3', 'registry.test:5000/app:4'];
    const dir = scratchFiles({
      'a.tar': oci({ 'io.containerd.image.name': 'registry.k8s.io/kube-scheduler:v1' }),
      'b.tar.gz': tarball({ 'manifest.json': JSON.stringify([{ Config: `${sha256('config')}.json`, RepoTags }]) }),
      '._a.tar': 'left by macOS',
      'README.md': 'not an archive',
    });
    const archives = await imageArchives([dir, join(dir, 'a.tar')]);
    const fullNames = ['docker.io/library/busybox:1', 'docker.io/team/app:2', ...RepoTags.slice(2)];
    assert.deepEqual(
      archives.map(({ images }) => images),
      [
        [{ name: 'registry.k8s.io/kube-scheduler:v1', digest: digest('manifest') }],
        fullNames.map((name) => ({ name, digest: digest('config') })),
      ],
    );
    assert.deepEqual(archives.map(isControlPlaneArchive), [true, false]);
  });

  it('has none when the variable is unset', async () => {
    for (const unset of [undefined, '', []]) assert.deepEqual(await imageArchives(unset), []);
  });

  for (const [name, message] of [
    ['absent.tar', /no such file/],
    ['text.tar', /not an image archive/],
    ['nameless.tar', /names no image/],
    ['empty', /has no \.tar/],
  ] as const) {
    it(`refuses ${name}`, async () => {
      const nameless = oci({ 'org.opencontainers.image.ref.name': 'latest' });
      const dir = scratchFiles({ 'text.tar': 'text '.repeat(200), 'nameless.tar': nameless, 'empty/notes': '' });
      await assert.rejects(imageArchives(join(dir, name)), inputError(name, message));
    });
  }

  const row = (name: string, target: string) =>
    `${name}  application/json  ${digest(target)}  2.0 MiB  linux/amd64  -\n`;
  for (const [when, listing, isLacking] of [
    ['containerd has nothing', '', true],
    ['the name has that manifest', row('app:1', 'wanted'), false],
    ['the name has another manifest', row('app:1', 'old'), true],
    ['only another name has that manifest', row('app:2', 'wanted'), true],
    ['the name has that configuration', row('app:1', 'made') + row(digest('wanted'), 'made'), false],
    ['that configuration belongs to another image', row('app:1', 'old') + row(digest('wanted'), 'made'), true],
  ] as const) {
    it(`${isLacking ? 'sends' : 'skips'} an archive when ${when}`, () => {
      const archive = { name: 'a.tar', path: '/a.tar', size: 1, images: [{ name: 'app:1', digest: digest('wanted') }] };
      assert.deepEqual(lackingArchives([archive], listing), isLacking ? [archive] : []);
    });
  }
});
