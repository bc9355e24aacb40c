import assert from 'node:assert/strict';
import { cpSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { inventoryText } from '../../src/lab/inventory-files.js';
import { mustRun } from '../docs/shell.js';
import { labVariable } from '../support/lab-hosts.js';
import { useLab } from '../support/lab.js';
import { PlainUser } from '../support/plain-user.js';

describe('the package from a git URL, for a user who is not root', function () {
  this.timeout(900_000);
  const user = new PlainUser();
  before('install it', async () => {
    await mustRun(`npm install -g ${await user.repository('source')} && rm -r source`, user.in('.'));
  });
  const lab = useLab({ kind: 'node', nodes: 1 });

  it('builds a cluster', async () => {
    // The lab's own folder and cache are not this user's to read.
    const dir = join(user.home, 'site');
    for (const name of ['keys', 'known_hosts', 'group_vars'])
      cpSync(join(lab().dir, name), join(dir, name), { recursive: true });
    writeFileSync(join(dir, 'hosts.yaml'), inventoryText(dir, lab().hosts, lab().groups));
    const variable = labVariable(lab(), 'node1');
    const copied = ['tsprov_artifacts_dir', 'tsprov_image_archives'].filter((name) => variable(name));
    for (const name of copied) cpSync(variable(name) as string, join(dir, name), { recursive: true });
    cpSync(lab().kubectl, join(dir, 'kubectl'));
    user.own();

    await mustRun(
      `tsprov apply -i hosts.yaml ${copied.map((name) => `-e ${name}=$PWD/${name}`).join(' ')}`,
      user.in('site'),
    );
    assert.match(
      await mustRun('./kubectl --kubeconfig artifacts/admin.conf get nodes', user.in('site')),
      /^node1 +Ready/m,
    );
    assert.notEqual(statSync(join(dir, 'artifacts/admin.conf')).uid, 0);
  });
});
