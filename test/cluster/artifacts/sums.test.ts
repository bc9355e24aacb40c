import assert from 'node:assert/strict';
import fc from 'fast-check';
import { sumInChecksumFile } from '../../../src/cluster/supply/artifacts/sums.js';
import { sha256 } from './publisher.js';

describe('checksum files', () => {
  const [sum, other] = [sha256('wanted'), sha256('other')];
  for (const [form, text, expected] of [
    ['a bare sum', sum, sum],
    ['a path, in binary mode', `${sum} *release/runc.amd64\n`, sum],
    ['a byte order mark, capitals and CRLF', `\ufeff${sum.toUpperCase()}  runc.amd64\r\n`, sum],
    ['a signed list', `-----BEGIN PGP SIGNED MESSAGE-----\n\n${other}  runc.arm64\n${sum}  runc.amd64\n-----`, sum],
    ["only another file's sum", `${other}  runc.amd64.asc\n`, undefined],
    ['several bare sums', `${sum}\n${other}\n`, undefined],
    ['a web page', '<html>Sign in</html>', undefined],
  ] as const) {
    it(`reads ${form}`, () => assert.equal(sumInChecksumFile(text, 'runc.amd64'), expected));
  }

  it("finds each file's own sum in any list", () => {
    const names = fc.uniqueArray(fc.stringMatching(/^[a-c.-]{1,5}$/), { minLength: 1 });
    const property = fc.property(names, fc.constantFrom('\n', '\r\n'), (files, lineEnd) => {
      const text = files.map((name) => `${sha256(name)}  ${name}${lineEnd}`).join('');
      for (const name of files) assert.equal(sumInChecksumFile(text, name), sha256(name));
      assert.equal(sumInChecksumFile(text, 'absent'), undefined);
    });
    fc.assert(property, { seed: 1, numRuns: 200 });
  });
});
