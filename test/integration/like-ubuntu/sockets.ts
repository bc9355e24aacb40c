import assert from 'node:assert/strict';
import { once } from 'node:events';
import { datagramWord, startListeners } from '../../../src/cluster/checks/network/listeners.js';
import { dialFrom } from '../../../src/cluster/hosts/reach.js';
import { SUDO_PASSWORD } from '../../support/like-ubuntu.js';

/** uutils 0.8.0's cat locks the pipe that it fills from a socket. Debian's is older, so this one fails there instead. */
const SETUP = `set -e
printf '#!/bin/sh\\n[ -S /dev/stdin ] && [ -p /dev/stdout ] && exit 1\\nexec /usr/bin/cat "$@"\\n' >/usr/local/bin/cat
chmod 755 /usr/local/bin/cat
useradd -m -s /bin/sh relayed; echo relayed:${SUDO_PASSWORD} | chpasswd
printf 'Match User relayed\\nAllowTcpForwarding no\\n' >>/etc/ssh/sshd_config
systemctl restart ssh`;

export function socketTests(lab, hostWith) {
  before(() => lab().output('node1', SETUP));
  after(() => lab().output('node1', 'rm /usr/local/bin/cat'));

  it('relays a connection both ways where sshd does not forward, without waiting for a line to end', async () => {
    await lab().output(
      'node1',
      'systemd-run systemd-socket-activate -a --inetd -l 127.0.0.1:7007 /usr/bin/cat; until ss -Htln | grep -q :7007; do sleep 0.1; done',
    );
    const host = hostWith({ ansible_user: 'relayed', ansible_password: SUDO_PASSWORD, ansible_become: false });
    const stream = await host.dial('127.0.0.1', 7007);
    for (const byte of ['a', '\0']) {
      stream.write(byte);
      assert.equal(String((await once(stream, 'data'))[0]), byte);
    }
    stream.destroy();
  });

  it("hears preflight's datagrams", async () => {
    const [host, target] = [hostWith(), { address: '127.0.0.1', port: 4789 }];
    const words = ['one', 'two'].map((sender) => datagramWord(sender, target));
    const listening = await startListeners(host, 'node1', [{ ...target, protocol: 'udp', tellsSource: false }]);
    await dialFrom(
      host,
      words.map((word) => ({ ...target, kind: 'udp', word })),
    );
    const heard = await listening.stop(words);
    assert.deepEqual(
      words.filter((word) => heard?.has(word)),
      words,
    );
  });
}
