import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { $ } from 'zx';
import { loginKeyFile } from '../../src/lab/keys.js';
import { useLab } from '../support/lab.js';
import { needProgram } from '../support/programs.js';

const here = fileURLToPath(new URL('.', import.meta.url));
const fixture = (name: string) => join(here, 'fixtures', name);

describe('modules that drive a program of the host', () => {
  const lab = useLab({ kind: 'ssh', nodes: 1, packages: ['rsync', 'subversion'] });

  /** Flags alone say how to log in: the inventory is an address. */
  async function play(name: string) {
    const { address, port } = lab().host('node1').ssh;
    const key = loginKeyFile(dirname(lab().inventory));
    const login = ['-u', 'ops', '--private-key', key, `--ssh-common-args=-o UserKnownHostsFile=${lab().knownHosts}`];
    const tsprov = [process.execPath, join(here, '../../dist/cli.js')];
    const run = $({ input: '', nothrow: true, quiet: true });
    const { exitCode, stdall } = await run`${tsprov} playbook -i ${`${address}:${port},`} ${login} ${fixture(name)}`;
    assert.equal(exitCode, 0, stdall);
  }

  it('subversion checks out, updates, and discards changes only when forced', async () => {
    await play('subversion.yml');
    assert.equal(await lab().output('node1', 'svnversion /tmp/work'), '2');
  });

  it('synchronize logs in as the flags say, and writes as the become user', async () => {
    await needProgram('rsync');
    await play('synchronize.yml');
    const sent = readFileSync(fixture('synchronize.yml'), 'utf8');
    assert.equal(await lab().output('node1', 'cat /root/pushed'), sent.trim());
  });
});
