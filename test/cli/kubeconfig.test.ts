import assert from 'node:assert/strict';
import { grantRequest } from '../../src/operations/access/request.js';
import { scratchFiles } from '../support/scratch-files.js';
import { tsprov } from '../support/tsprov.js';

describe('a request for access', function () {
  this.timeout(60_000);

  for (const [ttl, seconds] of [
    [undefined, 28_800],
    ['10m', 600],
    ['1h30m', 5400],
    ['365d', 31_536_000],
  ] as const) {
    it(`lasts ${seconds} s for ${ttl}`, () =>
      assert.deepEqual(grantRequest({ name: 'Zoë Doe', ttl }), {
        name: 'Zoë Doe',
        role: 'view',
        namespace: null,
        seconds,
      }));
  }

  for (const [wanted, message] of [
    ...['9m', '366d', '8', '1.5h', '-1h', ''].map((ttl) => [{ ttl }, /is not a lifetime/] as const),
    ...['', ' a', 'a\nb', '--role', 'a'.repeat(129)].map((name) => [{ name }, /cannot name/] as const),
    [{ role: 'system:node' }, /there is no role/],
    [{ namespace: 'a/../b' }, /not the name of a namespace/],
    [{ namespace: 'tsprov-access' }, /would reach the accounts/],
  ] as const) {
    it(`refuses ${JSON.stringify(wanted).slice(0, 40)}`, () =>
      assert.throws(() => grantRequest({ name: 'a', ...wanted }), message));
  }

  for (const [flags, message] of [
    [['--role', 'view', '-o', 'a'], /--role needs --for/],
    [['--for', '', '-o', 'a'], /It is empty/],
    [['--for', 'a', '--namespace', '', '-o', 'a'], /It is empty/],
    [['--for', 'a'], /--for needs -o/],
    [['--revoke', 'a', '--namespace', 'b'], /cannot be used with/],
  ] as const) {
    it(`never becomes more than was meant: ${JSON.stringify(flags)}`, async () => {
      const { stderr, exitCode } = await tsprov(['kubeconfig', ...flags], { cwd: scratchFiles({}) });
      assert.equal(exitCode, 2);
      assert.match(stderr, message);
    });
  }
});
