import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { packageFile } from '../../src/core/package-files.js';
import { unpackConda } from '../../src/lab/artifacts/sources.js';
import { buildOnce } from '../../src/lab/cache.js';
import { findProgram } from '../../src/lab/programs.js';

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
});
