import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { pidsOf } from '../../../src/cluster/hosts/processes.js';

describe("a program's processes", () => {
  // Longer than the 15 characters that the kernel keeps of a name.
  const name = `tsprov-test-${process.pid}-manager`;
  const children = {};
  const find = (...names: string[]) => {
    const { stdout, status } = spawnSync('sh', ['-ec', pidsOf(...names).text], { encoding: 'utf8' });
    return { status, pids: new Set(stdout.split('\n').filter(Boolean).map(Number)) };
  };

  before(async function () {
    if (process.platform !== 'linux') this.skip();
    for (const [key, argv0, ...more] of [
      ['bare', name],
      ['byPath', `/opt/bin/${name}`],
      ['longer', `${name}s`],
      ['prefixed', `my-${name}`],
      ['asArgument', 'sh', name, `x\n/proc/1/cmdline:${name}`],
    ]) {
      children[key] = spawn('sh', ['-c', 'read -r _', ...more], { argv0 });
      await once(children[key], 'spawn');
    }
  });
  after(() => Object.values(children).forEach((child) => child.kill()));

  it('are those that were started under its name, by any path', () => {
    assert.deepEqual(find(name), { status: 0, pids: new Set([children.bare.pid, children.byPath.pid]) });
  });

  it('are found for several programs at once', () => {
    assert.deepEqual(find(`${name}s`, `my-${name}`).pids, new Set([children.longer.pid, children.prefixed.pid]));
  });

  it('are a failure when there are none', () => {
    assert.deepEqual(find(`${name}-absent`), { status: 1, pids: new Set() });
  });
});
