import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { compatibilityPage, PAGE } from '../../scripts/pages/compatibility.js';
import { builtinModules } from '../../src/modules/index.js';
import { builtinPlugins } from '../../src/template/builtin-plugins.js';

describe('docs/compatibility-reference.md', () => {
  const page = readFileSync(PAGE, 'utf8');

  it('is current', async () => {
    assert.ok(page === (await compatibilityPage()), 'run: npm run docs');
  });

  it('names every module and plugin', () => {
    const plugins = Object.values(builtinPlugins()).flatMap((byName) => [...byName.keys()]);
    const names = [...Object.keys(builtinModules), ...plugins];
    assert.deepEqual(
      names.filter((name) => !page.includes(`\`${name.split('.').at(-1)}\``)),
      [],
    );
  });
});
