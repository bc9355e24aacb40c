import assert from 'node:assert/strict';
import type { FindingsError } from '../../../src/core/errors.js';
import { chmodSync, existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { missingFiles, missingPrograms, pushFile, sendEach } from '../../../src/cluster/supply/artifacts/push.js';
import { ArtifactStore } from '../../../src/cluster/supply/artifacts/store.js';
import { ConnectionPool } from '../../../src/transport/pool.js';
import { connectionSettings } from '../../../src/transport/settings.js';
import { scratchFiles } from '../../support/scratch-files.js';
import { artifactWith, program, sha256, tarball } from './publisher.js';

describe('pushing files', () => {
  const pool = new ConnectionPool();
  const host = pool.host(connectionSettings('here', (name) => (name === 'ansible_connection' ? 'local' : undefined)));
  after(() => pool.close());

  const content = program('kubelet'.repeat(100_000));
  const path = join(scratchFiles({ kubelet: content }), 'kubelet');
  const file = { name: 'kubelet', path, sha256: sha256(content), size: content.length };
  const awkwardFolder = () => join(scratchFiles({}), "it's $(a) *folder");

  it('installs a file that is missing, with its mode', async () => {
    const wanted = [{ destination: join(awkwardFolder(), 'kubelet'), sha256: file.sha256, mode: 0o755 }];
    const { destination } = wanted[0]!;
    assert.deepEqual(await missingFiles(host, wanted), wanted);
    await pushFile(host, file, destination, 0o755);
    assert.deepEqual(readFileSync(destination), content);
    assert.equal(statSync(destination).mode & 0o777, 0o755);
    assert.deepEqual(await missingFiles(host, wanted), []);
    chmodSync(destination, 0o644);
    assert.deepEqual(await missingFiles(host, wanted), wanted);
  });

  it('believes the record without hashing, but only until the file is written to', async () => {
    const dir = scratchFiles({});
    const [destination, record] = [join(dir, 'kubelet'), join(dir, '.kubelet.tsprov')];
    await pushFile(host, file, destination, 0o755);
    const claimed = [{ destination, sha256: sha256('what the record claims') }];
    writeFileSync(record, readFileSync(record, 'utf8').replace(file.sha256, claimed[0]!.sha256));
    assert.deepEqual(await missingFiles(host, claimed), []);
    writeFileSync(destination, content);
    assert.deepEqual(await missingFiles(host, claimed), claimed);
    assert.deepEqual(await missingFiles(host, [{ destination, sha256: file.sha256 }]), []);
  });

  it('leaves the old file in place when what arrives is not what was meant', async () => {
    const dir = scratchFiles({ kubelet: 'old' });
    const pushing = pushFile(host, { ...file, sha256: sha256('other') }, join(dir, 'kubelet'), 0o755);
    await assert.rejects(pushing, /cannot write .*kubelet: what arrived does not match/);
    assert.deepEqual(readdirSync(dir), ['kubelet']);
    assert.equal(readFileSync(join(dir, 'kubelet'), 'utf8'), 'old');
  });

  it('starts no transfer after one has failed, and lets the one under way end', async () => {
    const dir = scratchFiles({});
    const sending = sendEach(['.', 'under-way', 'later'], async (name) => {
      if (name === '.') throw new Error('no space');
      await pushFile(host, file, join(dir, name), 0o755);
    });
    await assert.rejects(sending, /no space/);
    assert.deepEqual(readdirSync(dir).sort(), ['.under-way.tsprov', 'under-way']);
  });

  it('refuses to replace a folder', async () => {
    await assert.rejects(pushFile(host, file, scratchFiles({}), 0o755), (error: FindingsError) => {
      assert.match(error.message, /it is a folder/);
      return error.findings[0]?.code === 'transfer-failed';
    });
  });

  it("needs no download to see that an artifact's programs are all there", async () => {
    const archive = tarball({ 'e/etcd': program('etcd'), 'e/etcdctl': program('etcdctl') });
    const source = join(scratchFiles({ 'etcd.tgz': archive }), 'etcd.tgz');
    const artifact = artifactWith('etcd', { etcd_download_url: source, etcd_binary_checksum: sha256(archive) });
    const [dir, emptyCache] = [awkwardFolder(), scratchFiles({})];
    const missing = (cacheDir: string) => missingPrograms(host, new ArtifactStore({ cacheDir }), artifact, dir);

    for (const each of await missing(scratchFiles({}))) await pushFile(host, each, each.destination, 0o755);
    assert.deepEqual(await missing(emptyCache), []);
    assert.equal(existsSync(join(emptyCache, 'artifacts')), false);

    rmSync(join(dir, 'etcdctl'));
    assert.deepEqual(
      (await missing(emptyCache)).map(({ name }) => name),
      ['etcdctl'],
    );
  });
});
