import assert from 'node:assert/strict';
import { join } from 'node:path';
import { InputError } from '../../src/core/errors.js';
import { loadFiles, recorded } from './support.js';

const { inventory: hosts, matches } = recorded('patterns');

describe('host patterns', () => {
  for (const [pattern, expected] of Object.entries(matches)) {
    it(`matches as Ansible does: ${pattern}`, async () => {
      const { inventory } = await loadFiles({ hosts });
      if (expected) assert.deepEqual(inventory.match(pattern), expected);
      else assert.throws(() => inventory.match(pattern), InputError);
    });
  }

  it('reads a limit from a file', async () => {
    const { folder, inventory } = await loadFiles({ hosts, 'site.retry': 'web1\r\n\r\nedge \r\n' });
    assert.deepEqual([...inventory.matchLimit(`@${join(folder, 'site.retry')},web3`)], ['web1', 'edge', 'web3']);
  });

  it('warns of an unknown name once, or refuses it if so configured', async () => {
    const lenient = (await loadFiles({ hosts })).inventory;
    lenient.match('wbe');
    lenient.match('wbe:db');
    assert.equal(lenient.warnings.filter(({ message }) => message.endsWith('ignoring: wbe')).length, 1);

    const strict = (await loadFiles({ hosts }, { env: { ANSIBLE_HOST_PATTERN_MISMATCH: 'error' } })).inventory;
    assert.throws(() => strict.match('prdo'), { fix: 'Did you mean prod?' });
  });
});
