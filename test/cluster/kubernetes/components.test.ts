import assert from 'node:assert/strict';
import { execFileSync, spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { commandLinesOf, runsAsWritten } from '../../../src/cluster/components/kubelet/static-pod-state.js';
import { needProgram } from '../../support/programs.js';

describe('whether a static pod runs as its manifest says', () => {
  // A name of its own, so that no real component on this machine is counted.
  const program = `pod-${process.pid}`;
  const source = `process.stdin.resume();
    if (process.env.LISTENS) require('net').createServer().listen(0, '127.0.0.1', console.log); else console.log()`;
  const command = [program, '-e', source.replace(/\s+/g, ' ')];
  const env = [{ name: 'TSPROV_INPUTS', value: 'new' }];
  const manifest = JSON.stringify({ spec: { containers: [{ command, env }] } });
  const children: ChildProcess[] = [];
  let dir: string;

  before(async function () {
    this.timeout(300_000);
    await needProgram('ss');
    dir = mkdtempSync(join(tmpdir(), 'tsprov-'));
    symlinkSync(process.execPath, join(dir, program));
  });
  afterEach(async () => {
    for (const child of children.splice(0)) if (child.kill()) await once(child, 'exit');
  });
  after(() => rmSync(dir, { recursive: true }));

  const cases: [processes: string[], expected: boolean][] = [
    [['new'], true],
    [['old listening'], false],
    [['old listening', 'new'], false],
    [['old', 'new listening'], true],
    [['another listening', 'new listening'], true],
  ];
  for (const [processes, expected] of cases) {
    it(`${processes.join(', ')}: ${expected}`, async () => {
      for (const [TSPROV_INPUTS, LISTENS] of processes.map((words) => words.split(' '))) {
        const child = spawn(join(dir, program), command.slice(1), { argv0: program, env: { TSPROV_INPUTS, LISTENS } });
        children.push(child);
        await once(child.stdout, 'data');
      }
      const found = execFileSync('sh', ['-c', commandLinesOf(program as 'etcd').command.text], { encoding: 'utf8' });
      assert.equal(runsAsWritten(manifest, found), expected);
    });
  }
});
