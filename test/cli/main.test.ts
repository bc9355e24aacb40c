import assert from 'node:assert/strict';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { scratchFiles } from '../support/scratch-files.js';
import { startTsprov, tsprov } from '../support/tsprov.js';

describe('the command line', function () {
  this.timeout(30_000);
  let cwd: string;
  beforeEach(() => (cwd = scratchFiles({ 'ansible.cfg': '' })));

  function startPlaybook(...tasks: string[]) {
    const lines = ['- hosts: all', '  gather_facts: false', '  tasks:', ...tasks.map((task) => `    - ${task}`)];
    writeFileSync(join(cwd, 'site.yml'), lines.join('\n'));
    return startTsprov(['playbook', '-i', 'h1,', '-c', 'local', '-e', `ansible_async_dir=${cwd}`, 'site.yml'], { cwd });
  }

  it('suggests the nearest command', async () => {
    const { stderr, exitCode } = await tsprov(['playbok']);
    assert.match(stderr, /Did you mean 'playbook'\?/);
    assert.equal(exitCode, 2);
  });

  for (const line of ['apply -Z', 'playbook -Z', 'inventory -Z', 'vault view -Z a', 'lab up --nodes 0', 'lab run']) {
    it(`exits with 2 for ${line}`, async () => assert.equal((await tsprov(line.split(' '), { cwd })).exitCode, 2));
  }

  it('refuses to load an image into etcd hosts, before it starts them', async () => {
    const { stderr } = await tsprov(['lab', 'run', '--etcd-only', '--load-image', 'app', '--nodes', '999', 'true']);
    assert.match(stderr, /'--etcd-only' cannot be used with option '--load-image/);
  });

  it('names the file, line and fix of a mistake, without a stack', async () => {
    const { stderr, exitCode } = await startPlaybook('debug:', 'comand: ls').finished;
    assert.match(stderr, /^ERROR! .*'comand'\n {2}At: .*site\.yml:5\n {2}Fix: Did you mean 'command'\?\n$/);
    assert.equal(exitCode, 4);
  });

  it('removes secrets from findings, on the terminal and in JSON', async () => {
    writeFileSync(join(cwd, 'hosts.ini'), '[kube_control_plane]\na\n[etcd]\na\n[kube_node]\na\n');
    const variables = JSON.stringify({ db_password: 'hunter22', ip: '{{ db_password }}' });
    for (const flags of [[], ['--json'], ['--junit', 'out.xml']]) {
      const { stdout, stderr } = await tsprov(['validate', '-i', 'hosts.ini', '-e', variables, ...flags], { cwd });
      assert.match(stdout, /ip is '\[removed\]'/);
      assert.doesNotMatch(stdout + stderr, /hunter22/);
    }
  });

  it('finishes the run quietly when its reader has left', async () => {
    const { child, finished } = startPlaybook('debug:', 'command: touch done');
    finished.catch(() => {});
    child.stdout.destroy();
    assert.equal(await new Promise((resolve) => child.on('exit', resolve)), 0);
    assert.ok(existsSync(join(cwd, 'done')));
  });

  it('stops at SIGINT', async () => {
    const { child, finished, printed } = startPlaybook('command: sleep 600');
    await printed(/TASK/);
    child.kill('SIGINT');
    const { stderr, exitCode } = await finished;
    assert.match(stderr, /User interrupted execution/);
    assert.equal(exitCode, 99);
  });

  for (const signal of ['SIGINT', 'SIGTERM'] as const) {
    it(`stops at ${signal} inside a regular expression that never ends`, async () => {
      const endless = `debug: {msg: "{{ ('a' * 60 ~ '!') is match('^(a+)+$') }}"}`;
      const { child, finished, printed } = startPlaybook('command: sleep 1', endless);
      await printed(/TASK \[debug/);
      await sleep(300);
      child.kill(signal);
      assert.match((await finished).stderr, /Interrupted before the run could end in good order/);
    });
  }

  it('leaves a command with poll: 0 running after it has ended', async () => {
    const task = '{shell: "until [ -e go ]; do sleep 0.05; done; touch done", async: 25, poll: 0}';
    assert.equal((await startPlaybook(task).finished).exitCode, 0);
    writeFileSync(join(cwd, 'go'), '');
    for (let tries = 0; tries < 400 && !existsSync(join(cwd, 'done')); tries++) await sleep(50);
    assert.ok(existsSync(join(cwd, 'done')));
  });
});
