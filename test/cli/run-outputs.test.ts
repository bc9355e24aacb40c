import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { encryptVault } from '../../src/values/vault-secrets.js';
import { documentInChromium } from '../support/browser.js';
import { needProgram } from '../support/programs.js';
import { scratchFiles } from '../support/scratch-files.js';
import { startTsprov, tsprov } from '../support/tsprov.js';

const MARKUP = '</pre><img src=x onerror="document.title=1"><script>document.title=2</script> & ]]>';
const SECRETS = ['from-play-vars', 'from-nested', 'from-vault-file', 'from-no-log', 'from-lookup', 'from-hostvars'];
const SITE = `
- name: Files
  hosts: all
  gather_facts: false
  vars_files: [vault.yml]
  vars:
    db_password: from-play-vars
    db: { port: 5432, token: from-nested }
    api_key: "{{ lookup('pipe', 'echo from-lookup') }}"
    unused_secret: "{{ lookup('pipe', 'touch evaluated') }}"
  tasks:
    - name: Write
      copy:
        dest: "{{ inventory_hostname }}.{{ item }}"
        content: "visible\\n{{ db_password }}\\n{{ db.token }}\\n{{ plain }}\\n{{ api_key }}\\n{{ hostvars.a.its_secret }}\\n"
      loop: [conf]
    - { name: Hidden, shell: echo from-no-log >&2; false, no_log: true, ignore_errors: true }
    - { name: Never, debug: {}, when: false }
    - { name: Break, shell: "cat markup >&2; echo {{ db_password }} >&2; false", when: inventory_hostname == 'b' }
`;

const eventsIn = (text: string) =>
  text
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));

