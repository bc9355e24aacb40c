import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import fc from 'fast-check';
import { readPath, readPaths } from '../../../src/modules/support/read-path.js';
import { writeFile } from '../../../src/modules/support/write-file.js';
import { useLocalHost } from '../support/run-module.js';
import { needProgram } from '../../support/programs.js';

for (const busybox of [false, true]) {
  describe(`file modules with ${busybox ? 'busybox' : 'coreutils'}`, () => {
    const local = useLocalHost({ busybox, environment: { PLACE: 'a b' } });
    const at = (name: string) => join(local.folder, name);

    it('take two round trips to change a file and one to leave it', async () => {
      writeFileSync(at('t.j2'), '');
      const templar = { renderFile: () => 'rendered' };
      const steps = [
        ['file', { path: at('a/b'), state: 'directory', mode: '0755' }],
        ['file', { path: at('l'), src: 't.j2', state: 'link' }],
        ['copy', { dest: at('a/c'), content: 'x', mode: '0600' }],
        ['copy', { dest: at('a'), src: at('t.j2') }],
        ['template', { dest: at('a/t'), src: at('t.j2'), mode: '0644' }],
        ['lineinfile', { path: at('n/l'), line: 'x', create: true }],
        ['lineinfile', { path: at('n/l'), line: 'x', mode: '0600' }],
        ['blockinfile', { path: at('n/l'), block: 'y', backup: true }],
        ['replace', { path: at('n/l'), regexp: '^x$', replace: 'z', validate: 'test -s %s' }],
        ['ini_file', { path: at('n/i'), section: 's', option: 'o', value: 'v' }],
        ['copy', { dest: at('a/long'), content: 'x'.repeat(100_000) }],
        ['file', { path: at('a/c'), mode: '0640' }],
        ['file', { path: at('h'), src: at('a/c'), state: 'hard' }],
        ['file', { path: at('n'), state: 'absent' }],
      ] as const;
      for (const [module, args] of steps) {
        for (const expected of [
          [true, 2],
          [false, 1],
        ]) {
          const { changed } = await local.run(module, args, { templar });
          assert.deepEqual([module, changed, local.trips], [module, ...expected]);
        }
      }
      await local.run('stat', { path: at('a/c') });
      assert.equal(local.trips, 1);
      await local.run('command', 'true');
      assert.equal(local.trips, 1);
    });

    it('keep content off the command line, and private until it has its mode', async () => {
      await local.run('copy', {
        dest: at('f.key'),
        content: 'hunter2',
        mode: '0600',
        validate: `sh -c 'stat -c %%a $0 >${at('seen')}' %s`,
      });
      assert.equal(readFileSync(at('seen'), 'utf8'), '600\n');
      assert.doesNotMatch(local.commands.join(), /hunter2/);
    });

    it('leave the old file, and nothing else, when the content arrives short', async () => {
      writeFileSync(at('f'), 'old');
      const host = local.host();
      const short = { size: 10, open: () => Readable.from(['12345']) };
      await assert.rejects(writeFile(host, await readPath(host, at('f')), short), /incomplete/);
      assert.deepEqual([readdirSync(local.folder), readFileSync(at('f'), 'utf8')], [['f'], 'old']);
    });

    it('read any bytes under any name', async () => {
      const name = fc.string({ unit: fc.constantFrom(...' \n\'"\\-*$~é%|x'.split('')), minLength: 1 });
      const files = fc.sample(fc.tuple(name, fc.uint8Array({ maxLength: 40 })), { seed: 1, numRuns: 60 });
      const paths = files.map(([text], index) => at(`${index}${text}`));
      for (const [index, path] of paths.entries()) writeFileSync(path, files[index][1]);
      const states = await readPaths(local.host(), paths, { literal: true, contentUpTo: 100 });
      assert.deepEqual(
        states.map(({ path, content }) => [path, content]),
        files.map(([, bytes], index) => [paths[index], Buffer.from(bytes)]),
      );
    });

    it('expand the home folder and set variables, and nothing else', async () => {
      const [state, dashed] = await readPaths(local.host(), ['~/$PLACE/${PLACE}$UNSET${UNSET}$(x)`y`*', '-f']);
      assert.equal(state.path, join(local.folder, '../a b/a b$UNSET${UNSET}$(x)`y`*'));
      assert.equal(dashed.status, undefined);
      assert.equal((await local.run('copy', { dest: '-f', content: 'x' })).size, 1);
    });

    it('carry a large file to the host and back', async () => {
      const bytes = randomBytes(9 * 2 ** 20);
      writeFileSync(at('big'), bytes);
      assert.equal((await local.run('copy', { src: at('big'), dest: at('sent') })).changed, true);
      const { dest } = await local.run('fetch', { src: at('sent'), dest: at('back') });
      assert.equal(dest, join(at('back'), 'local', at('sent')));
      assert.ok(readFileSync(dest).equals(bytes));
    });

    it('show a diff in check mode and write nothing', async () => {
      writeFileSync(at('f'), 'a\n');
      await local.run('lineinfile', { path: at('f'), line: 'b' }, { checkMode: true, diffMode: true });
      assert.deepEqual(
        local.diffs.map(({ before, after }) => [before, after]),
        [['a\n', 'a\nb\n']],
      );
      assert.equal(readFileSync(at('f'), 'utf8'), 'a\n');
    });

    it('set the owner, and keep it when the content changes', async () => {
      // Only root may give a file away.
      const me = userInfo();
      const [user, group] = me.uid === 0 ? ['daemon', 12345] : [me.username, me.gid];
      await local.run('copy', { dest: at('f'), content: 'a', owner: user, group: String(group), mode: '4750' });
      const { owner, gid, mode } = await local
        .run('lineinfile', { path: at('f'), line: 'b' })
        .then(() => local.run('file', { path: at('f') }));
      assert.deepEqual([owner, gid, mode], [user, group, '04750']);
      assert.match((await local.run('file', { path: at('f'), owner: 'no-such-user' })).msg, /no-such-user/);
    });

    it('make a private temporary folder', async () => {
      const { path } = await local.run('tempfile', { path: local.folder, state: 'directory', suffix: '.d' });
      assert.match(path, /\/ansible\.\w{8}\.d$/);
      assert.equal(statSync(path).mode, 0o40700);
    });
  });
}

describe('synchronize', () => {
  const local = useLocalHost();

  it('reports what rsync changed, and changes nothing in check mode', async () => {
    await needProgram('rsync');
    const [src, dest] = ['s/', 'd/'].map((name) => join(local.folder, name));
    for (const folder of [src, dest]) mkdirSync(folder);
    writeFileSync(`${src}new`, 'x');
    writeFileSync(`${dest}old`, 'x');
    const run = async (checkMode: boolean) =>
      (await local.run('synchronize', { src, dest, delete: true }, { checkMode })).changed;
    assert.deepEqual([await run(true), readdirSync(dest)], [true, ['old']]);
    assert.deepEqual([await run(false), readdirSync(dest), await run(false)], [true, ['new'], false]);
  });
});
