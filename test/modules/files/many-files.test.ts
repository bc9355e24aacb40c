import assert from 'node:assert/strict';
import { createHash, randomBytes } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratchFiles } from '../../support/scratch-files.js';
import { useLocalHost } from '../support/run-module.js';

for (const busybox of [false, true]) {
  describe(`many files at once${busybox ? ', with busybox' : ''}`, () => {
    const local = useLocalHost({ busybox });

    it('are copied whole, whatever their bytes and sizes', async () => {
      const sizes = { a: 0, b: 1, c: 100_000, d: 200_000, e: 2 ** 21, f: 100_000, g: 5 };
      const files = Object.fromEntries(Object.entries(sizes).map(([name, size]) => [name, randomBytes(size)]));
      assert.equal((await local.run('copy', { src: `${scratchFiles(files)}/`, dest: local.folder })).changed, true);
      assert.deepEqual(readdirSync(local.folder), Object.keys(files));
      for (const [name, bytes] of Object.entries(files))
        assert.ok(readFileSync(join(local.folder, name)).equals(bytes));
    });

    it('are copied up to the first that fails, and stay out of the commands', async () => {
      const src = `${scratchFiles({ a: 'good secret', b: 'bad', c: 'good' })}/`;
      const { msg, stdout } = await local.run('copy', { src, dest: local.folder, validate: 'grep -c good %s' });
      assert.deepEqual([msg, stdout, readdirSync(local.folder)], ['failed to validate', '0', ['a']]);
      assert.doesNotMatch(local.commands.join(), /secret/);
    });

    for (const size of [10, 2 ** 20]) {
      it(`of ${size} bytes get their own checksums, whatever their names`, async () => {
        mkdirSync(join(local.folder, 'folder'));
        const expected = ['plain', '* a  b ', '-é', 'back\\slash', 'two\nlines', 'return\r'].map((name) => {
          const [path, bytes] = [join(local.folder, name), randomBytes(size * 2)];
          writeFileSync(path, bytes);
          return [path, createHash('sha1').update(bytes).digest('hex')];
        });
        const { files } = await local.run('find', { paths: local.folder, file_type: 'any', get_checksum: true });
        assert.deepEqual(
          new Map(files.map(({ path, checksum }) => [path, checksum])),
          new Map([...expected, [join(local.folder, 'folder'), undefined]]),
        );
      });
    }
  });
}
