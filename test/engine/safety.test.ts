import assert from 'node:assert/strict';
import { defineModule, ModuleFailure } from '../../src/engine/module.js';
import { play } from './support.js';

/** Makes the host return `text`, without the playbook holding a template. */
const fromHost = (text: string) =>
  `{shell: "echo ${Buffer.from(text).toString('base64')} | base64 -d", register: out, name: host}`;
const onH1 = (...tasks: string[]) => `- hosts: h1\n  tasks:\n${tasks.map((task) => `    - ${task}\n`).join('')}`;

describe("a host's text", () => {
  const TEMPLATE = '{{ 6 * 7 }}';
  const routes: Record<string, string[]> = {
    register: ['{name: show, debug: {msg: "{{ out.stdout }}"}}'],
    set_fact: ['set_fact: {x: "{{ out.stdout }}"}', '{name: show, debug: {msg: "{{ x }}"}}'],
    hostvars: ['{name: show, debug: {msg: "{{ hostvars.h1.out.stdout }}"}}'],
    add_host: ['add_host: {name: n, x: "{{ out.stdout }}"}', '{name: show, debug: {msg: "{{ hostvars.n.x }}"}}'],
    'an include': ['{include_tasks: show.yml, loop: "{{ out.stdout_lines }}"}'],
    'templated arguments': [`{name: show, debug: "{{ 'msg=' ~ out.stdout | quote }}"}`],
  };
  for (const [route, tasks] of Object.entries(routes)) {
    it(`stays text through ${route}`, async () => {
      const files = { 'show.yml': '- {name: show, debug: {msg: "{{ item }}"}}' };
      const { messageOf } = await play(onH1(fromHost(TEMPLATE), ...tasks), { files });
      assert.equal(messageOf('show'), TEMPLATE);
    });
  }

  const judged: Record<string, string> = {
    when: onH1(fromHost('6 > 5'), '{name: judge, debug: {}, when: "{{ out.stdout }}"}'),
    assert: onH1(fromHost('6 > 5'), '{name: judge, assert: {that: "{{ out.stdout_lines }}"}}'),
    'assert with templated arguments': onH1(fromHost('6 > 5'), `{name: judge, assert: "{{ {'that': out.stdout} }}"}`),
    'a fact': onH1(fromHost('6 > 5'), 'set_fact: {x: "{{ out.stdout }}"}', '{name: judge, debug: {}, when: "{{ x }}"}'),
    'an added host': `${onH1(fromHost('6 > 5'), 'add_host: {name: n, x: "{{ out.stdout }}"}')}
- {hosts: n, tasks: [{name: judge, debug: {}, when: "{{ x }}"}]}`,
  };
  for (const [route, playbook] of Object.entries(judged)) {
    it(`is refused as a condition in ${route}`, async () => {
      const { statuses, messageOf } = await play(playbook);
      assert.equal(statuses.at(-1), 'judge: failed');
      assert.match(messageOf('judge') as string, /text from a host/);
    });
  }

  it("is not run as debug's var", async () => {
    const { everything } = await play(onH1(fromHost('111111 * 7'), 'debug: {var: "{{ out.stdout }}"}'));
    assert.match(everything, /111111 \* 7/);
    assert.doesNotMatch(everything, /777777/);
  });
});

describe('secrets', () => {
  const hidden: Record<string, string> = {
    'a result': 'command: echo hunter2',
    'a failure': 'shell: echo hunter2; exit 1',
    'a loop': 'debug: {var: item}, loop: [hunter2]',
    'a broken template': 'debug: {msg: "{{ {}[\'hunter2\'] }}"}',
    'a broken loop': 'debug: {}, loop: hunter2',
    'a diff': 'copy: {content: hunter2, dest: "{{ playbook_dir }}/out"}',
    'a retry': 'command: echo hunter2, until: false, retries: 1, delay: 0',
    'an async job': 'command: echo hunter2, async: 9, vars: {ansible_async_dir: "{{ playbook_dir }}"}',
  };
  for (const [place, task] of Object.entries(hidden)) {
    it(`no_log hides ${place}`, async () => {
      const run = (noLog: boolean) => play(onH1(`{${task}, no_log: ${noLog}}`), { diffMode: true });
      assert.match((await run(false)).everything, /hunter2/);
      assert.doesNotMatch((await run(true)).everything, /hunter2/);
    });
  }

  it('no_log still registers the result', async () => {
    const playbook = onH1(
      '{command: echo a, no_log: true, register: r}',
      '{name: show, debug: {msg: "{{ r.stdout }}"}}',
    );
    assert.equal((await play(playbook)).messageOf('show'), 'a');
  });

  it('a secret option is masked in failures and warnings', async () => {
    const login = defineModule({
      name: 'test.login',
      summary: '',
      arguments: { password: { type: 'str', secret: true } },
      async inspect({ password }, { emit }) {
        emit({ type: 'warning', message: `trying ${password}` });
        throw new ModuleFailure(`${password} is wrong`);
      },
    });
    const modules = { 'test.login': async () => login };
    const { everything, messageOf } = await play(onH1('{name: login, test.login: {password: hunter2}}'), { modules });
    assert.equal(messageOf('login'), '******** is wrong');
    assert.match(everything, /trying \*{8}/);
    assert.doesNotMatch(everything, /hunter2/);
  });
});
