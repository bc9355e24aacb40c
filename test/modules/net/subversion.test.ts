import assert from 'node:assert/strict';
import { execSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { hasProgram, useLocalHost } from '../support/run-module.js';

describe('subversion', () => {
  const local = useLocalHost();

  it('checks out, updates, and discards changes only when forced', async function () {
    if (!hasProgram('svnadmin')) this.skip();
    const [repo, dest] = [`file://${local.folder}/r`, `${local.folder}/w`];
    const history = `svnadmin create r; svn co ${repo} e; cd e; echo 1 >f; svn add f; svn ci -m 1; echo 2 >f; svn ci -m 2`;
    execSync(history, { cwd: local.folder });
    const run = async (args: object) => {
      const { changed, failed } = await local.run('subversion', { repo, dest, ...args });
      return [failed ? 'failed' : changed, readFileSync(`${dest}/f`, 'utf8')];
    };
    assert.deepEqual(await run({ revision: '1' }), [true, '1\n']);
    assert.deepEqual(await run({}), [true, '2\n']);
    assert.deepEqual(await run({ username: 'u', password: 'p' }), [false, '2\n']);
    writeFileSync(`${dest}/f`, 'mine');
    assert.deepEqual(await run({}), ['failed', 'mine']);
    assert.deepEqual(await run({ force: true }), [true, '2\n']);
  });
});
