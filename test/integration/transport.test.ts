import assert from 'node:assert/strict';
import { sh } from '../../src/transport/command.js';
import { BecomeError, UnreachableError } from '../../src/transport/errors.js';
import { ConnectionPool } from '../../src/transport/pool.js';
import { becomeSettings, connectionSettings } from '../../src/transport/settings.js';
import { runOn } from '../modules/facts/inspect.js';
import { labVariable } from '../support/lab-hosts.js';
import { useLab } from '../support/lab.js';
import { behavesAsHost } from '../transport/host-contract.js';

const PASSWORD = `p'w $ord`;
const ACCOUNTS = sh`set -e
for user in ann strict nosudo; do useradd -m -s /bin/sh $user; done
useradd -m -s /usr/sbin/nologin service
for user in ann strict nosudo service root; do printf '%s:%s\\n' $user ${PASSWORD}; done | chpasswd
printf 'ann ALL=(ALL) ALL\\nstrict ALL=(ALL) NOPASSWD: ALL\\nDefaults:strict requiretty\\n' >/etc/sudoers.d/test
printf 'Match User strict\\nPasswordAuthentication no\\nKbdInteractiveAuthentication yes\\n' >>/etc/ssh/sshd_config
sed -i 's/^KbdInteractiveAuthentication no/KbdInteractiveAuthentication yes/' /etc/ssh/sshd_config
echo 'echo noise; printf noise >&2' >>/root/.profile
systemctl restart ssh`;

describe('logins and become on a lab host', () => {
  const lab = useLab({ kind: 'systemd', nodes: 1 });
  let pool;
  before(() => lab().output('node1', ACCOUNTS.text));
  beforeEach(() => (pool = new ConnectionPool()));
  afterEach(() => pool.close());

  function hostWith(variables = {}) {
    const ofLab = labVariable(lab(), 'node1');
    const variable = (name) => variables[name] ?? ofLab(name);
    return pool.host(connectionSettings('node1', variable), becomeSettings('node1', variable));
  }
  const as = (user, more = {}) =>
    hostWith({ ansible_user: user, ansible_password: PASSWORD, ansible_become: false, ...more });
  const becoming = (user, more = {}) => as(user, { ansible_become: true, ...more });
  const whoami = async (host) => (await host.read(sh`id -un`)).stdout.trim();
  const assertFails = (host, kind, code, text) =>
    assert.rejects(whoami(host), (error) => {
      assert.ok(error instanceof kind, String(error));
      const [finding] = error.findings;
      assert.equal(finding.code, code, finding.message);
      assert.match(`${finding.message} ${finding.fix}`, text);
      return !JSON.stringify(finding).includes(PASSWORD);
    });

  describe('as an ordinary user through sudo', () => {
    behavesAsHost(() => hostWith({ ansible_become: true, ansible_become_user: 'service' }));
  });

  it('logs in with a password, by either method and either client', async () => {
    assert.equal(await whoami(as('ann')), 'ann');
    assert.equal(await whoami(as('strict')), 'strict');
    assert.equal(await whoami(as('ann', { ansible_ssh_executable: 'ssh' })), 'ann');
    await assertFails(as('ann', { ansible_password: 'wrong' }), UnreachableError, 'ssh-auth-failed', /a password/);
    await assertFails(as('service'), UnreachableError, 'ssh-unreachable', /got no shell: This account/);
  });

  it('gives sudo and su their password, and no command line shows it', async () => {
    for (const more of [{}, { ansible_become_flags: '-i' }, { ansible_become_method: 'su' }]) {
      assert.equal(await whoami(becoming('ann', { ansible_become_password: PASSWORD, ...more })), 'root');
    }
    const { stdout } = await as('ann').read(sh`ps axww`);
    assert.ok(stdout.includes('sudo') && !stdout.includes('$ord'), stdout);
  });

  it('names what is wrong with become', async () => {
    for (const ansible_become_method of ['sudo', 'su']) {
      await assertFails(
        becoming('ann', { ansible_become_method }),
        BecomeError,
        'sudo-password-required',
        /Missing su/,
      );
      const wrong = becoming('ann', { ansible_become_method, ansible_become_password: 'wrong' });
      await assertFails(wrong, BecomeError, 'sudo-password-required', /Incorrect su/);
    }
    await assertFails(
      becoming('nosudo', { ansible_become_password: PASSWORD }),
      BecomeError,
      'become-failed',
      /sudoers/,
    );
    await assertFails(
      hostWith({ ansible_become: true, ansible_become_user: 'ghost' }),
      BecomeError,
      'become-failed',
      /Create the user/,
    );
  });

  it('reads services and packages', async () => {
    const host = hostWith({ ansible_become: true });
    const { services } = (await runOn(host, 'service_facts')).ansible_facts;
    assert.deepEqual(services['ssh.service'], {
      name: 'ssh.service',
      state: 'running',
      status: 'enabled',
      source: 'systemd',
    });
    assert.equal(services['sshd.service'].state, 'active');
    const { packages } = (await runOn(host, 'package_facts')).ansible_facts;
    assert.equal(packages.sudo[0].version, await lab().output('node1', "dpkg-query -W -f '${Version}' sudo"));
  });

  it('waits out a restart that ends every session', async () => {
    const host = hostWith({ ansible_become: true });
    const restart = 'systemctl stop ssh; kill $(pidof sshd); sleep 1; echo 2 >/run/boot; systemctl start ssh';
    await host.run(sh`echo 1 >/run/boot`);
    const pending = [];
    const args = { boot_time_command: 'cat /run/boot', reboot_command: `systemd-run sh -c '${restart}'` };
    assert.equal((await runOn(host, 'reboot', args, { emit: (event) => pending.push(event.pending) })).rebooted, true);
    assert.equal((await host.read(sh`cat /run/boot`)).stdout, '2\n');
    assert.ok(pending.length > 0);

    await lab().output('node1', 'systemctl stop ssh');
    await host.reconnect();
    await assert.rejects(runOn(host, 'wait_for_connection', { timeout: 0 }), /timed out waiting for ping/);
    await Promise.all([runOn(host, 'wait_for_connection'), lab().output('node1', 'systemctl start ssh')]);
  });
});
