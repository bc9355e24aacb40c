import assert from 'node:assert/strict';
import { join } from 'node:path';
import { listingAsJson, listingAsYaml } from '../../src/inventory/listing-text.js';
import { InventoryListing } from '../../src/inventory/listing.js';
import { encryptVault } from '../../src/values/vault-secrets.js';
import { loadFiles, recorded } from './support.js';

describe('inventory listings', () => {
  for (const { name, files, sources, env, playbookDir, expected, ...options } of recorded('listings')) {
    it(`lists as Ansible does: ${name}`, async () => {
      const { folder, inventory } = await loadFiles(files, { sources, env });
      const listing = new InventoryListing(inventory, {
        ...options,
        playbookDir: playbookDir && join(folder, playbookDir),
      });
      const actual = JSON.parse(listingAsJson(listing.scriptFormat()));
      assert.deepEqual(actual, expected);
    });
  }

  it('draws a graph with variables', async () => {
    const { inventory } = await loadFiles({ hosts: '[web]\nw1 b=[1]\n[site:children]\nweb\n[site:vars]\na=x\n' });
    assert.deepEqual(new InventoryListing(inventory).graph('site', true), [
      '@site:',
      '  |--@web:',
      '  |  |--w1',
      '  |  |  |--{a = x}',
      '  |  |  |--{b = [1]}',
      '  |--{a = x}',
    ]);
  });

  it('exports YAML that reads back the same, with secrets still encrypted', async () => {
    const secret = encryptVault(Buffer.from('hunter2'), { id: 'default', password: Buffer.from('pw') });
    const { inventory } = await loadFiles({
      hosts: '[web]\nw1 port=80\n[db]\nw1\n',
      'group_vars/web.yml': `raw: !unsafe "{{ x }}"\nlive: "{{ y }}"\nkeys:\n- !vault |\n${secret.replace(/^/gm, '  ')}`,
    });
    const listing = new InventoryListing(inventory, { export: true });
    const again = await loadFiles({ 'hosts.yml': listingAsYaml(listing.yamlFormat()) });
    const result = JSON.parse(listingAsJson(new InventoryListing(again.inventory).hostVariables('w1')));
    assert.deepEqual(result, {
      port: 80,
      raw: { __ansible_unsafe: '{{ x }}' },
      live: '{{ y }}',
      keys: [{ __ansible_vault: secret }],
    });
  });
});
