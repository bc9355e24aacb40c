import assert from 'node:assert/strict';
import { sh } from '../../src/transport/command.js';
import { ConnectionPool } from '../../src/transport/pool.js';
import { askHost } from '../../src/transport/probe.js';
import { connectionSettings } from '../../src/transport/settings.js';

describe('several questions in one round trip', () => {
  const pool = new ConnectionPool({ emit() {} });
  const host = pool.host(connectionSettings('here', (name) => (name === 'ansible_connection' ? 'local' : undefined)));
  after(() => pool.close());

  it('keeps the answers apart, also after one that exits', async () => {
    const questions = { first: sh`printf a; printf b >&2; exit 3`, none: undefined, last: sh`echo c` };
    assert.deepEqual(await askHost(host, questions), {
      answers: {
        first: { stdout: 'a', stderr: 'b', exitCode: 3 },
        none: { stdout: '', stderr: '', exitCode: 0 },
        last: { stdout: 'c\n', stderr: '', exitCode: 0 },
      },
      breakdown: undefined,
    });
  });

  it('tells when the shell ends early', async () => {
    const commands = { first: sh`echo a`, broken: sh`fi`, last: sh`echo c` };
    assert.match((await askHost(host, commands)).breakdown, /syntax error/i);
  });
});
