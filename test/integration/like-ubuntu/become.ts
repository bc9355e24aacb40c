import assert from 'node:assert/strict';
import { sh } from '../../../src/transport/command.js';
import { BecomeError } from '../../../src/transport/errors.js';
import { CLASSIC_SUDO, SUDO_PASSWORD } from '../../support/like-ubuntu.js';
import { behavesAsHost } from '../../transport/host-contract.js';

/** Each user's login sets these. */
const LOCALES = {
  english: {},
  german: { LANG: 'de_DE.UTF-8' },
  listed: { LC_ALL: 'de_DE.UTF-8', LANGUAGE: 'de:en' },
};

const accounts = Object.entries(LOCALES).map(([name, variables]) => {
  const settings = Object.entries(variables).map((entry) => entry.join('='));
  return `for user in ${name} ${name}-outsider; do
  useradd -m -s /bin/sh $user; echo $user:${SUDO_PASSWORD} | chpasswd
done
echo '${name} ALL=(ALL:ALL) ALL' >>/etc/sudoers.d/test
${settings.length > 0 ? `printf 'Match User ${name}*\\nSetEnv ${settings.join(' ')}\\n' >>/etc/ssh/sshd_config` : ''}`;
});

/** The host's own locale would override the users', and PAM's pause after a wrong password only costs time. */
const ACCOUNTS = `set -e
${accounts.join('\n')}
echo 'Defaults env_keep += "LANG LANGUAGE LC_ALL"' >>/etc/sudoers.d/test
rm -f /etc/default/locale /etc/locale.conf
sed -i 's/pam_unix.so/& nodelay/' /etc/pam.d/common-auth
systemctl restart ssh`;

export function becomeTests(lab, hostWith) {
  before(() => lab().output('node1', ACCOUNTS));

  describe('a shell through sudo-rs', () => behavesAsHost(() => hostWith()));

  it('meets a sudo that would complain in German', async () => {
    const german = hostWith({ ansible_user: 'german', ansible_password: SUDO_PASSWORD, ansible_become: false });
    assert.match((await german.read(sh`${CLASSIC_SUDO} -n true`)).stderr, /Passwort/);
  });

  for (const [program, ansible_become_exe] of Object.entries({ 'sudo-rs': 'sudo', sudo: CLASSIC_SUDO })) {
    for (const [user, locale] of Object.entries(LOCALES)) {
      describe(`${program}, with ${JSON.stringify(locale)}`, () => {
        const as = (more = {}) =>
          hostWith({ ansible_user: user, ansible_password: SUDO_PASSWORD, ansible_become_exe, ...more });
        const assertFails = (more, code, text) =>
          assert.rejects(as(more).read(sh`:`), (error) => {
            assert.ok(error instanceof BecomeError, String(error));
            const [finding] = error.findings;
            assert.equal(finding.code, code, finding.message);
            assert.match(`${finding.message} ${finding.fix}`, text);
            assert.doesNotMatch(JSON.stringify(finding), new RegExp(`${SUDO_PASSWORD}|tsprov\\]`));
            return true;
          });
        // sudo may remember a password for all of a connection's shells.
        before(() => lab().output('node1', `echo 'Defaults timestamp_timeout=0' >/etc/sudoers.d/forget`));

        it("takes the right password, and leaves the user's language as it was", async () => {
          const { stdout } = await as().read(sh`id -un; echo "\${LANGUAGE-unset}"`);
          assert.equal(stdout, `root\n${locale.LANGUAGE ?? 'unset'}\n`);
          assert.equal((await as({ ansible_become_flags: '-i' }).read(sh`id -un`)).stdout, 'root\n');
        });

        it('names a missing password', () =>
          assertFails({ ansible_become_password: undefined }, 'sudo-password-required', /Missing sudo password/));

        it('names a wrong password, whether sudo asks again or gives up', async () => {
          const refused = () =>
            assertFails({ ansible_become_password: 'wrong' }, 'sudo-password-required', /Incorrect sudo password/);
          await refused();
          await lab().output('node1', `echo 'Defaults passwd_tries=1' >/etc/sudoers.d/once`);
          await refused().finally(() => lab().output('node1', 'rm /etc/sudoers.d/once'));
        });

        it('names a user who is no sudoer', () =>
          assertFails({ ansible_user: `${user}-outsider` }, 'become-failed', /Allow it in sudoers/));

        it('names a user who does not exist', () =>
          assertFails({ ansible_become_user: 'ghost' }, 'become-failed', /Create the user ghost/));
      });
    }
  }
}
