// Records expected/ from the ansible-playbook on PATH, which needs ansible.posix and community.general:
//   npx tsx test/modules/recorded/record.ts [SUITE...]
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { casesOf, HERE, observe, SUITES } from './cases.js';

process.umask(0o022);
for (const suite of process.argv.length > 2 ? process.argv.slice(2) : SUITES) {
  const root = mkdtempSync(join(tmpdir(), 'tsprov-record-'));
  const cases = casesOf(suite);
  const tasks = cases.map(({ module, check, prepare }, index) => ({
    [module]: prepare(join(root, `case${index}`)),
    check_mode: check,
    ignore_errors: true,
  }));
  writeFileSync(join(root, 'play.json'), JSON.stringify([{ hosts: 'localhost', gather_facts: false, tasks }]));
  const output = execFileSync('ansible-playbook', [join(root, 'play.json')], {
    env: { ...process.env, ANSIBLE_STDOUT_CALLBACK: 'ansible.posix.json', ANSIBLE_PIPELINING: '1' },
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const results = JSON.parse(String(output)).plays[0].tasks;
  const lines = cases.map(({ name, module }, index) => {
    const observed = observe(join(root, `case${index}`), module, results[index].hosts.localhost);
    return `  ${JSON.stringify(name)}: ${JSON.stringify(observed)}`;
  });
  writeFileSync(join(HERE, 'expected', `${suite}.json`), `{\n${lines.join(',\n')}\n}\n`);
  rmSync(root, { recursive: true });
}
