// The folder of TSPROV_TEST_MIRROR in the place of the publishers. docs/lab.md has its layout.
import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { Readable } from 'node:stream';
import { json } from 'node:stream/consumers';
import { imageArchives } from '../../src/cluster/supply/artifacts/images.js';
import { memberContent, tarMembers } from '../../src/cluster/supply/bundle/tar-format.js';
import { compareVersions, minorRelease } from '../../src/cluster/spec/versions/compare.js';
import { releasesOf } from '../../src/cluster/spec/versions/lookup.js';
import { chooseRoute } from '../../src/lab/route.js';
import { serve } from '../support/registry.js';

export const MIRROR = process.env.TSPROV_TEST_MIRROR && resolve(process.env.TSPROV_TEST_MIRROR);

/** Fails the enclosing suite at once if neither the mirror nor the publishers can serve it. */
export function requireComponents(): void {
  before('find the components', async function () {
    this.timeout(30_000);
    const hasThem = MIRROR || (await chooseRoute({})) === 'publishers';
    assert.ok(hasThem, 'The publishers are out of reach. Set TSPROV_TEST_MIRROR, as docs/lab.md describes.');
  });
}

/** The newest Kubernetes that can be had, and one of the minor release before it. */
export function kubernetesReleases(): { newest: string; previous: string } {
  const versions = MIRROR
    ? readdirSync(join(MIRROR, 'files/dl.k8s.io/release')).map((name) => name.slice(1))
    : releasesOf('kube_version').map(({ version }) => version);
  const [newest, ...older] = versions.sort(compareVersions).reverse();
  const previous = older.find((version) => minorRelease(version) !== minorRelease(newest!));
  assert.ok(previous, `${MIRROR} needs two minor releases of Kubernetes`);
  return { newest: newest!, previous };
}

/** A registry that stands for every other, and serves each image from its archive. */
export async function serveImages(folder: string, address: string) {
  const [blobs, tags] = [new Map(), new Map<string, string>()];
  for (const { path, images } of await imageArchives(folder)) {
    for (const { name, digest } of images) tags.set(name, digest);
    for await (const member of tarMembers(path))
      blobs.set(member.name.replace(/^.*blobs\/sha256\//, 'sha256:'), memberContent(path, member));
  }
  async function answer({ url, method }, response) {
    const { pathname, searchParams } = new URL(url, 'http://registry');
    const [, repository, kind, reference] = /^\/v2\/(.+)\/(manifests|blobs)\/([^/]+)$/.exec(pathname) ?? [];
    const digest = tags.get(`${searchParams.get('ns')}/${repository}:${reference}`) ?? reference;
    const content = blobs.get(digest);
    if (!content) return response.writeHead(404).end();
    const type =
      kind === 'manifests' ? (await json(Readable.from(content.read()))).mediaType : 'application/octet-stream';
    response.writeHead(200, { 'content-type': type, 'content-length': content.size, 'docker-content-digest': digest });
    if (method === 'HEAD') response.end();
    else Readable.from(content.read()).pipe(response);
  }
  return serve((request, response) => void answer(request, response), address);
}
