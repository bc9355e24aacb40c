import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { useSshd } from '../../transport/sshd.js';
import { useLocalHost } from '../support/run-module.js';
import { needProgram } from '../../support/programs.js';

describe('modules over a real sshd', () => {
  const sshd = useSshd();
  const local = useLocalHost();

  it('download through the connection, and stream the file to the host and back', async () => {
    const through = sshd.host(await sshd.start());
    const bytes = randomBytes(3 * 2 ** 20);
    const server = createServer((_, response) => response.end(bytes)).listen(0, '127.0.0.1');
    sshd.onCleanUp(() => server.close());
    await once(server, 'listening');
    const { dest } = await local.run(
      'get_url',
      { url: `http://127.0.0.1:${server.address().port}/big`, dest: '~' },
      { through },
    );
    assert.equal(dest, sshd.path('big'));
    await local.run('fetch', { src: '~/big', dest: `${local.folder}/back`, flat: true }, { through });
    assert.ok(readFileSync(`${local.folder}/back`).equals(bytes));
  });

  it("synchronize with the host's connection variables", async () => {
    await needProgram('rsync');
    const server = await sshd.start();
    const variables = {
      inventory_hostname: 'local',
      ansible_host: '127.0.0.1',
      ansible_port: String(server.port),
      ansible_ssh_private_key_file: sshd.path('key'),
      ansible_ssh_args: `-F ${sshd.path('ssh_config')}`,
    };
    const options = { through: sshd.host(server), templar: { variable: (name) => variables[name] } };
    mkdirSync(`${local.folder}/s`);
    writeFileSync(`${local.folder}/s/f`, 'x');
    const push = { src: `${local.folder}/s/`, dest: sshd.path('pushed') };
    assert.equal((await local.run('synchronize', push, options)).changed, true);
    assert.equal((await local.run('synchronize', push, options)).changed, false);
    await local.run(
      'synchronize',
      { mode: 'pull', src: sshd.path('pushed/f'), dest: `${local.folder}/pulled` },
      options,
    );
    assert.deepEqual([readFileSync(`${local.folder}/pulled`, 'utf8'), server.logins()], ['x', 4]);
  });
});
