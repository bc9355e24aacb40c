import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse, stringify } from 'yaml';
import { packageFile } from '../../src/core/package-files.js';
import { unpackConda } from '../../src/lab/artifacts/sources.js';
import { buildOnce } from '../../src/lab/cache.js';
import { findProgram } from '../../src/lab/programs.js';
import { scratchFiles } from '../support/scratch-files.js';

async function actionlint(): Promise<string> {
  const build = (dir: string) => unpackConda(join(dir, 'conda'), ['actionlint'], {});
  return findProgram('actionlint') ?? join(await buildOnce('actionlint', [], {}, build), 'conda/bin/actionlint');
}

describe('the GitHub workflows', function () {
  this.timeout(600_000);
  for (const file of [
    '.github/workflows/ci.yml',
    '.github/workflows/nightly.yml',
    'docs/examples/github-actions.yml',
  ]) {
    it(`${file} passes actionlint`, async () => {
      const { status, stdout } = spawnSync(await actionlint(), ['-'], {
        input: readFileSync(packageFile(file)),
        encoding: 'utf8',
      });
      assert.deepEqual([stdout, status], ['', 0]);
    });
  }

  it("the manual's step fits action.yml", async () => {
    const [, step] = /```yaml\n([^]*?)```/.exec(readFileSync(packageFile('docs/ci.md'), 'utf8'))!;
    const job = { 'runs-on': 'ubuntu-24.04', steps: parse(step!.replace(/uses: \S+/, 'uses: ./')) };
    const workflow = stringify({ on: 'push', jobs: { test: job } });
    const program = await actionlint();
    const lint = (text: string) => {
      const action = readFileSync(packageFile('action.yml'), 'utf8');
      const cwd = scratchFiles({ '.git/HEAD': '', '.github/workflows/test.yml': text, 'action.yml': action });
      return spawnSync(program, [], { cwd, encoding: 'utf8' });
    };
    const { stdout, status } = lint(workflow);
    assert.deepEqual([stdout, status], ['', 0]);
    assert.match(lint(workflow.replace('load-images', 'images')).stdout, /"images" is not defined/);
  });
});
