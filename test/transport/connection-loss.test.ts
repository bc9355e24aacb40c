import assert from 'node:assert/strict';
import { once } from 'node:events';
import { connect, createServer, type Socket } from 'node:net';
import { sh } from '../../src/transport/command.js';
import { UnreachableError } from '../../src/transport/errors.js';
import { useSshd } from './sshd.js';

const FAULTS: [name: string, inflict: (controller: Socket) => unknown, cause: RegExp][] = [
  ['is closed', (controller) => controller.end(), /^the host closed it$/],
  ['is reset', (controller) => controller.resetAndDestroy(), /ECONNRESET/],
  ['goes silent', () => undefined, /^the host stopped answering/],
];

describe('a connection under a request', function () {
  this.timeout(30_000);
  const sshd = useSshd();

  /** A port that leads to the server until `cutAtNextRequest` is called. */
  async function relayTo({ port }) {
    const ends: Socket[] = [];
    const listener = createServer((near) => {
      ends.push(near, near.pipe(connect(port, '127.0.0.1')));
      ends[1]!.pipe(near);
      for (const end of ends) end.on('error', () => end.destroy());
    });
    await once(listener.listen(0, '127.0.0.1'), 'listening');
    sshd.onCleanUp(() => [listener.close(), ...ends.map((end) => end.destroy())]);
    const cutAtNextRequest = (inflict) => {
      const near = ends[0]!.unpipe();
      near.once('data', () => inflict(near)).resume();
    };
    return { port: listener.address().port, cutAtNextRequest };
  }

  for (const [name, inflict, cause] of FAULTS) {
    it(`that ${name} is reported with that cause`, async () => {
      const relay = await relayTo(await sshd.start());
      sshd.configure('ServerAliveInterval 1\nServerAliveCountMax 2');
      const host = sshd.host(relay);
      await host.read(sh`true`);
      relay.cutAtNextRequest(inflict);
      await assert.rejects(host.run(sh`true`), (error) => {
        assert.ok(error instanceof UnreachableError);
        assert.equal(error.findings[0].message, 'node1: the connection was lost');
        assert.match(error.findings[0].evidence.join('\n'), cause);
        return true;
      });
    });
  }
});
