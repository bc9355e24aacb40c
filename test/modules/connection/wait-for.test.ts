import assert from 'node:assert/strict';
import { once } from 'node:events';
import { rmSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { runOn } from '../facts/inspect.js';
import { useLocalHost } from '../support/run-module.js';

describe('wait_for', () => {
  const local = useLocalHost();
  /** `change` is made once the module says that it is waiting. */
  const waitFor = (args, change = () => {}) => runOn(local.host(), 'wait_for', { sleep: 0, ...args }, { emit: change });

  it('waits for text in a file, and for the file to go', async () => {
    const path = join(local.folder, 'log');
    await assert.rejects(waitFor({ path, timeout: 0 }), { message: `Timeout when waiting for file ${path}` });
    const found = await waitFor({ path, search_regex: '^up (?P<n>\\d+)$' }, () => writeFileSync(path, 'down\nup 7\n'));
    assert.deepEqual([found.match_groups, found.match_groupdict, found.state], [['7'], { n: '7' }, 'file']);
    assert.equal((await waitFor({ path, state: 'absent' }, () => rmSync(path))).state, 'absent');
  });

  it('waits for a port to greet, to drain and to close', async () => {
    const server = createServer((socket) => socket.on('error', () => {}).write('hello 42')).listen(0, '127.0.0.1');
    await once(server, 'listening');
    const { port } = server.address();
    assert.deepEqual((await waitFor({ port, search_regex: 'hello (\\d+)' })).match_groups, ['42']);
    const client = connect(port, '127.0.0.1');
    await once(client, 'data');
    const drained = { port, state: 'drained', active_connection_states: ['ESTABLISHED'] };
    await assert.rejects(waitFor({ ...drained, timeout: 0 }), /to drain/);
    await waitFor({ ...drained, timeout: 0, exclude_hosts: ['127.0.0.1'] });
    await waitFor(drained, () => client.destroy());
    await waitFor({ port, state: 'stopped' }, () => server.close());
    await assert.rejects(waitFor({ port, timeout: 0, msg: 'still down' }), { message: 'still down' });
  });
});

describe('reboot', () => {
  it('refuses the controller', () => assert.rejects(runOn({ isController: true }, 'reboot'), /control node/));
});
