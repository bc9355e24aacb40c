import assert from 'node:assert/strict';
import fc from 'fast-check';
import { compareDebianVersions } from '../../../src/modules/packages/apt/debian-version.js';
import { compareRpmVersions } from '../../../src/modules/packages/dnf/rpm-version.js';

const ORDERS = [
  [
    'Debian',
    compareDebianVersions,
    [
      '1.0~~',
      '1.0~rc1',
      '1.0',
      '1.0-1~bpo',
      '1.0-1',
      '1.0-1+b1',
      '1.0a',
      '1.0+dfsg',
      '1.0.1',
      '1.9',
      '1.10',
      '20240101',
      '1:0.1',
    ],
  ],
  [
    'rpm',
    compareRpmVersions,
    [
      '0:1.0~rc1-1',
      '0:1.0-1',
      '0:1.0-1.el9',
      '0:1.0-2',
      '0:1.0^git1-1',
      '0:1.0a-1',
      '0:1.0.1-1',
      '0:1.9-1',
      '0:1.10-1',
      '1:0.1-1',
    ],
  ],
] as const;

for (const [name, compare, ascending] of ORDERS) {
  describe(`${name} versions`, () => {
    it('come in the documented order', () => {
      for (const [i, left] of ascending.entries()) {
        for (const [j, right] of ascending.entries())
          assert.equal(Math.sign(compare(left, right)), Math.sign(i - j), `${left} ${right}`);
      }
    });

    it('ignore leading zeros', () => assert.equal(compare('1.01', '1.1'), 0));

    it('compare the opposite way when swapped', () => {
      const version = fc.stringMatching(/^\d[\da-c.+~-]{0,8}$/);
      fc.assert(
        fc.property(version, version, (a, b) => Math.sign(compare(a, b)) + Math.sign(compare(b, a)) === 0),
        { seed: 1 },
      );
    });
  });
}
