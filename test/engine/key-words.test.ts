import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { packageFile } from '../../src/core/package-files.js';
import { encryptVault } from '../../src/values/vault-secrets.js';
import { scratchFiles } from '../support/scratch-files.js';
import { transcriptOf, type Program } from './case.js';

const tsprov: Program = (subcommand) => [process.execPath, packageFile('dist/cli.js'), subcommand];

function play(tasks: readonly string[], run = 'playbook site.yml', files = ''): Promise<string> {
  const lines = tasks.map((task) => `    - ${task}\n`).join('');
  return transcriptOf(`-- runs --\n${run}\n-- site.yml --\n- hosts: h1\n  tasks:\n${lines}${files}`, tsprov);
}

const evaluating = (expression: string) => `debug: {msg: "{{ ${expression} }}"}`;
const sealed = encryptVault(Buffer.from('hush'), { id: '', password: Buffer.from('pw') });

/** A task that fails, and the words that a playbook may look for in its `msg`. */
const FAILURES: [task: string, words: string][] = [
  ['debug: {}, with_sequence: "end=2 step=1"', "unrecognized arguments to with_sequence: ['step']"],
  ['debug: {}, with_sequence: "end=two"', 'Invalid type for'],
  ['debug: {}, with_sequence: "stride=2"', 'must specify count or end'],
  ['debug: {}, with_sequence: "end=2 format=plain"', 'bad formatting string: plain'],
  ['debug: {}, with_together: []', 'with_together requires at least one element'],
  ['debug: {}, with_indexed_items: {k: v}', 'with_indexed_items expects a list'],
  ['debug: {}, with_dict: [7]', 'with_dict expects a dict'],
  ['debug: {}, with_subelements: [[{k: 7}], k]', 'should point to a list'],
  ['debug: {}, with_subelements: [[{k: 7}], j]', "could not find 'j' key"],
  ['debug: {}, with_subelements: [[], k, loose]', 'third item must be a dict'],
  [evaluating("lookup('csvfile', 'col=3')"), 'Search key is required'],
  [evaluating("lookup('ini', 'k colour=red')"), 'colour is not a valid option'],
  [evaluating("lookup('vars', 7)"), 'Invalid setting identifier'],
  [evaluating("lookup('varnames', '(')"), 'Unable to use'],
  [evaluating("'http://a' | urlsplit('site')"), 'unknown URL component'],
  [evaluating("'' is version('1')"), 'version value cannot be empty'],
  [evaluating('7 | dict2items'), 'dict2items requires a dictionary'],
  [evaluating('[7] | items2dict'), 'items2dict requires a list of dictionaries'],
  ['debug: "{{ text }}", vars: {text: loose words}', 'invalid or malformed argument'],
  ['copy: {content: x}', 'dest is required'],
  ['copy: {src: sealed, dest: opened}', 'must be specified to decrypt'],
  ['copy: {src: /dev/zero, dest: zeros, remote_src: true}', 'not a file'],
  ['fetch: {src: hosts}', 'src and dest are required'],
  ['debconf: {name: p, question: p/q, vtype: multiselect, value: [a, 7]}', 'Invalid value provided'],
  ['include_vars: {file: ""}', 'Could not find file'],
  ['replace: {path: hosts, regexp: h, replace: "\\\\q"}', 'Unable to process replace'],
  ['set_fact: {_ansible_own: 1}', 'reserved for internal use'],
  ['script: {}', 'one of the following'],
  ['slurp: {src: hosts/below}', 'unable to slurp file'],
];

