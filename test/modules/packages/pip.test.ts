import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { play } from '../../engine/support.js';
import { needProgram } from '../../support/programs.js';
import { scratchFiles } from '../../support/scratch-files.js';

describe('pip', () => {
  it('imports nothing from its working folder', async () => {
    await needProgram('pip3');
    const planted = 'open("imported", "w")';
    const chdir = scratchFiles({ 'pip.py': planted, 'runpy.py': planted });
    const tasks = ['absent', 'latest'].map((state) => ({
      name: state,
      pip: {
        name: 'no-such-package',
        state,
        chdir,
        extra_args: state === 'latest' ? '--no-index' : '',
        break_system_packages: true,
      },
    }));
    const { messageOf } = await play(JSON.stringify([{ hosts: 'h1', tasks }]));
    assert.match(messageOf('latest'), /no-such-package/);
    assert.deepEqual(readdirSync(chdir).sort(), ['pip.py', 'runpy.py']);
  });
});
