import assert from 'node:assert/strict';
import { digestInList } from '../../../src/modules/net/checksum.js';
import { encodingNamed } from '../../../src/modules/support/encodings.js';
import { attributeChanges } from '../../../src/modules/support/file-attributes.js';
import { parseStatus } from '../../../src/modules/support/file-status.js';
import { bypassesProxy, netrcLogin } from '../../../src/modules/support/http/host-settings.js';

describe('attributeChanges', () => {
  const time = '0|1970-01-01 00:00:00.000000000 +0000';
  const status = parseStatus(
    `1|81a4|0|0|root|root|1|2|3|8|4096|0|0|${time}|${time}|${time}|system_u:object_r:etc_t:s0:c1`,
  );
  for (const [wanted, expected] of [
    [{ owner: '0', group: 'root', mode: '644', setype: 'etc_t', selevel: 's0:c1', attributes: '+a' }, []],
    [{ setype: 'bin_t' }, ['system_u:object_r:bin_t:s0:c1']],
    [{ mode: 'u+s', owner: 'ops' }, ['ops', '04644']],
    [{ attributes: '-a' }, ['e']],
    [{ attributes: 'i' }, ['ei']],
  ] as const) {
    it(JSON.stringify(wanted), () => {
      const changes = attributeChanges({ path: '/f', status, umask: 0o022, flags: 'ae' }, wanted);
      assert.deepEqual(
        changes.map(({ after }) => after),
        expected,
      );
    });
  }
});

describe('encodingNamed', () => {
  for (const [name, hex] of Object.entries({
    cp1252: '80e9',
    'ISO-8859-15': 'a4e9',
    'utf-16': 'fffeac20e900',
    utf_16_be: '20ac00e9',
  })) {
    it(name, () => {
      assert.equal(encodingNamed(name).encode('€é').toString('hex'), hex);
      assert.equal(encodingNamed(name).decode(Buffer.from(hex, 'hex')), '€é');
    });
  }

  it('refuses what it cannot write', () => {
    assert.throws(() => encodingNamed('latin-1').encode('€'), /no place in the encoding latin-1/);
    assert.throws(() => encodingNamed('shift_jis'), /not supported/);
  });
});

describe('what a download reads from text', () => {
  it('finds a digest in each form of list', () => {
    const lists = ['ab\n', 'cd  g\r\nab  ./f\r\n', 'SHA256 (f) = ab', 'cd  g\ncd  ff'];
    assert.deepEqual(
      lists.map((list) => digestInList(list, 'f')),
      ['ab', 'ab', 'ab', undefined],
    );
  });

  it('reads no_proxy by whole labels', () => {
    const values = ['', '*', 'x, .example.org', 'a.example.org:81', 'ample.org'];
    assert.deepEqual(
      values.map((value) => bypassesProxy(new URL('http://a.example.org:81'), value)),
      [false, true, true, true, false],
    );
  });

  it('reads .netrc', () => {
    const netrc = 'machine a\n login u\n password p\ndefault login d password e';
    assert.deepEqual([netrcLogin(netrc, 'a'), netrcLogin(netrc, 'b'), netrcLogin('', 'a')], ['u:p', 'd:e', undefined]);
  });
});
