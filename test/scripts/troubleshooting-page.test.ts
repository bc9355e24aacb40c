import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PAGE, troubleshootingPage } from '../../scripts/pages/troubleshooting.js';
import { CODES_BY_AREA } from '../../src/core/codes/index.js';
import { packageFile } from '../../src/core/package-files.js';

const documented = Object.values(CODES_BY_AREA).flatMap((table) => Object.keys(table));
const source = readdirSync(packageFile('src'), { recursive: true, encoding: 'utf8' })
  .filter((file) => file.endsWith('.ts') && !/^core\/codes\/|causes\.ts$/.test(file))
  .map((file) => readFileSync(join(packageFile('src'), file), 'utf8'))
  .join('\n');

describe('docs/troubleshooting.md', () => {
  it('is current', async () => {
    assert.equal(readFileSync(PAGE, 'utf8'), await troubleshootingPage(), 'run: npm run docs');
  });

  it('has each code once, and none that the source lacks', () => {
    assert.deepEqual(
      documented.filter((code, index) => documented.indexOf(code) < index),
      [],
    );
    assert.deepEqual(
      documented.filter((code) => !source.includes(`'${code}'`)),
      [],
    );
  });
});
