import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { useLocalHost } from '../support/run-module.js';

describe('archive', () => {
  const local = useLocalHost();
  const shell = (script: string) => execFileSync('sh', ['-ec', script], { cwd: local.folder, encoding: 'utf8' }).trim();
  const pack = (args = {}) =>
    local.run('archive', { path: `${local.folder}/in`, dest: `${local.folder}/out.tgz`, ...args });
  beforeEach(() => shell('mkdir -p in/sub; echo 1 >in/a; echo 2 >in/sub/b.log'));

  it('notices new content of the same size and time', async () => {
    await pack();
    shell('touch -r in/a time; echo 3 >in/a; touch -r time in/a');
    assert.deepEqual(
      [(await pack()).changed, (await pack()).changed, shell('tar -xOf out.tgz in/a')],
      [true, false, '3'],
    );
  });

  it('removes only what it has packed', async () => {
    await pack({ remove: true, exclusion_patterns: ['*.log'] });
    assert.equal(shell('find in -type f'), 'in/sub/b.log');
  });

  it('neither packs nor removes itself', async () => {
    shell('echo old >in/out.tgz; ln -s in link');
    assert.match((await pack({ remove: true, dest: `${local.folder}/link/out.tgz` })).msg, /would delete the archive/);
    await pack({ remove: true, dest: `${local.folder}/in/out.tgz` });
    assert.equal(shell('find in -type f; tar -tf in/out.tgz'), 'in/out.tgz\nin/a\nin/sub/\nin/sub/b.log');
  });

  it('removes nothing if the archive cannot be written', async () => {
    assert.equal((await pack({ remove: true, dest: `${local.folder}/none/out.tgz` })).failed, true);
    assert.equal(shell('cat in/a'), '1');
  });

  it('takes any name for a name', async () => {
    shell(`cd in; rm -r a sub; touch -- --version 'a\\n $(b)' "$(printf 'c\\nd')"`);
    await pack({ path: `${local.folder}/in/*` });
    shell('mkdir copy; tar -xf out.tgz -C copy');
    assert.equal(shell('ls -b copy'), shell('ls -b in'));
  });
});
