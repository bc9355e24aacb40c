import assert from 'node:assert/strict';
import { defineModule } from '../../src/engine/module.js';
import { play } from './support.js';

/** Ends only once another task has made the file. */
const awaits = (file: string) => `shell: "until [ -e ${file} ]; do sleep 0.02; done", timeout: 20`;

describe('tsprov_needs', function () {
  this.timeout(30_000);

  it('overlaps plays, and starts each after those that it needs', async () => {
    const { statuses } = await play(`
- {name: a, hosts: h1, vars: {tsprov_needs: []}, tasks: [{name: a1, ${awaits('b')}}, {name: a2, command: touch a}]}
- {name: b, hosts: h1, vars: {tsprov_needs: []}, tasks: [{name: b1, command: touch b}]}
- {name: c, hosts: h1, vars: {tsprov_needs: [a]}, tasks: [{name: c1, command: ls a}]}`);
    assert.deepEqual(statuses.toSorted(), ['a1: changed', 'a2: changed', 'b1: changed', 'c1: changed']);
  });

  it('shows a play only what the plays that it needs have set', async () => {
    const seen = `debug: {msg: "{{ [a is defined, b is defined] }}"}`;
    const { messageOf } = await play(`
- {name: a, hosts: h1, vars: {tsprov_needs: []}, tasks: [set_fact: {a: 1}]}
- {name: b, hosts: h1, vars: {tsprov_needs: []}, tasks: [set_fact: {b: 1}, command: touch b]}
- {name: c, hosts: h1, vars: {tsprov_needs: [a]}, tasks: [{${awaits('b')}}, {name: in c, ${seen}}]}
- {name: d, hosts: h1, tasks: [{name: in d, ${seen}}]}`);
    assert.deepEqual(messageOf('in c'), [true, false]);
    assert.deepEqual(messageOf('in d'), [true, true]);
  });

  it('starts no new task after a failure', async () => {
    const { statuses, exitCode } = await play(`
- {name: a, hosts: h1, vars: {tsprov_needs: []}, tasks: [{name: a1, fail: {}}]}
- {name: b, hosts: h2, vars: {tsprov_needs: []}, tasks: [{name: b1, command: sleep 0.2}, {name: b2, debug: {}}]}
- {name: c, hosts: h2, tasks: [{name: c1, debug: {}}]}`);
    assert.equal(exitCode, 2);
    assert.deepEqual(
      statuses.filter((status) => !status.startsWith('b1')),
      ['a1: failed'],
    );
  });

  it('refuses a name that is no earlier play', async () => {
    const playbook = '- {name: etcd, hosts: h1}\n- {hosts: h1, vars: {tsprov_needs: [ectd]}}';
    await assert.rejects(play(playbook), { message: /'ectd'/, fix: "Did you mean 'etcd'?" });
  });
});

describe('the scheduler', function () {
  this.timeout(30_000);

  it('lets a host run ahead under the free strategy', async () => {
    const { exitCode } = await play(`
- hosts: all
  strategy: free
  tasks: [{${awaits('h2')}, when: inventory_hostname == 'h1'}, command: "touch {{ inventory_hostname }}"]`);
    assert.equal(exitCode, 0);
  });

  it('keeps to a throttle', async () => {
    const playbook = '- {hosts: all, tasks: [{shell: mkdir lock && sleep 0.5 && rmdir lock, throttle: 1}]}';
    assert.equal((await play(playbook)).exitCode, 0);
  });

  it('stops when it is aborted, even in a task that ignores errors', async () => {
    const stop = new AbortController();
    const playbook = '- {hosts: h1, tasks: [{command: sleep 600, ignore_errors: true}]}';
    const emit = ({ type }: { type: string }) => {
      if (type === 'task-start') setTimeout(() => stop.abort(), 50);
    };
    await assert.rejects(play(playbook, { signal: stop.signal, emit }), { name: 'AbortError' });
  });

  it('fails only the task when a module has a fault of its own', async () => {
    const faulty = defineModule({
      name: 'test.faulty',
      summary: '',
      arguments: {},
      inspect: () => Promise.reject(new TypeError('oops')),
    });
    const playbook = '- {hosts: h1, tasks: [{block: [{name: a, test.faulty: {}}], always: [{name: b, debug: {}}]}]}';
    const { statuses, messageOf } = await play(playbook, { modules: { 'test.faulty': async () => faulty } });
    assert.deepEqual(statuses, ['a: failed', 'b: ok']);
    assert.equal(messageOf('a'), 'Unexpected failure during module execution: oops');
  });

  it('leaves only the role at end_role', async () => {
    const files = { 'roles/r/tasks/main.yml': '[{name: a, debug: {}}, {meta: end_role}, {name: b, debug: {}}]' };
    const { statuses } = await play('- {hosts: h1, roles: [r], tasks: [{name: c, debug: {}}]}', { files });
    assert.deepEqual(statuses, ['a: ok', 'c: ok']);
  });

  it('ends a loop at break_when', async () => {
    const { messageOf } = await play(`
- hosts: h1
  tasks:
    - {debug: {msg: "{{ item }}"}, loop: [a, b, c], register: r, loop_control: {break_when: r.msg == 'b'}}
    - {name: show, debug: {msg: "{{ r.results | map(attribute='item') }}"}}`);
    assert.deepEqual(messageOf('show'), ['a', 'b']);
  });

  it('asks vars_prompt again until both answers agree', async () => {
    const answers = ['a', 'b', 'c', 'c'];
    const playbook =
      '- {hosts: h1, vars_prompt: [{name: x, confirm: true}], tasks: [{name: show, debug: {msg: "{{ x }}"}}]}';
    assert.equal((await play(playbook, { ask: async () => answers.shift()! })).messageOf('show'), 'c');
  });

  it("warns before the run of a collection's plugin that is missing", async () => {
    const { events, exitCode } = await play(`
- hosts: h1
  tasks:
    - {debug: {msg: "{{ 1 | acme.tools.shiny }}"}, when: false}
    - {debug: {}, when: [false, 1 is acme.tools.fine]}`);
    const before = events.slice(
      0,
      events.findIndex(({ type }) => type === 'play-start'),
    );
    assert.deepEqual(
      before.map((event) => event.type === 'warning' && [event.position?.line, /'(.*)'/.exec(event.message)?.[1]]),
      [
        [4, 'acme.tools.shiny'],
        [5, 'acme.tools.fine'],
      ],
    );
    assert.equal(exitCode, 0);
  });
});
