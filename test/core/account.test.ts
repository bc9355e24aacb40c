import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratchFiles } from '../support/scratch-files.js';
import { tsprov } from '../support/tsprov.js';

// Only root could take on such an ID, so the look-up is made to fail as it would.
const NO_NAME = `
require('node:os').userInfo = () => { throw new Error('uv_os_get_passwd returned ENOENT'); };
require('node:module').syncBuiltinESMExports();`;

describe('a user ID without a name', () => {
  it('renders a template on localhost', async () => {
    const cwd = scratchFiles({
      'no-name.cjs': NO_NAME,
      'owner.j2': '{{ template_uid }}',
      'site.yml': '- hosts: localhost\n  gather_facts: false\n  tasks: [template: { src: owner.j2, dest: owner }]\n',
    });
    const env = { NODE_OPTIONS: '--require ./no-name.cjs' };
    const { exitCode, stdout } = await tsprov(['playbook', 'site.yml'], { cwd, env });
    assert.equal(exitCode, 0, stdout);
    assert.equal(readFileSync(join(cwd, 'owner'), 'utf8'), String(process.getuid!()));
  });
});
