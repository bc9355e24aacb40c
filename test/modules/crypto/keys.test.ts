import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { createHash, createPublicKey, X509Certificate } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import fc from 'fast-check';
import { bytesOf } from '../../../src/modules/crypto/der.js';
import { generalName } from '../../../src/modules/crypto/names.js';
import { needsNewKey } from '../../../src/modules/crypto/regeneration.js';
import { momentOf } from '../../../src/modules/crypto/x509-certificate.js';
import { needProgram } from '../../support/programs.js';
import { useLocalHost } from '../support/run-module.js';

describe('whether a key is replaced', () => {
  const outcomes = {
    never: [true, 'fails', false, false],
    fail: [true, 'fails', 'fails', false],
    partial_idempotence: [true, 'fails', true, false],
    full_idempotence: [true, true, true, false],
    always: [true, true, true, true],
  };
  for (const [regenerate, expected] of Object.entries(outcomes))
    for (const [index, found] of ['absent', 'unreadable', 'different', 'fitting'].entries())
      it(`${regenerate}, ${found}: ${expected[index]}`, () => {
        const decide = () => needsNewKey(found, { regenerate, force: false });
        if (expected[index] === 'fails') assert.throws(decide, /To replace it/);
        else assert.equal(decide(), expected[index]);
      });
});

describe('times and names in certificates', () => {
  const times = {
    '+1w1d1h1m1s': '2000-01-09T01:01:01',
    '-90': '1999-12-31T23:58:30',
    '203001020304+0100': '2030-01-02T02:04:00',
  };
  for (const [text, time] of Object.entries(times))
    it(`${text} is ${time}`, () => assert.equal(momentOf('t', text, Date.UTC(2000, 0)).toISOString(), `${time}.000Z`));
  for (const text of ['+', '1d', '+1y', '20301301000000Z', '+9999999d'])
    it(`${text} is refused`, () => assert.throws(() => momentOf('t', text, 0), /is invalid/));

  it('has a foreign name in its ASCII form', () =>
    assert.equal(String(bytesOf(generalName('DNS:*.bücher.example'))), '*.xn--bcher-kva.example'));

  it('has the bytes of any IPv6 address, however it is shortened', () => {
    const addresses = fc.array(fc.constantFrom('0000', '0000', '0001', 'fe80'), { minLength: 8, maxLength: 8 });
    const check = (groups: string[]) => {
      const short = new URL(`http://[${groups.join(':')}]`).hostname.slice(1, -1);
      assert.equal(bytesOf(generalName(`IP:${short}`)).toString('hex'), groups.join(''));
    };
    fc.assert(fc.property(addresses, check), { seed: 1 });
  });
});

describe('keys, requests and certificates', () => {
  const local = useLocalHost();
  before(() => needProgram('openssl'));
  const at = (name: string) => `${local.folder}/${name}`;
  const chain = (key = {}) => [
    ['openssl_privatekey', { path: at('key'), type: 'ECC', curve: 'secp256r1', ...key }],
    ['openssl_csr', { path: at('csr'), privatekey_path: at('key'), CN: 'a.example' }],
    [
      'x509_certificate',
      {
        path: at('crt'),
        privatekey_path: at('key'),
        csr_path: at('csr'),
        provider: 'selfsigned',
        return_content: true,
      },
    ],
  ];
  async function runAll(tasks, options = {}) {
    const results = [];
    for (const [module, args] of tasks) results.push(await local.run(module, args, options));
    return results;
  }
  const changes = async (tasks, options?) => (await runAll(tasks, options)).map(({ changed, msg }) => msg ?? changed);

  it('are foretold on a bare host, and follow a new key', async () => {
    assert.deepEqual(
      [await changes(chain(), { checkMode: true }), readdirSync(local.folder)],
      [[true, true, true], []],
    );
    await runAll(chain());
    assert.deepEqual(await changes(chain()), [false, false, false]);
    assert.deepEqual(await changes(chain({ curve: 'secp384r1' })), [true, true, true]);
  });

  for (const key of [{ type: 'RSA', size: 1024 }, { type: 'DSA', size: 1024 }, { type: 'Ed448' }])
    it(`are what OpenSSL accepts, with ${key.type}`, async () => {
      const [made, , { certificate, serial_number, notAfter }] = await runAll(chain(key));
      assert.match(String(execFileSync('openssl', ['verify', '-check_ss_sig', '-CAfile', at('crt'), at('crt')])), /OK/);
      const [parsed, der] = [
        new X509Certificate(certificate),
        createPublicKey(readFileSync(at('key'))).export({ type: 'spki', format: 'der' }),
      ];
      assert.equal(made.fingerprint.sha256.replaceAll(':', ''), createHash('sha256').update(der).digest('hex'));
      assert.deepEqual(
        [parsed.checkHost('a.example'), serial_number],
        ['a.example', Number(`0x${parsed.serialNumber}`)],
      );
      assert.equal(notAfter.slice(0, 4), parsed.validTo.split(' ').at(-2));
      assert.deepEqual(await changes(chain(key)), [false, false, false]);
    });

  for (const [module, args] of [
    ['openssl_privatekey', { type: 'Ed25519' }],
    ['openssh_keypair', { type: 'ed25519' }],
  ] as const)
    it(`${module} keeps the key and its passphrase out of commands, results and diffs`, async () => {
      for (const more of [{}, { mode: '0640' }, { mode: '0640' }, { state: 'absent' }]) {
        const result = await local.run(
          module,
          { path: at('key'), passphrase: 'hunter2', ...args, ...more },
          { diffMode: true },
        );
        assert.equal(result.msg, undefined);
        assert.doesNotMatch(JSON.stringify([result, local.commands, local.diffs]), /hunter2|PRIVATE KEY/);
      }
    });

  it('names what is not built', async () => {
    assert.match(
      (await local.run('openssl_csr', { path: at('csr'), crl_distribution_points: [] })).msg,
      /Unsupported parameters.*: crl_distribution_points/,
    );
    assert.match((await local.run('x509_certificate', { path: at('crt'), provider: 'acme' })).msg, /got: acme/);
  });
});
