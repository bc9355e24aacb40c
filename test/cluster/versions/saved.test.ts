import assert from 'node:assert/strict';
import { join } from 'node:path';
import fc from 'fast-check';
import { savedVersions } from '../../../src/cluster/components/versions/saved.js';
import { InputError } from '../../../src/core/errors.js';
import { scratchFiles } from '../../support/scratch-files.js';

const PAGE = 4096;
const words = (...values: number[]) => Buffer.from(Uint32Array.from(values).buffer);
const padded = (bytes: Buffer) => Buffer.concat([bytes], PAGE);
const header = (flags: number, count: number) => words(0, 0, flags + (count << 16), 0);

function leaf(entries: readonly (readonly [Buffer, Buffer])[]): Buffer {
  let offset = 16 * entries.length;
  const elements = entries.map(([key, value], index) => {
    const element = words(0, offset - 16 * index, key.length, value.length);
    offset += key.length + value.length;
    return element;
  });
  return Buffer.concat([header(2, entries.length), ...elements, ...entries.flat()]);
}

/** A database in which each write, a key with an image or without one for a deletion, has its own page under a branch. */
function database(writes: readonly (readonly [key: string, image?: string])[]): Buffer {
  const field = (tag: number, text: string) => Buffer.concat([Buffer.of(tag, text.length), Buffer.from(text)]);
  const meta = (root: number, transaction: number) =>
    Buffer.concat([header(4, 0), words(0xed0cdaed, 2, PAGE, 0, root, 0, 0, 0, 0, 0, 0, 0, transaction, 0)]);
  const cluster = leaf([[Buffer.from('clusterVersion'), Buffer.from('3.5.0')]]);
  const root = leaf([
    [Buffer.from('cluster'), Buffer.concat([words(0, 0, 0, 0), cluster])],
    [Buffer.from('key'), words(3, 0, 0, 0)],
  ]);
  const branch = Buffer.concat([header(1, writes.length), ...writes.map((_, index) => words(0, 0, 4 + index, 0))]);
  const leaves = writes.map(([key, image]) =>
    leaf([
      [
        Buffer.alloc(image ? 17 : 18),
        Buffer.concat([field(0x0a, key), field(0x2a, field(0x12, image ?? '').toString())]),
      ],
    ]),
  );
  return Buffer.concat([meta(99, 1), meta(2, 2), root, branch, ...leaves].map(padded));
}

const read = (bytes: Buffer) => savedVersions(join(scratchFiles({ 'etcd.db': bytes }), 'etcd.db'));

describe('the versions in a snapshot', () => {
  const [calico, server] = ['daemonsets/kube-system/calico-node', 'pods/kube-system/kube-apiserver-'];
  const bytes = database([
    [`/registry/${calico}`, 'quay.io/calico/node:v3.32.1'],
    [`/registry/${calico}`, 'registry:5000/calico/node:v3.30.6'],
    [`/registry/${server}a`, 'registry.k8s.io/kube-apiserver:v1.34.3'],
    [`/registry/${server}b`, 'registry.k8s.io/kube-apiserver:v1.35.8'],
    [`/registry/${server}b`],
    ['/registry/deployments/default/coredns', 'coredns:v1.0.0'],
  ]);

  it('are those of the last revision, without what was deleted', async () =>
    assert.deepEqual(await read(bytes), { calico_version: '3.30.6', kube_version: '1.34.3', etcd_version: '3.5.33' }));

  it('are read or clearly refused, whichever byte of a page header is changed', async () => {
    const property = fc.asyncProperty(fc.nat(9), fc.nat(80), fc.nat(255), async (page, offset, value) => {
      const damaged = Buffer.from(bytes).fill(value, page * PAGE + offset, page * PAGE + offset + 1);
      await read(damaged).then(
        (versions) => assert.ok(Object.values(versions).every((version) => /^\d+\.\d+\.\d+/.test(version))),
        (error) => assert.ok(error instanceof InputError && error.code === 'snapshot-invalid', error),
      );
    });
    await fc.assert(property, { seed: 1, numRuns: 200 });
  });
});
