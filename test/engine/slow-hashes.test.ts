import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { computeHash } from '../../src/template/filters/ansible/crypt/hash-job.js';
import { scratchFiles } from '../support/scratch-files.js';
import { play } from './support.js';

function isHashOf(password: string, hash: string): boolean {
  const [, prefix, rounds, salt] = /^(\$6\$rounds=(\d+)\$)([^$]+)/.exec(hash)!;
  return computeHash(Buffer.from(password), { algorithm: 'sha512', prefix, salt, rounds: Number(rounds) }) === hash;
}

describe('a slow password hash', () => {
  const run = (tasks, options?) => play(JSON.stringify([{ hosts: 'h1', tasks }]), options);

  for (const [place, task] of Object.entries({
    arguments: { debug: { msg: '{{ hash }}' } },
    'the items of a loop': { debug: { msg: 'x' }, loop: ['{{ hash }}'] },
    'a template': {
      template: { src: 'hash.j2', dest: '{{ playbook_dir }}/{{ inventory_hostname }}' },
      check_mode: true,
    },
  })) {
    it(`in ${place} holds up no other host`, async () => {
      const vars = { hash: "{{ 'secret' | password_hash(rounds=2000000) if inventory_hostname == 'h1' else '' }}" };
      const files = { 'hash.j2': '{{ hash }}' };
      const { events } = await play(JSON.stringify([{ hosts: 'all', vars, tasks: [task] }]), { files });
      const ends = events.filter(({ type }) => type === 'task-result');
      assert.deepEqual(
        ends.map(({ host, status }) => [host, status === 'failed']),
        [
          ['h2', false],
          ['h1', false],
        ],
      );
    });
  }

  it('runs each lookup once, and hashes what that gave', async () => {
    const log = join(scratchFiles({}), 'log');
    const one = (name) =>
      `{% set p = lookup('pipe', 'echo $$ | tee -a ${log}') %}{{ p | password_hash(rounds=60000) }} ${name} `;
    const { messageOf } = await run([{ name: 'hash', debug: { msg: one('and') + one('end') } }]);
    const [first, , second] = messageOf('hash').split(' ');
    const passwords = readFileSync(log, 'utf8').trim().split('\n');
    assert.deepEqual(
      [passwords.length, isHashOf(passwords[0], first), isHashOf(passwords[1], second)],
      [2, true, true],
    );
  });

  it('ends, and is right, for a password that is new each time', async () => {
    const log = join(scratchFiles({}), 'log');
    const random = '(10 ** 12) | random | string';
    for (const source of [random, `lookup('pipe', 'echo ' ~ ${random} ~ ' | tee -a ${log}')`]) {
      const msg = `{% set p = ${source} %}{{ p }} {{ p | password_hash(rounds=60000) }}`;
      const { messageOf } = await run([{ name: 'hash', debug: { msg } }]);
      assert.ok(isHashOf(...messageOf('hash').split(' ')));
    }
    assert.match(readFileSync(log, 'utf8'), /^\d+\n$/);
  });
});
