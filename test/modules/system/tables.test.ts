import assert from 'node:assert/strict';
import fc from 'fast-check';
import { withJob, withVariable } from '../../../src/modules/system/cron/crontab.js';
import type { UfwArguments } from '../../../src/modules/system/firewall/ufw-rule.js';
import { insertPosition } from '../../../src/modules/system/firewall/ufw-rule.js';
import { parseAuthorizedKey, withKeys } from '../../../src/modules/system/ssh/authorized-keys-file.js';
import { withHostKey, withoutHostKey } from '../../../src/modules/system/ssh/known-hosts-file.js';
import { withEntry, withoutEntry } from '../../../src/modules/system/storage/fstab.js';

describe('fstab', () => {
  const text = '# comment\nUUID=1\t/\text4\tdefaults\n';
  const root = { src: 'UUID=1', name: '/', fstype: 'ext4', opts: 'defaults', dump: '0', passno: '0' };

  it('leaves an entry that says the same as it was written', () => assert.equal(withEntry(text, root), text));

  it('finds again, and can remove, an entry with any mount point', () => {
    const property = fc.property(
      fc.string({ minLength: 1, unit: fc.constantFrom(...'a \t\n\\#&0é'.split('')) }),
      (folder) => {
        const entry = { ...root, name: `/${folder}` };
        const added = withEntry(text, entry);
        assert.equal(added.split('\n').length, 4);
        assert.equal(withEntry(added, entry), added);
        assert.equal(withoutEntry(added, entry.name, undefined), text);
      },
    );
    fc.assert(property, { seed: 1 });
  });
});

describe('a crontab', () => {
  it('adopts an unnamed job, but not that of another name', () => {
    assert.deepEqual(withJob(['@daily a'], 'mine', '@daily a'), ['#Ansible: mine', '@daily a']);
    assert.equal(withJob(['#Ansible: other', '@daily a'], 'mine', '@daily a').length, 4);
  });

  it('places a new variable, and changes an old one where it is', () => {
    assert.deepEqual(withVariable(['A=1', 'AB=2'], 'C', '3', { insertbefore: 'AB' }), ['A=1', 'C="3"', 'AB=2']);
    assert.deepEqual(withVariable(['AB=2', 'A=1'], 'A', '3', {}), ['AB=2', 'A="3"']);
    assert.throws(() => withVariable([], 'A', '1', { insertafter: 'B' }), /Variable named 'B' not found/);
  });
});

describe('authorized_keys', () => {
  it('reads options that hold blanks, commas and the name of a key type', () => {
    assert.deepEqual(parseAuthorizedKey('command="x ssh-rsa a,\\"b",no-pty ssh-ed25519 KEY my ssh-rsa key\r'), {
      options: ['command="x ssh-rsa a,\\"b"', 'no-pty'],
      type: 'ssh-ed25519',
      key: 'KEY',
      comment: 'my ssh-rsa key',
    });
  });

  it('drops a second copy of a key, which would lift its restrictions', () => {
    const lines = ['b,a ssh-rsa KEY', 'ssh-rsa KEY', 'junk'];
    assert.deepEqual(withKeys(lines, [parseAuthorizedKey('a,b ssh-rsa KEY')!], false), ['b,a ssh-rsa KEY', 'junk']);
  });
});

describe('known_hosts', () => {
  it('finds a hashed name again', () => {
    const lines = withHostKey([], 'a', 'a ssh-rsa KEY', true);
    assert.match(lines[0]!, /^\|1\|\S+ ssh-rsa KEY$/);
    assert.deepEqual(withHostKey(lines, 'a', 'a ssh-rsa KEY', true), lines);
    assert.deepEqual(withoutHostKey(lines, 'a', undefined), []);
  });

  it('replaces only the key of the same type, and keeps revocations', () => {
    const kept = ['a ssh-ed25519 ONE', '@revoked a ssh-rsa BAD', '[a]:22 ssh-rsa PORT'];
    assert.deepEqual(withHostKey(['a ssh-rsa OLD', ...kept], 'a', 'a ssh-rsa NEW', false), [...kept, 'a ssh-rsa NEW']);
  });
});

describe("the place of ufw's new rule", () => {
  const listing = '[ 1] 22 ALLOW\n[ 2] 80 ALLOW\n[ 3] 22 (v6) ALLOW\n';
  const cases = [
    ['zero', 2, 2],
    ['zero', 4, undefined],
    ['first-ipv4', 0, 1],
    ['last-ipv4', -1, 1],
    ['first-ipv6', 0, 3],
    ['last-ipv6', 1, undefined],
  ] as const;
  for (const [insert_relative_to, insert, expected] of cases) {
    it(`${insert} from ${insert_relative_to}`, () =>
      assert.equal(insertPosition({ insert, insert_relative_to } as UfwArguments, listing), expected));
  }
});
