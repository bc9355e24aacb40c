// These need no hosts, but each builds the package anew, which is too slow for the unit tests.
import assert from 'node:assert/strict';
import { cpSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { commandsFor } from '../docs/places.js';
import { mustRun } from '../docs/shell.js';
import { PlainUser } from '../support/plain-user.js';

describe("the manual's ways to install, for a user who is not root", function () {
  this.timeout(600_000);
  const user = new PlainUser();
  const commands = commandsFor('install', { first: [/^npm ci/, /^npm pack/] });
  let url: string;

  before(async () => {
    url = await user.repository('checkout');
    mkdirSync(join(user.home, 'tarballs'));
    user.own();
  });

  async function assertWorks(tsprov: string, folder: string) {
    const { version } = JSON.parse(readFileSync(join(user.home, 'checkout/package.json'), 'utf8'));
    assert.equal(await mustRun(`${tsprov} --version`, user.in(folder)), `${version}\n`);
    // These load the roles, and the dependencies of the cluster commands and of the lab.
    assert.match(await mustRun(`${tsprov} graph`, user.in(folder)), /etcd_pki/);
    const inventory = join(user.home, 'checkout/inventory-samples/three-nodes/hosts.yaml');
    assert.match(await mustRun(`${tsprov} validate -i ${inventory}`, user.in(folder)), /The inventory is valid/);
    assert.match(await mustRun(`${tsprov} lab run --nodes 99 -- true || true`, user.in(folder)), /from 1 to 4 hosts/);
  }

  async function install(line: string, folder: string) {
    cpSync(join(user.home, 'tarballs'), join(user.home, folder), { recursive: true });
    user.own();
    await mustRun(`echo {} > package.json && ${line}`, user.in(folder));
    if (line.includes(' -g ')) return assertWorks('tsprov', folder);
    await assertWorks('node_modules/.bin/tsprov', folder);
    const program = `import('tsprov').then(({ apply }) => console.log(typeof apply))`;
    assert.equal(await mustRun(`node -e "${program}"`, user.in(folder)), 'function\n');
  }

  commands.forEach(({ text, source }, index) => {
    it(`${text} (${source})`, async () => {
      for (const part of ['bin/tsprov', 'lib/node_modules'])
        rmSync(join(user.home, 'global', part), { recursive: true, force: true });
      const line = text.replace('GIT-URL', url).replace('SOURCE', '../checkout');
      if (line.startsWith('npm install')) return install(line, `project${index}`);
      await mustRun(line, user.in(line.startsWith('npm pack') ? 'tarballs' : 'checkout'));
      if (line.includes('npm link')) await assertWorks('tsprov', '.');
    });
  });
});
