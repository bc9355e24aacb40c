import assert from 'node:assert/strict';
import fc from 'fast-check';
import { surplusFolders } from '../../../src/cluster/components/etcd/kept-snapshots.js';
import { bytesAt, numberAt } from '../../../src/cluster/components/etcd/protobuf.js';

describe('the snapshots that upgrades leave', () => {
  const [january, february, today] = ['20260101T000000Z', '20260201T000000Z', '20260301T010000Z'];
  const folder = (time: string) => `/var/backups/etcd-${time}`;
  for (const [found, keep, surplus] of [
    [[january, february], 3, []],
    [[february, january], 2, [january]],
    [[january, february], 1, [february, january]],
    [[january, february], 0, [february, january]],
    [[january, today], 1, [january]],
    [['2020-01-01_00:00:00', 'snapshots', `${january}/../x`], 1, []],
  ] as const) {
    it(`of ${found.join(', ')} and a new one, keeping ${keep} removes ${surplus.join(', ') || 'none'}`, () =>
      assert.deepEqual(surplusFolders(found.map(folder), keep, new Date('2026-03-01T12:00Z')), surplus.map(folder)));
  }
});

describe("the reader of a snapshot's records", () => {
  const varint = (value: number): number[] =>
    value < 128 ? [value] : [(value % 128) + 128, ...varint(Math.floor(value / 128))];
  const field = (number: number, bytes: Uint8Array) =>
    Buffer.from([...varint(number * 8 + 2), ...varint(bytes.length), ...bytes]);

  it('finds a nested field behind others', () =>
    fc.assert(
      fc.property(fc.uint8Array({ maxLength: 300, size: 'max' }), fc.maxSafeNat(), (bytes, number) => {
        const inner = Buffer.concat([Buffer.from([8, ...varint(number)]), field(20, bytes)]);
        const message = Buffer.concat([field(1, bytes), field(2, inner)]);
        assert.deepEqual([bytesAt(message, 2, 20), numberAt(bytesAt(message, 2), 1)], [Buffer.from(bytes), number]);
        assert.equal(bytesAt(message, 2, 3, 1), undefined);
      }),
      { seed: 1 },
    ));
});
