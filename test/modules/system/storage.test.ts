import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { signaturesIn } from '../../../src/modules/system/storage/signatures.js';
import { parseSize, resizeTo, wantedExtents } from '../../../src/modules/system/storage/volume-size.js';
import { useLocalHost } from '../support/run-module.js';

describe('the size of a volume of 10 extents, with 30 of 100 free', () => {
  const room = { extentBytes: 4 * 2 ** 20, VG: 100, PVS: 50, FREE: 30 };
  const sizes = {
    40: 10,
    '37m': 10,
    '1G': 256,
    '0.5g': 128,
    '8192s': 1,
    '+5': 12,
    '-5': 9,
    '20%VG': 20,
    '100%VG': 40,
    '10%PVS': 5,
    '+100%FREE': 40,
    '10%FREE': 10,
  };
  for (const [size, extents] of Object.entries(sizes))
    it(`${size} is ${extents} extents`, () => assert.equal(wantedExtents(parseSize(size), 10, room), extents));
  for (const size of ['', '1x', '101%VG', '5%ALL', '1 g', '1gb'])
    it(`'${size}' is refused`, () => assert.throws(() => parseSize(size), /Bad size/));

  it('shrinks only with force, and never to nothing', () => {
    assert.equal(resizeTo('a', 10, 5, { shrink: true, force: true }), 5);
    assert.equal(resizeTo('a', 10, 5, { shrink: false, force: true }), undefined);
    assert.throws(() => resizeTo('a', 10, 5, { shrink: true, force: false }), /without force/);
    assert.throws(() => resizeTo('a', 10, 0, { shrink: true, force: true }), /to 0/);
  });
});

describe('a device whose content is in doubt', () => {
  const local = useLocalHost();

  for (const [exitCode, stderr] of [
    [1, 'Input/output error'],
    [2, 'Permission denied'],
    [8, ''],
    [127, ''],
  ] as const)
    it(`is not taken for blank after exit code ${exitCode}`, () =>
      assert.throws(() => signaturesIn('d', { exitCode, stdout: '', stderr }), /Cannot tell|Failed to find/));

  it('keeps its partition table', async () => {
    const [dev, disk] = [join(local.folder, 'disk'), Buffer.alloc(2 ** 22)];
    disk.write('0000000083000000000800000010', 446, 'hex');
    disk.write('55aa', 510, 'hex');
    writeFileSync(dev, disk);
    assert.match((await local.run('filesystem', { dev, fstype: 'ext4' })).msg, /already used as a dos partition table/);
    assert.equal((await local.run('filesystem', { dev, state: 'absent' })).changed, false);
    assert.ok(readFileSync(dev).equals(disk));
  });

  for (const names of [{ lv: '' }, { lv: 'a', snapshot: '' }, { lv: '-a' }])
    it(`is not asked about under the names ${JSON.stringify(names)}`, async () => {
      assert.match(
        (await local.run('lvol', { vg: 'none', state: 'absent', force: true, ...names })).msg,
        /cannot name/,
      );
      assert.equal(local.trips, 0);
    });
});
