import assert from 'node:assert/strict';
import { sh } from '../../src/transport/command.js';
import { ConnectionPool } from '../../src/transport/pool.js';
import { becomeSettings, connectionSettings } from '../../src/transport/settings.js';
import { play } from '../engine/support.js';
import { labVariable } from '../support/lab-hosts.js';
import { useLab } from '../support/lab.js';
import { behavesAsHost } from '../transport/host-contract.js';

const PASSWORD = `p'w $ord`;
const ACCOUNTS = sh`set -e
for user in ann strict; do useradd -m -s /bin/sh $user; printf '%s:%s\\n' $user ${PASSWORD} | chpasswd; done
printf 'ann ALL=(ALL) ALL\\nstrict ALL=(ALL) NOPASSWD: ALL\\nDefaults:ann,strict requiretty\\n' >/etc/sudoers.d/test`;

describe('other ways into a lab host', () => {
  const lab = useLab({ kind: 'ssh', nodes: 1 });
  let pool;
  before(() => lab().output('node1', ACCOUNTS.text));
  beforeEach(() => (pool = new ConnectionPool()));
  afterEach(() => pool.close());
  const hostOf = (variable) => pool.host(connectionSettings('node1', variable), becomeSettings('node1', variable));
  const whoami = async (host) => (await host.read(sh`id -un`)).stdout.trim();

  describe('sudo with requiretty', () => {
    const becoming = (ansible_user, more = {}) => {
      const variables = { ansible_user, ansible_password: PASSWORD, ansible_become: true, ...more };
      return hostOf((name) => variables[name] ?? labVariable(lab(), 'node1')(name));
    };
    behavesAsHost(() => becoming('strict'));

    it('refuses a plain call, and gives tsprov root with either client and with a password', async () => {
      const plain = await becoming('strict', { ansible_become: false }).read(sh`sudo -n true`);
      assert.match(plain.stderr, /must have a tty/);
      assert.equal(await whoami(becoming('strict', { ansible_ssh_executable: 'ssh' })), 'root');
      assert.equal(await whoami(becoming('ann', { ansible_become_password: PASSWORD })), 'root');
      await assert.rejects(whoami(becoming('ann', { ansible_become_password: 'wrong' })), /Incorrect sudo password/);
    });

    it('names the program that a host lacks', async () => {
      await lab().output('node1', 'mv /usr/bin/script /usr/bin/script.away');
      const lacking = whoami(becoming('strict', { ansible_timeout: 11n }));
      await assert
        .rejects(lacking, ({ findings }) => /Install the program script.*!requiretty/.test(findings[0].fix))
        .finally(() => lab().output('node1', 'mv /usr/bin/script.away /usr/bin/script'));
    });
  });

  describe('the docker connection', () => {
    let container;
    before(() => (container = lab().host('node1').container));
    const entering = (more = {}) =>
      hostOf((name) => ({ ansible_connection: 'community.docker.docker', ansible_host: container, ...more })[name]);
    behavesAsHost(() => entering());

    it('enters as ansible_user, who may become root', async () => {
      assert.equal(await whoami(entering({ ansible_user: 'ann' })), 'ann');
      assert.equal(await whoami(entering({ ansible_user: 'strict', ansible_become: true })), 'root');
    });

    it("runs a playbook's modules, also with podman's words", async () => {
      const { statuses, messageOf } = await play(`
- hosts: h1
  connection: containers.podman.podman
  gather_facts: true
  vars: {ansible_host: ${container}, ansible_podman_executable: docker}
  tasks:
    - {name: copy, copy: {content: inside, dest: /root/mark}}
    - {name: port, wait_for: {port: 22, timeout: 20}}
    - {name: name, debug: {msg: "{{ ansible_hostname }}"}}`);
      assert.deepEqual(statuses.slice(1), ['copy: changed', 'port: ok', 'name: ok']);
      assert.deepEqual([messageOf('name'), await lab().output('node1', 'cat /root/mark')], ['node1', 'inside']);
    });

    it('counts a container that does not exist as unreachable', async () => {
      const playbook = `- {hosts: h1, connection: docker, vars: {ansible_host: ${container}-not}, tasks: [{name: t, ping: }]}`;
      const { statuses, messageOf } = await play(playbook);
      assert.deepEqual(statuses, ['t: unreachable']);
      assert.match(messageOf('t'), /docker cannot enter the container .*No such container/);
    });
  });
});
