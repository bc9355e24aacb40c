import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { Bundle } from '../../../src/cluster/supply/bundle/bundle.js';
import { bytesContent, tarContent } from '../../../src/cluster/supply/bundle/tar-format.js';
import { packageFile } from '../../../src/core/package-files.js';
import { InputError } from '../../../src/core/errors.js';
import { inputError, scratchFiles } from '../../support/scratch-files.js';
import { artifactWith, program, sha256 } from '../artifacts/publisher.js';
import { importedImage, storeOf } from './offline-view.js';

/** As the first release wrote it. It is never made again. */
const FORMAT_1 = packageFile('test/cluster/bundle/format-1.tar');

describe('a stored bundle', () => {
  const runc = artifactWith('runc', {
    runc_download_url: '/nowhere',
    runc_version: '1.9.9',
    runc_binary_checksum: sha256(program('runc')),
  });
  const saved = (bytes: Buffer) => join(scratchFiles({ 'b.tar': bytes }), 'b.tar');
  const tarOf = (members: Record<string, string>) =>
    buffer(
      tarContent(
        new Map(Object.entries(members).map(([name, text]) => [name, bytesContent(Buffer.from(text))])),
      ).read(),
    );
  const index = (fields = {}) => JSON.stringify({ format: 1, artifacts: [], archives: [], ...fields });
  const assertRefused = (bytes: Buffer, why: RegExp) =>
    assert.rejects(new Bundle(saved(bytes)).damage(), inputError('b.tar', why, 'bundle-unusable'));

  async function assertWhole(file: string) {
    assert.deepEqual(await new Bundle(file).damage(), []);
    assert.deepEqual(readFileSync(await storeOf(file).fetch(runc)), program('runc'));
    const archives = await new Bundle(file).imageArchives('amd64');
    assert.deepEqual(await Promise.all(archives.map(importedImage)), [
      ['registry.k8s.io/pause:3.10.1', 'pause:3.10.1 amd64'],
    ]);
  }

  it('opens in format 1', () => assertWhole(FORMAT_1));

  it('opens after it was unpacked and packed again, but not with a link in it', async () => {
    const folder = scratchFiles({});
    execFileSync('tar', ['-xf', FORMAT_1, '-C', folder]);
    const repacked = () => execFileSync('tar', ['--format=ustar', '-cf', '-', '-C', folder, '.']);
    await assertWhole(saved(repacked()));
    symlinkSync('../bundle.json', join(folder, 'files', sha256('')));
    await assertRefused(repacked(), /a path or a link/);
  });

  for (const path of ['../outside', '/absolute', 'files/../../outside']) {
    it(`is refused with the path ${path}`, async () => {
      await assertRefused(await tarOf({ 'bundle.json': index(), [path]: '' }), /a path or a link that no bundle has/);
      const artifacts = [{ name: 'runc', version: '1', fileName: 'runc', sha256: path }];
      await assertRefused(await tarOf({ 'bundle.json': index({ artifacts }) }), /not a list of files/);
    });
  }

  it('is refused if it is newer, compressed, empty or absent', async () => {
    await assertRefused(await tarOf({ 'bundle.json': index({ format: 2 }), new: '' }), /format 2.*newer tsprov/);
    for (const bytes of [gzipSync(readFileSync(FORMAT_1)), Buffer.alloc(0)])
      await assertRefused(bytes, /not a plain tar/);
    await assert.rejects(new Bundle(join(scratchFiles({}), 'b.tar')).damage(), inputError('b.tar', /no such file/));
  });

  it('names what a cut copy has lost, and caches none of it', async () => {
    const bytes = readFileSync(FORMAT_1);
    const cut = saved(bytes.subarray(0, bytes.indexOf('\x7fELF') + 5));
    assert.deepEqual(
      (await new Bundle(cut).damage()).map(({ message }) => message),
      [
        'the bundle is damaged: runc 1.9.9 (runc.amd64) for amd64 does not match its SHA-256',
        'the bundle is damaged or cut short: registry.k8s.io/pause:3.10.1 for amd64 is not in it',
      ],
    );
    await assert.rejects(storeOf(cut).fetch(runc), /runc 1.9.9 .* does not match/);
  });

  it('gives the right bytes or a clear error, whichever byte is changed', async () => {
    const property = fc.asyncProperty(fc.nat(3000), fc.integer({ min: 1, max: 255 }), async (offset, mask) => {
      const bytes = readFileSync(FORMAT_1);
      bytes[offset] ^= mask;
      const file = saved(bytes);
      await Promise.all([storeOf(file).fetch(runc), new Bundle(file).damage()]).then(
        ([path]) => assert.deepEqual(readFileSync(path), program('runc')),
        (error) => assert.ok(error instanceof InputError, error),
      );
    });
    await fc.assert(property, { seed: 1, numRuns: 100 });
  });
});
