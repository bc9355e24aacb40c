import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer, type AddressInfo, type Server } from 'node:net';
import { join } from 'node:path';
import { createServer as createTlsServer } from 'node:tls';
import {
  datagramWord,
  parseListeningSockets,
  startListeners,
} from '../../../../src/cluster/checks/network/listeners.js';
import { dialFrom, isRefusal, parseDialReport } from '../../../../src/cluster/hosts/reach.js';
import { ConnectionPool } from '../../../../src/transport/pool.js';
import { connectionSettings } from '../../../../src/transport/settings.js';
import { eventually } from '../../../support/cluster.js';
import { needProgram } from '../../../support/programs.js';
import { scratchFiles } from '../../../support/scratch-files.js';

const address = '127.0.0.1';
const local = connectionSettings('here', (name) => (name === 'ansible_connection' ? 'local' : undefined));

async function listening(server: Server): Promise<number> {
  await once(server.listen(0, address).unref(), 'listening');
  return (server.address() as AddressInfo).port;
}

async function freePort(): Promise<number> {
  const server = createServer();
  const port = await listening(server);
  await once(server.close(), 'close');
  return port;
}

describe('probes on loopback', () => {
  const pool = new ConnectionPool();
  const host = pool.host(local);
  after(() => pool.close());

  it('tells a server that answers, closes or keeps still from a closed port', async () => {
    const servers = [
      createTlsServer(),
      createServer((socket) => socket.once('data', () => socket.resume().end())),
      createServer((socket) => socket.resume()),
    ];
    const ports = [...(await Promise.all(servers.map(listening))), await freePort()];
    const outcomes = await dialFrom(
      host,
      ports.map((port) => ({ kind: 'tcp', address, port })),
    );
    assert.deepEqual(
      outcomes.map((outcome) => outcome?.kind),
      ['passed', 'closed', 'silent', 'failed'],
    );
    assert.ok(isRefusal(outcomes[3]));
  });

  it('does not take a host that is late to dial for a path that drops packets', async () => {
    const lateness = 'echo() { [ "$1" != open ] || sleep 2; builtin echo "$@"; }';
    const environment = { BASH_ENV: join(scratchFiles({ late: lateness }), 'late') };
    const busy = { read: (command) => host.read(command, { environment }), dial: host.dial.bind(host) };
    const port = await listening(createServer());
    assert.deepEqual(await dialFrom(busy, [{ kind: 'connect', address, port }]), [{ kind: 'passed' }]);
  });

  describe('with listeners', () => {
    before(async () => {
      await needProgram('ss');
      await needProgram('systemd-socket-activate');
    });
    const isClosed = async (port: number) =>
      assert.ok(isRefusal((await dialFrom(host, [{ kind: 'connect', address, port }]))[0]), 'the port is open');

    it('answers with its name and the source, collects datagrams, and leaves out a port that is taken', async () => {
      const [port, taken] = [await freePort(), await listening(createServer())];
      const wanted = [
        { protocol: 'tcp', address, port, tellsSource: true },
        { protocol: 'tcp', address, port: taken, tellsSource: false },
        { protocol: 'udp', address, port, tellsSource: false },
      ] as const;
      const listeners = await startListeners(host, 'here', wanted);
      assert.deepEqual(listeners.started, [wanted[0], wanted[2]]);
      const [sent, unsent] = ['one', 'two'].map((name) => datagramWord(name, { address, port })) as [string, string];
      const [answer] = await dialFrom(host, [
        { kind: 'tcp', address, port },
        { kind: 'udp', address, port, word: sent },
      ]);
      assert.match(JSON.stringify(answer), /"passed","listener":"here","source":"127\.0\.0\.1:\d+"/);
      const received = await listeners.stop([sent, unsent]);
      assert.deepEqual([received?.has(sent), received?.has(unsent)], [true, false]);
      await eventually(() => isClosed(port), 10);
    });

    it('does not take a host that is late to read for a path that loses large packets', async () => {
      const lateness = 'timeout() { [ "$2" != head ] || set -- "$1" sleep 9; command timeout "$@"; }';
      const environment = { BASH_ENV: join(scratchFiles({ late: lateness }), 'late') };
      const busy = { read: (command) => host.read(command, { environment }), dial: host.dial.bind(host) };
      const port = await freePort();
      const listeners = await startListeners(host, 'here', [{ protocol: 'tcp', address, port, tellsSource: false }]);
      assert.deepEqual(await dialFrom(busy, [{ kind: 'tcp', address, port }]), [{ kind: 'passed', listener: 'here' }]);
      await listeners.stop([]);
    });

    it('ends by itself when the connection has gone', async () => {
      const [other, port] = [new ConnectionPool(), await freePort()];
      const { started } = await startListeners(other.host(local), 'here', [
        { protocol: 'tcp', address, port, tellsSource: false },
      ]);
      assert.equal(started.length, 1);
      await other.close();
      await eventually(() => isClosed(port), 10);
    });
  });
});

describe('what a probe reports', () => {
  const cases = {
    'dropped ': { kind: 'dropped' },
    'dial: connect: No route to host dial: line 6: /dev/tcp/h/1: No route to host': {
      kind: 'failed',
      error: 'No route to host',
    },
    'open dial: line 9: printf: write error: Operation not permitted': {
      kind: 'failed',
      error: 'Operation not permitted',
    },
    'open stalled': { kind: 'stalled' },
    'open some remark of a tool stalled': { kind: 'stalled' },
    'open tsprov-probe a -': { kind: 'passed', listener: 'a' },
    'open tsprov-probe a [fd00::1]:4711': { kind: 'passed', listener: 'a', source: '[fd00::1]:4711' },
    'open ': { kind: 'passed' },
  };
  for (const [report, expected] of Object.entries(cases)) {
    it(report, () => assert.deepEqual(parseDialReport(report), expected));
  }

  it('reads every form of address that ss prints', () => {
    const forms = ['*', '0.0.0.0', '[::]', '[fd00::1]', '127.0.0.53%lo', '[::ffff:10.0.0.1]'];
    const output = forms.map((form) => `LISTEN 0 4096 ${form}:2380 *:* uid:7 ino:42 sk:1 <->\n`).join('');
    assert.deepEqual(
      parseListeningSockets(output),
      ['*', '0.0.0.0', '::', 'fd00::1', '127.0.0.53', '10.0.0.1'].map((plain) => ({
        address: plain,
        port: 2380,
        inode: '42',
      })),
    );
  });
});
