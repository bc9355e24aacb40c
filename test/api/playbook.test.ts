import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { getEventListeners } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { packageFile } from '../../src/core/package-files.js';
import { defineModule, runPlaybook } from '../../src/index.js';
import { encryptVault } from '../../src/values/vault-secrets.js';
import { scratchFiles } from '../support/scratch-files.js';
import { useSshd } from '../transport/sshd.js';

const local = (vars = {}) => ({ all: { hosts: { h1: null }, vars: { ansible_connection: 'local', ...vars } } });

function site(...tasks: object[]) {
  const folder = scratchFiles({ 'site.yml': JSON.stringify([{ hosts: 'all', gather_facts: false, tasks }]) });
  return { playbook: join(folder, 'site.yml'), file: (name: string) => join(folder, name) };
}

/** What `debug` says of an expression. */
async function said(expression: string, options: object): Promise<string> {
  let text = '';
  const { playbook } = site({ debug: { msg: `{{ ${expression} }}` } });
  const onEvent = (event) => event.type === 'task-end' && (text = event.message);
  await runPlaybook({ inventory: local(), playbook, onEvent, ...options });
  return text;
}

const note = defineModule({
  arguments: {
    path: { type: 'str', required: true },
    text: { type: 'str', default: 'a $b' },
    times: { type: 'int', default: 2 },
  },
  async inspect({ path, text, times }, { host }) {
    if (times < 0) throw new Error('times is negative');
    const [before, after] = [(await host.read(['cat', path])).stdout, text.repeat(times)];
    if (before === after) return { result: { length: after.length } };
    return {
      diffs: [{ name: path, before, after }],
      apply: async (writable) => ({ code: (await writable.run(['tee', path], { stdin: after })).exitCode }),
    };
  },
});

describe('runPlaybook', () => {
  const sshd = useSshd();

  it('runs a module of the program over SSH: checked, changed, then unchanged', async () => {
    const { port } = await sshd.start();
    const path = sshd.path("it's; $here");
    const { playbook } = site(
      { note: { path }, register: 'noted' },
      { assert: { that: 'noted is changed or noted.length == 8' } },
    );
    const h1 = {
      ansible_host: '127.0.0.1',
      ansible_port: port,
      ansible_user: '',
      ansible_ssh_args: `-F ${sshd.path('ssh_config')}`,
    };
    const options = {
      inventory: { all: { hosts: { h1 } } },
      privateKeyFile: sshd.path('key'),
      playbook,
      modules: { note },
    };
    const diffs = [];
    const checked = await runPlaybook({
      ...options,
      checkMode: true,
      diff: true,
      onEvent: (event) => diffs.push(...(event.diffs ?? [])),
    });
    assert.deepEqual([checked.changed, existsSync(path), diffs.map(({ name }) => name)], [1, false, [path]]);
    assert.equal((await runPlaybook(options)).changed, 1);
    assert.equal(readFileSync(path, 'utf8'), 'a $ba $b');
    const h1Recap = { ok: 2, changed: 0, unreachable: 0, failed: 0, skipped: 0, rescued: 0, ignored: 0 };
    assert.deepEqual(await runPlaybook(options), { ok: true, findings: [], changed: 0, hosts: { h1: h1Recap } });
  });

  it('reports the failure that was not rescued', async () => {
    const { playbook } = site({ block: [{ fail: {} }], rescue: [{ debug: {} }] }, { note: { path: 'x', times: -1 } });
    const { ok, findings } = await runPlaybook({ inventory: local(), playbook, modules: { note } });
    assert.deepEqual(
      [ok, ...findings.map(({ message }) => message)],
      [false, '"note" failed on h1: times is negative'],
    );
  });

  it('keeps the filters and variables of two runs apart', async () => {
    const run = (mark: string) =>
      said('word | mark(2)', {
        variables: { word: mark },
        filters: { mark: (text, times) => text + mark.repeat(times) },
      });
    assert.deepEqual(await Promise.all([run('a'), run('b')]), ['aaa', 'bbb']);
    assert.match(await said('1 | mark', {}), /mark/);
  });

  it("never evaluates a filter's result, and names a filter that fails", async () => {
    const filters = { braces: () => '{{ 1 + 1 }}', broken: () => assert.fail('no good') };
    assert.equal(await said('1 | braces', { filters }), '{{ 1 + 1 }}');
    assert.match(await said('1 | broken', { filters }), /broken: no good/);
  });

  it('takes null and the empty string for unset', async () => {
    const names =
      'inventoryDirectory user privateKeyFile password becomePassword vaultPassword filters signal tags skipTags limit become checkMode diff modules';
    for (const unset of [null, '']) {
      const options = Object.fromEntries(names.split(' ').map((name) => [name, unset]));
      assert.equal(
        await said('word', { ...options, inventory: local({ word: 'kept' }), variables: { word: unset } }),
        'kept',
      );
    }
  });

  it("reads an object's group_vars and vault, and keeps the secret out of the events", async () => {
    const vault = encryptVault(Buffer.from('word: hunter2'), { id: '', password: Buffer.from('pw') });
    const options = { inventoryDirectory: scratchFiles({ 'group_vars/all.yml': vault }), vaultPassword: 'pw' };
    assert.equal(await said("word ~ ' ' ~ (word | length)", options), '[removed] 7');
  });

  it('runs nothing after a wrong option', async () => {
    const { playbook, file } = site({ command: 'touch done' });
    for (const [wrong, text] of [
      [{ checkmode: true }, /Did you mean checkMode/],
      [{ checkMode: 'true' }, /type boolean/],
      [{ inventory: '' }, /inventory is missing/],
      [{ signal: {} }, /AbortSignal/],
      [{ signal: AbortSignal.abort() }, /was stopped/],
    ] as [object, RegExp][]) {
      const { findings } = await runPlaybook({ inventory: local(), playbook, ...wrong });
      assert.match(`${findings[0].message} ${findings[0].fix}`, text);
    }
    assert.ok(!existsSync(file('done')));
  });

  it('stops at a signal, whatever its reason, and leaves no listener on it', async () => {
    const { playbook, file } = site({ command: 'sleep 600' }, { command: 'touch done' });
    const controller = new AbortController();
    const onEvent = ({ type }) => type === 'task-start' && setTimeout(() => controller.abort('enough'), 200);
    const { findings } = await runPlaybook({ inventory: local(), playbook, onEvent, signal: controller.signal });
    assert.deepEqual([findings[0].code, existsSync(file('done'))], ['interrupted', false]);
    assert.deepEqual(getEventListeners(controller.signal, 'abort'), []);
  });

  it('stops and rejects when onEvent throws', async () => {
    const { playbook, file } = site({ command: 'touch done' });
    await assert.rejects(runPlaybook({ inventory: local(), playbook, onEvent: () => assert.fail('mine') }), /mine/);
    assert.ok(!existsSync(file('done')));
  });

  it('prints nothing, sets no exit code and no signal handler, and lets the process end', async () => {
    const { playbook } = site({ debug: {} }, { command: 'false' });
    const program = `import { runPlaybook } from ${JSON.stringify(packageFile('dist/index.js'))};
      const { ok } = await runPlaybook(${JSON.stringify({ inventory: local(), playbook })});
      process.stdout.write(ok + ' ' + process.listenerCount('SIGINT'));`;
    const { stdout, stderr } = await promisify(execFile)(process.execPath, ['--input-type=module', '-e', program]);
    assert.deepEqual([stdout, stderr], ['false 0', '']);
  });
});