describe('--events, --junit, --report and --profile', function () {
  this.timeout(300_000);
  const vault = encryptVault(Buffer.from('plain: from-vault-file\n'), { id: '', password: Buffer.from('pw') });
  const inventory = 'all: {hosts: {a: {its_secret: from-hostvars}, b: }, vars: {ansible_connection: local}}';
  const files = ['--events', 'events.jsonl', '--junit', 'junit.xml', '--report', 'run.html'];
  let cwd: string;
  const read = (name: string) => readFileSync(join(cwd, name), 'utf8');
  const xpath = (path: string) => execFileSync('xmllint', ['--xpath', path, 'junit.xml'], { cwd }).toString().trim();
  const fresh = (more = {}) => (cwd = scratchFiles({ 'ansible.cfg': '', 'hosts.yaml': inventory, ...more }));
  before(() => needProgram('xmllint'));

  describe('of a playbook that fails', () => {
    let run: Awaited<ReturnType<typeof tsprov>>;
    before(async () => {
      fresh({ 'site.yml': SITE, 'vault.yml': vault, pw: 'pw', markup: `${MARKUP}\x1b[2J\0\n` });
      const flags = ['-i', 'hosts.yaml', '--vault-password-file', 'pw', '--diff', '--profile'];
      run = await tsprov(['playbook', 'site.yml', ...flags, ...files], { cwd });
    });

    it("keep Ansible's exit code, and print the profile last", () => {
      assert.equal(run.exitCode, 2, run.stdout + run.stderr);
      assert.match(run.stdout, /PLAY RECAP[^]*Critical path[^]*Files: Write[^]*Slowest steps/);
    });

    it('give each task on each host, in time order, and then the end', () => {
      const events = eventsIn(read('events.jsonl'));
      const ofB = events.filter(({ type, host }) => type === 'task-end' && host === 'b');
      assert.deepEqual(
        ofB.map(({ task, status, ignored }) => `${task.name} ${status} ${ignored}`),
        ['Write changed false', 'Hidden failed true', 'Never skipped false', 'Break failed false'],
      );
      assert.match(ofB[0].diffs[0].patch, /^\+visible\n\+\[removed\]$/m);
      const times = events.map(({ elapsedMs }) => elapsedMs);
      assert.deepEqual(
        times,
        times.toSorted((a, b) => a - b),
      );
      assert.deepEqual(events.at(-1), { type: 'end', ok: false, findings: [], elapsedMs: times.at(-1) });
    });

    it('hold no secret, and evaluate none that the run did not use', () => {
      assert.equal(SECRETS.filter((secret) => read('a.conf').includes(secret)).length, 5);
      const all = ['events.jsonl', 'junit.xml', 'run.html'].map(read).join();
      assert.deepEqual(
        SECRETS.filter((secret) => all.includes(secret)),
        [],
      );
      assert.ok(!existsSync(join(cwd, 'evaluated')));
    });

    it('give XML that libxml2 reads', () => {
      assert.equal(xpath('concat(/*/@tests, " ", /*/@failures, " ", /*/@skipped)'), '9 2 3');
      assert.ok(xpath('string(//testcase[@classname="b"][@name="Break"]/failure)').includes(MARKUP));
    });

    it("give a page in which Chromium shows the host's markup as text", async () => {
      const page = await documentInChromium(join(cwd, 'run.html'));
      assert.match(page, /<title>tsprov playbook failed<\/title>/);
      assert.ok(page.includes('&lt;/pre&gt;&lt;img src=x onerror="document.title=1"&gt;&lt;script&gt;'));
      assert.doesNotMatch(page, /<(img|script|link|iframe)|url\(/);
      assert.match(page, /Timeline[^]*class="bar changed critical"[^]*Critical path[^]*class="added">\+visible/);
    });
  });

  it("carry a cluster command's findings, with stdout left to the events", async () => {
    fresh();
    const { stdout, stderr, exitCode } = await tsprov(['doctor', '-i', 'hosts.yaml', ...files, '--events', '-'], {
      cwd,
    });
    assert.equal(exitCode, 1);
    assert.equal(eventsIn(stdout).at(-1).findings[0].code, 'role-group-empty');
    assert.match(stderr, /error \[role-group-empty\]/);
    assert.equal(xpath('count(//failure[@type="role-group-empty"])'), '2');
    assert.match(read('run.html'), /error \[role-group-empty\]/);
  });

  it('are written after Ctrl-C too', async () => {
    fresh({ 'site.yml': '- {hosts: a, gather_facts: false, tasks: [{name: Sleep, command: sleep 600}]}' });
    const { child, printed, finished } = startTsprov(['playbook', '-i', 'hosts.yaml', 'site.yml', ...files], { cwd });
    await printed(/TASK/);
    child.kill('SIGINT');
    assert.equal((await finished).exitCode, 99);
    assert.equal(
      xpath('concat(//testcase[@name="Sleep"]/failure/@type, " ", //testcase[2]/../testcase[1]/@name)'),
      'unfinished interrupted',
    );
  });

  describe('that cannot be written', () => {
    const touch = (...flags: string[]) => {
      fresh({ 'site.yml': '- {hosts: a, gather_facts: false, tasks: [{command: touch done}]}' });
      return tsprov(['playbook', '-i', 'hosts.yaml', 'site.yml', ...flags], { cwd });
    };

    it('are refused before the run', async () => {
      const { stderr, exitCode } = await touch('--junit', 'missing/junit.xml');
      assert.match(stderr, /^ERROR! missing\/junit.xml: the file cannot be written/);
      assert.deepEqual([exitCode, existsSync(join(cwd, 'done'))], [1, false]);
    });

    it('do not stop a run that has begun', async () => {
      const { stderr, exitCode } = await touch('--events', '/dev/full');
      assert.equal(stderr.match(/ENOSPC/g)?.length, 1);
      assert.deepEqual([exitCode, existsSync(join(cwd, 'done'))], [1, true]);
    });
  });

  it('refuse to share stdout with --json', async () => {
    assert.equal((await tsprov(['validate', '--json', '--events', '-'])).exitCode, 2);
  });
});
