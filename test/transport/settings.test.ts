import assert from 'node:assert/strict';
import { becomeSettings, connectionSettings, rootSettings } from '../../src/transport/settings.js';

const from = (variables) => (name) => variables[name];

describe('connection settings', () => {
  it('lets variables beat defaults, and orders options as Ansible does', () => {
    const variables = {
      ansible_host: 'a',
      ansible_ssh_host: 'b',
      ansible_port: 2222n,
      ansible_ssh_common_args: '-o "A=b c"',
    };
    const defaults = { remotePort: 1, remoteUser: 'ops', sshArgs: '-C', hostKeyChecking: false };
    const { address, options } = connectionSettings('n', from(variables), defaults);
    assert.equal(address, 'b');
    assert.deepEqual(
      options.filter((word) => word !== '-o'),
      ['-C', 'StrictHostKeyChecking=no', 'Port=2222', 'User="ops"', 'ConnectTimeout=10', 'A=b c'],
    );
  });

  const refused = [
    [{ ansible_connection: 'winrm' }, /"winrm" is not supported/],
    [{ ansible_port: 'ssh' }, /ansible_port is "ssh"/],
    [{ ansible_host: '-oProxyCommand=x' }, /not a host name/],
    [{ ansible_ssh_extra_args: '"open' }, /ansible_ssh_extra_args cannot be split/],
  ];
  for (const [variables, message] of refused) {
    it(`refuses ${JSON.stringify(variables)}`, () =>
      assert.throws(() => connectionSettings('n', from(variables)), message));
  }

  it('becomes only when asked, but always for root', () => {
    const variables = from({ ansible_become: 'no', ansible_become_user: 'app', ansible_sudo_pass: 1234n });
    assert.equal(becomeSettings('n', variables, { become: true }), undefined);
    const { user, password } = rootSettings('n', variables);
    assert.deepEqual([user, password], ['root', '1234']);
    assert.throws(
      () => becomeSettings('n', from({}), { become: true, becomeMethod: 'doas' }),
      /"doas" is not supported/,
    );
  });
});
