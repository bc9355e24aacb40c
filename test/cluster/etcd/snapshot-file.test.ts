import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { verifySnapshot } from '../../../src/cluster/components/etcd/snapshot-file.js';

const sha256 = (bytes: Buffer) => createHash('sha256').update(bytes).digest();

function snapshot(size: number, text = '', offset = 100): Buffer {
  const database = Buffer.alloc(size);
  database.writeUInt32LE(0xed0cdaed, 16);
  database.write(text, offset);
  return Buffer.concat([database, sha256(database)]);
}

describe('verifying a snapshot', () => {
  let dir: string;
  before(() => (dir = mkdtempSync(join(tmpdir(), 'tsprov-snapshot-'))));
  after(() => rmSync(dir, { recursive: true }));
  const verify = (bytes: Buffer) => {
    writeFileSync(join(dir, 's.db'), bytes);
    return verifySnapshot(join(dir, 's.db'));
  };

  it("gives the whole file's sum, and finds Kubernetes also across two chunks", async () => {
    const bytes = snapshot(2 ** 21, '/registry/namespaces/kube-system', 2 ** 20 - 10);
    const { sha256: sum, holdsKubernetes } = await verify(bytes);
    assert.deepEqual([sum, holdsKubernetes], [sha256(bytes).toString('hex'), true]);
    assert.equal((await verify(snapshot(4096, '/registry/other'))).holdsKubernetes, false);
  });

  it('refuses any changed bit and any cut', async () => {
    const property = fc.asyncProperty(fc.nat(4096 + 31), async (place) => {
      const bytes = snapshot(4096);
      await assert.rejects(verify(bytes.subarray(0, place)), { code: 'snapshot-invalid' });
      bytes[place]! ^= 1;
      await assert.rejects(verify(bytes), { code: 'snapshot-invalid' });
    });
    await fc.assert(property, { seed: 1, numRuns: 100 });
  });

  it('says what is wrong with other files', async () => {
    await assert.rejects(verify(gzipSync(snapshot(4096))), /not a snapshot/);
    await assert.rejects(verify(snapshot(4096).subarray(0, 4096)), /copied out of a data folder/);
    await assert.rejects(verifySnapshot(dir), /cannot be read/);
    await assert.rejects(verifySnapshot(join(dir, 'none')), /cannot be read/);
  });
});
