import assert from 'node:assert/strict';
import { asJson } from '../recorded/templar.js';

describe("Ansible's filters", () => {
  it("hash with bcrypt as Python's bcrypt package does", () => {
    const hash = asJson("'U*U' | password_hash('bcrypt', 'CCCCCCCCCCCCCCCCCCCCC.', rounds=5, ident='2a')");
    assert.equal(hash, '"$2a$05$CCCCCCCCCCCCCCCCCCCCC.E5YPO9kmyuRGyh0XouQYb4YMJKvyOeW"');
    const longest = asJson("('é' * 36) | password_hash('bcrypt', 'abcdefghijklmnopqrstuu', rounds=4)");
    assert.equal(longest, '"$2b$04$abcdefghijklmnopqrstuuKiIlCeXB6chNXkLyAo8C7XcLPzh6zUe"');
  });

  it('keep the order of text in set operations, which Ansible leaves to chance', () => {
    assert.equal(asJson("['c', 'a', 'c'] | union(['b', 'a'])"), '["c", "a", "b"]');
  });

  it('answer to short and full names', () => {
    const names = [
      'ipaddr',
      'ansible.utils.ipaddr',
      'ansible.netcommon.ipaddr',
      'ansible.builtin.quote',
      'ansible.legacy.quote',
    ];
    for (const name of names) assert.equal(asJson(`'10.0.0.1' | ${name}`), '"10.0.0.1"');
  });

  it("reach nothing of JavaScript's through a name", () => {
    assert.equal(asJson("[nested | json_query('__proto__'), '$constructor' | expandvars]"), '[null, "$constructor"]');
    assert.throws(() => asJson("'a' | comment('constructor')"), /style must be one of/);
  });

  const tooLarge = [
    'range(20) | permutations',
    'range(100) | combinations(50)',
    'range(1000) | product(repeat=3)',
    "'fd00::/64' | usable_range",
    "q('sequence', 'count=1000000000')",
    "lookup('password', '/dev/null length=1000000000')",
  ];
  for (const expression of tooLarge)
    it(`refuse ${expression}`, () => assert.throws(() => asJson(expression), /limit of/));
});
