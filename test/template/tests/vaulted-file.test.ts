import assert from 'node:assert/strict';
import { fileURLToPath } from 'node:url';
import { render } from '../support.js';

const isVaulted = (name: string) =>
  render(`{{ '${fileURLToPath(new URL(`../../values/fixtures/${name}`, import.meta.url))}' is vaulted_file }}`);

describe('the vaulted_file test', () => {
  it('tells a vault from a plain file', () => {
    assert.deepEqual(['vault-1.1.txt', 'vault-1.2.txt', 'pyyaml.json'].map(isVaulted), [true, true, false]);
  });

  it('fails for a missing file', () => assert.throws(() => isVaulted('none'), /no such file/));
});
