import assert from 'node:assert/strict';
import { parseAccount, parseGroups, parseShadow } from '../../../src/modules/system/accounts/database.js';
import type { UserArguments } from '../../../src/modules/system/accounts/user-arguments.js';
import { planUser } from '../../../src/modules/system/accounts/user-plan.js';

function plan(args: Partial<UserArguments>) {
  const observed = {
    account: parseAccount('ann:x:1000:1000:Ann:/home/ann:/bin/sh', 'ann'),
    shadow: parseShadow('ann:!$6$s$h:19000:0:99999:7::20000:', 'ann'),
    groups: parseGroups('ann:x:1000:\nadm:x:4:bob,ann\nweb:x:33:'),
    hasHome: true,
  };
  return planUser({ name: 'ann', update_password: 'always', ...args } as UserArguments, observed);
}

describe('what an existing user needs', () => {
  const cases: [Partial<UserArguments>, string[]][] = [
    [{ uid: 1000, group: '1000', groups: ['4'], comment: 'Ann', shell: '/bin/sh', password_expire_max: 99999 }, []],
    [{ groups: ['web'] }, ['usermod -G web -- ann']],
    [{ groups: ['web'], append: true }, ['usermod -a -G web -- ann']],
    [{ groups: [], append: true }, []],
    [{ groups: [''] }, ["usermod -G '' -- ann"]],
    [{ home: '/srv/ann', move_home: true }, ['usermod -d /srv/ann -m -- ann']],
    [{ expires: 20000 * 86400 + 5 }, []],
    [{ expires: -1 }, ["usermod -e '' -- ann"]],
    [{ password: '$6$s$h', password_lock: true }, []],
    [{ password_lock: false }, ['usermod -U -- ann']],
    [{ password: '$6$s$other', update_password: 'on_create' }, []],
    [{ local: true, groups: ['adm'], expires: 20000 * 86400 }, []],
    [
      { local: true, shell: '/bin/bash', groups: ['web'], expires: -1 },
      ['lusermod -s /bin/bash -- ann', 'lgroupmod -M ann -- web', 'lgroupmod -m ann -- adm', 'lchage -E -1 -- ann'],
    ],
    [{ password_expire_min: 1, password_expire_warn: 7 }, ['chage -m 1 -- ann']],
  ];
  for (const [args, expected] of cases) {
    it(JSON.stringify(args), () =>
      assert.deepEqual(
        plan(args).steps.map(({ text }) => text.replace(/ +/g, ' ')),
        expected,
      ),
    );
  }

  it('gets a new hash through standard input, which cannot reach another account', () => {
    const { steps, stdin } = plan({ password: '$6$s$new', password_lock: true });
    assert.deepEqual([steps.map(({ text }) => text), stdin], [['chpasswd -e'], 'ann:!$6$s$new\n']);
    assert.throws(() => plan({ password: 'x\nroot:y' }), /password must be a hash/);
  });
});
