// The expected text is that of ansible-core 2.18 and of ansible.posix.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { loadAnsibleConfig } from '../../src/core/ansible-config.js';
import { TaskTimes } from '../../src/report/ansible/task-times.js';
import { resultAsYaml } from '../../src/report/ansible/yaml-result.js';
import { toDict } from '../../src/values/plain.js';
import { scratchFiles } from '../support/scratch-files.js';
import { tsprov } from '../support/tsprov.js';

describe("the settings of Ansible's output", () => {
  it('show a result as YAML', () => {
    const result = { stdout: 'one  \n\ttwo é\r\nthree\n', stdout_lines: ['x'], a: 'no', b: ['2', { x: null }], e: [] };
    assert.deepEqual(resultAsYaml(toDict(result)).split('\n    '), [
      ...['', "a: 'no'", 'b:', "- '2'", '-   x: null', 'e: []'],
      ...['stdout: |-', '    one', '            two é', '    three', 'stdout_lines: <omitted>'],
    ]);
  });

  it('time each task up to the next, and list the slowest', () => {
    const env = {
      ANSIBLE_CALLBACKS_ENABLED: 'ansible.posix.profile_tasks,timer',
      PROFILE_TASKS_TASK_OUTPUT_LIMIT: '2',
    };
    const config = loadAnsibleConfig({ cwd: scratchFiles({ 'ansible.cfg': '' }), env });
    const lines: string[] = [];
    let now = 0;
    const times = new TaskTimes({ line: (text) => lines.push(text) }, config, () => now);
    for (const [id, name, milliseconds] of [
      [1, 'a', 450],
      [2, 'b', 60_000],
      [2, 'b', 1500],
      [3, 'c', 6858],
    ]) {
      times.taskStarted({ id, name, role: id === 2 ? 'r' : undefined });
      now += milliseconds;
    }
    times.showSummary();
    assert.match(lines[2]!, /^\w+day \d\d \w+ \d{4} {2}[\d:]{8} [-+]\d{4} \(0:01:01\.500\) {7}0:01:01\.950 \*{3,} $/);
    assert.deepEqual(lines.slice(4), [
      `${'='.repeat(79)} `,
      `r : b ${'-'.repeat(66)} 61.50s`,
      `c ${'-'.repeat(71)} 6.86s`,
      'Playbook run took 0 days, 0 hours, 1 minutes, 8 seconds',
    ]);
  });

  const run = async (settings: string) => {
    const cwd = scratchFiles({
      'ansible.cfg': `[defaults]\nforce_color = true\n${settings}`,
      'run.log': 'earlier\n',
      'site.yml': `- hosts: all\n  gather_facts: false\n  tasks:
        - {debug: {msg: hidden}, no_log: true}\n        - fail: {msg: "a\\nb"}`,
    });
    const outcome = await tsprov(['playbook', '-i', 'h,', 'site.yml'], { cwd });
    return { ...outcome, log: readFileSync(join(cwd, 'run.log'), 'utf8') };
  };

  it('add what a run shows to log_path, without colour', async () => {
    const { log, stderr } = await run(
      'log_path = run.log\ncallback_result_format = yaml\ncallbacks_enabled = profile_tasks',
    );
    assert.match(log, /^earlier\n\d{4}-\d\d-\d\d [\d:]{8},\d{3} p=\d+ u=\S+ n=ansible INFO\| PLAY \[all\] \*+\n/);
    assert.match(log, /ERROR\| fatal: \[h\]: FAILED! => \n {4}changed: false\n {4}msg: \|-\n {8}a\n {8}b\n/);
    assert.match(log, /\| fail -+ \d+\.\d\ds\n/);
    assert.deepEqual([log.includes('\x1b'), log.includes('msg: hidden'), stderr], [false, false, '']);
  });

  it('go on, with a warning, if the log cannot be written', async () => {
    const { stdout, stderr } = await run('log_path = no/such/run.log');
    assert.match(stdout, /PLAY RECAP/);
    assert.equal(stderr.match(/run.log cannot be written/g)?.length, 1);
  });
});
