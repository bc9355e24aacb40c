import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { starterInventory } from '../../src/operations/starter-inventory.js';
import { validate } from '../../src/operations/validate.js';
import { inputError, scratchFiles } from '../support/scratch-files.js';
import { tsprov } from '../support/tsprov.js';

describe('tsprov init', () => {
  const cases: [string, string[]][] = [
    ['10.0.0.1', ['10.0.0.1 10.0.0.1 etcd,control-plane,worker']],
    ['a.example b.example', ['a.example null etcd,control-plane', 'b.example null worker']],
    [
      '10.0.0.1,203.0.113.1 10.0.0.2,b.example 10.0.0.3',
      ['203.0.113.1 10.0.0.1 etcd,control-plane', 'b.example 10.0.0.2 etcd,worker', '10.0.0.3 10.0.0.3 etcd,worker'],
    ],
    ['1:2:3:4:5:6:7:8', ['1:2:3:4:5:6:7:8 1:2:3:4:5:6:7:8 etcd,control-plane,worker']],
    [
      'a b c d no',
      [...['a', 'b', 'c'].map((name) => `${name} null etcd,control-plane`), 'd null worker', 'no null worker'],
    ],
  ];
  for (const [words, expected] of cases) {
    it(`makes a valid inventory of ${words}`, async () => {
      const folder = scratchFiles({ 'hosts.yaml': starterInventory({ addresses: words.split(' '), user: 'a: b #c' }) });
      const { ok, findings, hosts } = await validate({ inventory: [join(folder, 'hosts.yaml')] });
      assert.ok(ok, JSON.stringify(findings));
      assert.deepEqual(
        hosts.map(({ addresses: { ssh, bind }, roles }) => `${ssh.value} ${bind.value} ${roles.join()}`),
        expected,
      );
    });
  }

  const refused: [string, RegExp][] = [
    ['10.0.0.300', /not an IP address/],
    ['10.0.0.1, 10.0.0.2', /"" is not/],
    ['10.0.0.1,10.0.0.2,10.0.0.3', /more than two/],
    ['a.example,10.0.0.1', /private half/],
    ['10.0.0.1 10.0.0.2,10.0.0.1', /twice/],
    ['10.0.0.1 fd00::1', /one family/],
  ];
  for (const [words, message] of refused) {
    it(`refuses ${words}`, () =>
      assert.throws(() => starterInventory({ addresses: words.split(' ') }), inputError('', message)));
  }

  it('replaces a file only with --force', async () => {
    const cwd = scratchFiles({ 'hosts.yaml': 'mine' });
    const content = () => readFileSync(join(cwd, 'hosts.yaml'), 'utf8');
    const { stderr, exitCode } = await tsprov(['init', '10.0.0.1'], { cwd });
    assert.match(stderr, /hosts.yaml: this file exists\n.*--force/);
    assert.deepEqual([exitCode, content()], [1, 'mine']);
    await tsprov(['init', '10.0.0.1', '--force'], { cwd });
    assert.match(content(), /ip: 10.0.0.1/);
  });
});
