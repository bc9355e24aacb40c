import assert from 'node:assert/strict';
import { createAuthority, type KeyPair } from '../../../src/cluster/pki/certificates.js';
import { decideDuringRotation, rotationAmong, type Stage } from '../../../src/cluster/pki/rotation.js';

describe('a CA that is being rotated', () => {
  const pairs: Record<string, KeyPair> = {};
  before(async () => {
    for (const name of 'onx') pairs[name] = await createAuthority('ca', 90, 'ecdsa');
  });
  const bundleOf = (letters: string) =>
    letters
      .split('')
      .map((letter) => pairs[letter]!.certificate)
      .join('');
  const signer = (letter: string) => ({ bundle: bundleOf(letter), key: pairs[letter]!.key });

  // o is the old CA, n the new, and x another cluster's.
  const cases: [Stage, held: string[], expected: string][] = [
    ['trust', ['o', 'on', ''], 'on'],
    ['switch', ['on', 'no'], 'no'],
    ['drop', ['no', 'n'], 'n'],
    ['trust', ['o', 'x'], 'refuse h1'],
    ['switch', ['no', 'o'], 'refuse h1'],
    ['trust', ['n', 'n'], 'refuse h0,h1'],
  ];
  for (const [stage, held, expected] of cases) {
    it(`at ${stage}, with hosts that trust ${held.join(' and ')}: ${expected}`, () => {
      const copies = held.map((letters, index) => ({
        host: `h${index}`,
        certificate: bundleOf(letters),
        key: undefined,
      }));
      const rotation = { stage, previous: signer('o'), next: signer('n') };
      const decision = decideDuringRotation(rotation, { label: 'CA', path: 'ca.pem', copies, dependants: [] });
      if (decision.kind !== 'use')
        return assert.equal(`${decision.kind} ${'finding' in decision ? decision.finding.hosts.join() : ''}`, expected);
      assert.deepEqual(
        [decision.authority.bundle, decision.authority.key],
        [bundleOf(expected), pairs[expected[0]!]!.key],
      );
    });
  }

  it('is at the furthest stage that a record of format 1 names', () => {
    const record = (stage: string) =>
      `{"format":1,"stage":"${stage}","previous":{"bundle":"a","key":"b"},"next":{"bundle":"c"}}`;
    const holdings = ['trust', 'switch'].map((stage) => ({
      files: new Map([['/var/lib/tsprov/rotation/etcd.json', record(stage)]]),
    }));
    const { stage, previous, next } = rotationAmong({ name: 'etcd' }, [{ files: new Map() }, ...holdings])!;
    assert.deepEqual([stage, previous, next], ['switch', { bundle: 'a', key: 'b' }, { bundle: 'c' }]);
  });
});