describe('what playbooks and scripts look for', function () {
  this.timeout(120_000);

  it("finds Ansible's key words in the message of a failure", async () => {
    const tasks = FAILURES.flatMap(([task], index) => [
      `{${task}, register: r, ignore_errors: true}`,
      `debug: {msg: "#${index} {{ r.msg | default('did not fail') }}"}`,
    ]);
    const output = await play(tasks, undefined, `-- sealed --\n${sealed}\n`);
    for (const [index, [task, words]] of FAILURES.entries()) {
      const message = new RegExp(`"#${index} (.*)`).exec(output)?.[1];
      assert.ok(message?.includes(words), `${task} gave ${message}`);
    }
  });

  it('finds the diff of an edit in its registered result', async () => {
    const output = await play([
      '{lineinfile: {path: list, line: milk, create: true}, diff: true, register: r}',
      'debug: {msg: "got {{ r.diff[0].after | trim }} in {{ r.diff[0].after_header }}"}',
    ]);
    assert.match(output, /got milk in list/);
  });

  it('shows plays, meta actions and options at a high verbosity, but no content', async () => {
    const tasks = ['copy: {content: hush, dest: kept}', 'meta: end_host'];
    const output = await play(tasks, 'playbook site.yml -vvv');
    for (const line of [/^1 plays in site\.yml$/m, /^META: ending play for h1$/m, /"dest": "kept"/, /"module_args"/])
      assert.match(output, line);
    assert.doesNotMatch(output, /hush/);
  });

  it('announces a polled job as it goes on and ends', async () => {
    const folder = scratchFiles({
      'site.yml': '- hosts: localhost\n  tasks: [{command: sleep 3, async: 60, poll: 1}]\n',
    });
    const [node, ...args] = [...tsprov('playbook'), 'site.yml'];
    const env = { PATH: process.env.PATH, HOME: folder, ANSIBLE_GATHERING: 'explicit' };
    const { stdout } = await promisify(execFile)(node!, args, { cwd: folder, env });
    assert.match(stdout, /^ASYNC POLL on localhost: jid=\S+ started=1 finished=0\n[^]*^ASYNC OK on localhost/m);
  });

  it('finds no hosts for a pattern that matches none, even where that is an error in a play', async () => {
    const run = 'ANSIBLE_HOST_PATTERN_MISMATCH=error playbook site.yml';
    assert.match(await play([evaluating("q('inventory_hostnames', 'absent')")], run), /"msg": \[\]/);
  });

  it('keeps a vault value encrypted in a fact, and opens it with a password of its own', async () => {
    const value = `!vault ${JSON.stringify(sealed)}`;
    const output = await play([
      `set_fact: {kept: ${value}}`,
      evaluating("[kept is vault_encrypted, kept | unvault('pw')] | join('/')"),
    ]);
    assert.match(output, /True\/hush/);
  });

  it('keeps types, and leaves text alone, when it stands in for 2.19', async () => {
    const task = `debug: {msg: ["{{ 3 + 4 }}", "{{ '7' }}", "[{{ 7 }}]", "{% if true %}{{ 0.5 }}{% endif %}"]}`;
    const output = await play([task], 'TSPROV_ANSIBLE_VERSION=2.19.0 playbook site.yml');
    assert.deepEqual(JSON.parse(/=> (\{[^]*?^\})/m.exec(output)![1]!).msg, [7, '7', '[7]', 0.5]);
  });

  it("does not evaluate a template's name in ansible_managed", async () => {
    const files = '-- ansible.cfg --\n[defaults]\nansible_managed = {file}\n-- {{1+1}}.j2 --\n{{ ansible_managed }}\n';
    const tasks = ['template: {src: !unsafe "{{1+1}}.j2", dest: out}', evaluating("lookup('file', 'out') | basename")];
    assert.match(await play(tasks, undefined, files), /"msg": "\{\{1\+1\}\}\.j2"/);
  });

  it('takes flags after a leading anchor, as Python 3.10 does', async () => {
    assert.match(await play([evaluating("'LOUD' is match('^(?i)loud')")]), /"msg": true/);
  });

  it('forgets a grouped host that has left the inventory', async () => {
    const tasks = ['group_by: {key: old}', 'copy: {content: "h2\\n", dest: hosts}', 'meta: refresh_inventory'];
    const next = '- hosts: localhost\n  tasks: [debug: {msg: "left: {{ groups.all | join }}"}]\n';
    assert.match(await play(tasks, undefined, next), /"left: h2"/);
  });

  it('hides at a high verbosity the options of a program, which only the program knows to be secret', async () => {
    const files = '-- library/quiet --\n#!/bin/sh\necho \'{"invocation": {"module_args": {"token": "masked"}}}\'\n';
    const output = await play(['quiet: {token: hush}'], 'playbook site.yml -vvv', files);
    assert.match(output, /"token": "masked"/);
    assert.doesNotMatch(output, /hush/);
  });

  it('runs fact modules side by side, and ends one that outlasts gather_timeout', async () => {
    const meeting = (own: string, other: string) =>
      `-- library/${own} --\n#!/bin/sh\ntouch "$HOME/${own}"; until [ -e "$HOME/${other}" ]; do sleep 0.1; done\n` +
      `echo '{"ansible_facts": {"${own}": 1}}'\n`;
    const output = await play(
      [
        '{gather_facts: {gather_timeout: 60}, vars: {ansible_facts_modules: [east, west]}}',
        evaluating("'met ' ~ (east + west)"),
        '{gather_facts: {gather_timeout: 1, parallel: true}, vars: {ansible_facts_modules: [north]}, register: r, ignore_errors: true}',
        evaluating('r.msg'),
      ],
      undefined,
      meeting('east', 'west') + meeting('west', 'east') + meeting('north', 'south'),
    );
    assert.match(output, /"met 2"[^]*Timeout exceeded/);
  });

  it("refuses a file outside a role as the role's tasks", async () => {
    const files = '-- roles/r/tasks/main.yml --\n[]\n-- stray.yml --\n- debug: {msg: strayed}\n';
    const output = await play(['import_role: {name: r, tasks_from: ../../../stray.yml}'], undefined, files);
    assert.match(output, /^exit 4$/m);
  });
});
