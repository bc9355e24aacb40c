import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { TestRecord } from '../../scripts/test-record.js';
import { scratchFiles } from '../support/scratch-files.js';

describe('the record of suites that have passed', () => {
  const good = { passes: 3, failures: 0, pending: 0 };
  const files = {
    'src/a.ts': '',
    'guide.md': '',
    'one.test.ts': '',
    'two.test.ts': 'reads the README',
    '.gitignore': 'dist',
  };

  function checkout() {
    const [dir, folder] = [scratchFiles(files), scratchFiles({})];
    execFileSync('git', ['init', '-q', dir]);
    return { dir, open: () => new TestRecord(dir, folder) };
  }

  for (const [edited, kept] of [
    ['dist', ['one.test.ts', 'two.test.ts']],
    ['guide.md', ['one.test.ts']],
    ['one.test.ts', ['two.test.ts']],
    ['src/a.ts', []],
    ['src/new.ts', []],
  ] as const) {
    it(`keeps ${kept.join(' and ') || 'none'} after an edit of ${edited}`, () => {
      const { dir, open } = checkout();
      const [record, suites] = [open(), ['one.test.ts', 'two.test.ts']];
      writeFileSync(join(dir, edited), 'edited during the run');
      for (const suite of suites) record.note([suite], good);
      assert.deepEqual(
        suites.filter((suite) => open().passed([suite])),
        kept,
      );
    });
  }

  it('has no suite that failed or ran no test', () => {
    const { open } = checkout();
    open().note(['one.test.ts'], { ...good, failures: 1 });
    open().note(['two.test.ts'], { ...good, passes: 0 });
    assert.deepEqual([open().passed(['one.test.ts']), open().passed(['two.test.ts'])], [undefined, undefined]);
  });
});
