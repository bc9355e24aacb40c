import assert from 'node:assert/strict';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { isHealthzOk } from '../../../src/cluster/hosts/http.js';
import { canDial } from '../../../src/cluster/hosts/tunnel.js';
import { dnsProblem } from '../../../src/cluster/components/dns/probe.js';
import { sh } from '../../../src/transport/command.js';
import { useSshd } from '../../transport/sshd.js';

describe('a service that is asked through a host', () => {
  const sshd = useSshd();
  const isAboutTheHost = ({ findings }) => findings[0].code.startsWith('ssh-') && findings[0].hosts.join() === 'node1';
  const lockOut = () => writeFileSync(sshd.path('authorized'), '');

  /** Asks a server that does `first` in the place of its first answer. */
  async function askHealth(first: (host, response) => unknown) {
    const host = sshd.host(await sshd.start());
    await host.read(sh`:`);
    let requests = 0;
    const server = createServer((_, response) => (++requests === 1 ? first(host, response) : response.end()));
    sshd.onCleanUp(() => server.close());
    await once(server.listen(0, '127.0.0.1'), 'listening');
    return { isOk: await isHealthzOk(host, server.address().port, 'http'), requests };
  }

  it('is at fault when it hangs up', async () => {
    assert.deepEqual(await askHealth((_, response) => response.destroy()), { isOk: false, requests: 1 });
  });

  it('is asked again when the connection to the host was cut', async () => {
    assert.deepEqual(await askHealth((host) => host.reconnect()), { isOk: true, requests: 2 });
  });

  it('is not blamed when the host is lost under the question', async () => {
    const lose = (host) => {
      lockOut();
      return host.reconnect();
    };
    await assert.rejects(askHealth(lose), isAboutTheHost);
  });

  it('is not blamed when the host was lost before', async () => {
    const server = await sshd.start();
    const host = sshd.host(server);
    lockOut();
    await assert.rejects(canDial(host, '127.0.0.1', server.port, 5000), isAboutTheHost);
    await assert.rejects(dnsProblem(host, '127.0.0.1', 'kubernetes', '10.233.0.1'), isAboutTheHost);
  });
});
