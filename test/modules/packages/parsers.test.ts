import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { ModuleFailure } from '../../../src/engine/module.js';
import { dearmor, publicKeys } from '../../../src/modules/packages/keys/openpgp.js';
import { lockHolder } from '../../../src/modules/packages/package-lock.js';
import { isInstalled, joinRequirements, parseInstalled } from '../../../src/modules/packages/pip/requirements.js';

describe('OpenPGP keys', () => {
  const armored = readFileSync(new URL('../../integration/differential/repository-key.asc', import.meta.url));

  it('have the fingerprint that gpg prints, as text, with CRLF and as bytes', () => {
    for (const data of [armored, Buffer.from(String(armored).replaceAll('\n', '\r\n')), dearmor(armored)]) {
      assert.deepEqual(publicKeys(data, 'key'), [
        { fingerprint: '926ACF6061CED2287E6F31AFD3CF9838799B6593', isSubkey: false },
      ]);
    }
  });

  it('are refused when cut short, or when they are anything else', () => {
    assert.throws(() => publicKeys(dearmor(armored).subarray(0, -1), 'key'), /Not a public key: key/);
    const refuses = (bytes: Uint8Array) => assert.throws(() => publicKeys(Buffer.from(bytes), 'key'), ModuleFailure);
    fc.assert(fc.property(fc.uint8Array(), refuses), { seed: 1 });
  });
});

describe('the holder of a package lock', () => {
  const cases = [
    [
      'E: Could not get lock /var/lib/dpkg/lock-frontend. It is held by process 71 (unattended-upgr)',
      'unattended-upgr (process 71)',
    ],
    ['E: Could not get lock /var/lib/apt/lists/lock - open (11: Resource temporarily unavailable)', 'another process'],
    ['dpkg: error: dpkg frontend lock was locked by another process with pid 9', 'process 9'],
    ['metadata already locked by 12\n  The application with PID 12 is: dnf', 'dnf (process 12)'],
    ['E: Could not open lock file /var/lib/dpkg/lock-frontend - open (13: Permission denied)', undefined],
  ] as const;
  for (const [complaint, holder] of cases)
    it(`is ${holder ?? 'nobody'}`, () => assert.equal(lockHolder(complaint), holder));
});

describe("pip's requirements", () => {
  it('are put together again after a split at commas', () => {
    assert.deepEqual(joinRequirements(['a>1', '<2', 'b[x', 'y]', 'c, d']), ['a>1,<2', 'b[x,y]', 'c', 'd']);
  });

  it('are settled without pip only when they are plain', () => {
    const installed = parseInstalled('Py_Thing==1.0\n');
    const answers = ['py-thing', 'py.thing==1.0', 'other', 'py-thing==1', 'py-thing>0'].map((one) =>
      isInstalled(one, installed),
    );
    assert.deepEqual(answers, [true, true, false, undefined, undefined]);
  });
});
