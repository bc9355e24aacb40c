import assert from 'node:assert/strict';
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { play } from '../../engine/support.js';
import { scratchFiles } from '../../support/scratch-files.js';

async function assembled(src, options = {}) {
  const dest = join(scratchFiles({}), 'whole');
  const tasks = [{ name: 'join', assemble: { src, dest, delimiter: '-', ...options } }];
  const { exitCode, messageOf } = await play(JSON.stringify([{ hosts: 'h1', tasks }]));
  return exitCode === 0 ? readFileSync(dest, 'latin1') : messageOf('join');
}

describe('assemble, from a folder of the host', () => {
  function oddFolder() {
    const folder = scratchFiles({ '.hidden': 'h', B: '', 'a *': 'x//y\n', 'c\nd': '1\n2' });
    writeFileSync(join(folder, 'e'), Buffer.from([0, 255]));
    mkdirSync(join(folder, 'folder'));
    symlinkSync('.hidden', join(folder, 'link'));
    symlinkSync('nowhere', join(folder, 'broken'));
    return folder;
  }

  for (const [options, expected] of [
    [{}, 'h\n-\n\n-\nx//y\n-\n1\n2\n-\n\0\xff\n-\nh'],
    [{ ignore_hidden: true }, '\n-\nx//y\n-\n1\n2\n-\n\0\xff\n-\nh'],
    [{ regexp: '^[.a]' }, 'h\n-\nx//y\n'],
    [{ regexp: 'none' }, ''],
  ]) {
    it(`gives what the controller's own reading does, with ${JSON.stringify(options)}`, async () => {
      assert.equal(await assembled(oddFolder(), options), expected);
      assert.equal(await assembled(oddFolder(), { ...options, remote_src: false }), expected);
    });
  }

  it('reads a file that has content but no size', async () => {
    const folder = scratchFiles({ b: 'last' });
    symlinkSync('/proc/sys/kernel/ostype', join(folder, 'a'));
    assert.equal(await assembled(folder), 'Linux\n-\nlast');
  });

  it('names a source that is missing or no folder', async () => {
    const folder = scratchFiles({ file: '' });
    assert.match(await assembled(join(folder, 'missing')), /missing\) does not exist/);
    assert.match(await assembled(join(folder, 'file')), /file\) is not a directory/);
  });
});
