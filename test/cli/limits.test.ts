import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { existsSync, openSync } from 'node:fs';
import { join } from 'node:path';
import { packageFile } from '../../src/core/package-files.js';
import { scratchFiles } from '../support/scratch-files.js';
import { tsprov } from '../support/tsprov.js';

const PLAYBOOK = ['playbook', '-i', 'h,', '-c', 'local', 'site.yml'];

function project(tasks: object[], files = {}) {
  return scratchFiles({ 'site.yml': JSON.stringify([{ hosts: 'all', gather_facts: false, tasks }]), ...files });
}

/** To stay quick, the input and the heap are both a fraction of the stated limit and of 2 GiB. */
function playUnder(heapMiB: number, tasks: object[], files = {}) {
  const variables = Object.keys(files).map((name) => `-e@${name}`);
  const env = { NODE_OPTIONS: `--max-old-space-size=${heapMiB}` };
  return tsprov([...PLAYBOOK, ...variables], { cwd: project(tasks, files), env });
}

const lengthOf = (name: string) => ({ debug: { msg: `length {{ ${name} | length }}` } });

describe('the stated limits', function () {
  this.timeout(120_000);

  it('leave room for a large YAML file', async () => {
    const big = `big:\n${'  - name: u12345\n    id: 12345\n    tags: [a, "b c"]\n'.repeat(20_000)}`;
    assert.match((await playUnder(80, [lengthOf('big')], { 'big.yml': big })).stdout, /length 20000/);
  });

  for (const [kind, grown, register] of [
    ['list', "all | default([]) + [{'n': item}]", 'kept'],
    ['mapping', "all | default({}) | combine({item: {'n': item}})", undefined],
  ]) {
    it(`leave room for a ${kind} that set_fact grows in a loop`, async () => {
      const grow = { set_fact: { all: `{{ ${grown} }}` }, loop: '{{ range(2000) | list }}', register };
      assert.match((await playUnder(64, [grow, lengthOf('all')])).stdout, /length 2000/);
    });
  }

  it('leave room for a text of many pieces', async () => {
    const msg = `{% set t %}{% for a in range(500000) %}${'{{ 1 }}'.repeat(6)}{% endfor %}{% endset %}length {{ t | length }}`;
    assert.match((await playUnder(64, [{ debug: { msg } }])).stdout, /length 3000000/);
  });

  it('refuse more lists and mappings', async () => {
    const { stderr } = await playUnder(2048, [], { 'big.json': `{"a": [${'[],'.repeat(2_000_000)}1]}` });
    assert.match(stderr, /big\.json: .* limit of 2,000,000 lists and mappings\n +Fix: /);
  });

  it("show a failed command's huge output by its ends, and register it whole", async () => {
    const flood = { shell: 'head -c 100M /dev/zero; echo end; false', register: 'flood', ignore_errors: true };
    const { stdout } = await playUnder(512, [flood, lengthOf('flood.stdout')]);
    assert.match(stdout, /\[104726531 characters are not shown\]/);
    assert.match(stdout, /u0000end"[^]*length 104857603/);
  });

  it('fail a command that prints more, and no more than that task', async () => {
    const flood = { command: 'head -c 257M /dev/zero', ignore_errors: true };
    const { stdout, exitCode } = await playUnder(64, [flood]);
    assert.match(stdout, /"msg": "the command printed more than 256 MiB; write/);
    assert.equal(exitCode, 0);
  });
});

describe('stdout on a full disk', function () {
  this.timeout(30_000);

  it('gives one message and exit code 1, and lets the run finish', function () {
    if (!existsSync('/dev/full')) this.skip();
    const cwd = project([{ command: 'true' }, { copy: { content: '', dest: '{{ playbook_dir }}/done' } }]);
    const stdio = ['ignore', openSync('/dev/full', 'w'), 'pipe'];
    const { stderr, status } = spawnSync(process.execPath, [packageFile('dist/cli.js'), ...PLAYBOOK], { cwd, stdio });
    assert.match(String(stderr), /^ERROR! stdout cannot be written: ENOSPC.*\n +Fix: .*\n$/);
    assert.deepEqual([status, existsSync(join(cwd, 'done'))], [1, true]);
  });
});
