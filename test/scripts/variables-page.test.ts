import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { PAGE, variablesPage } from '../../scripts/pages/variables.js';

describe('docs/variables.md', () => {
  it('is current', async () => {
    assert.equal(readFileSync(PAGE, 'utf8'), await variablesPage(), 'run: npm run docs');
  });
});
