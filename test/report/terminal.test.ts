import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { packageFile } from '../../src/core/package-files.js';
import { ActivityBoard } from '../../src/report/cluster/activity-board.js';
import { formatSummary } from '../../src/report/cluster/summary.js';
import { sh } from '../../src/transport/command.js';
import { needProgram } from '../support/programs.js';

describe('in a terminal', () => {
  const transfer = (name: string, mebibytes: number) => ({
    type: 'transfer',
    name,
    bytes: mebibytes << 20,
    total: 80 << 20,
  });

  it('each download has a bar until it is complete', () => {
    const board = new ActivityBoard();
    for (const event of [transfer('kubelet', 20), transfer('etcd', 40), transfer('runc', 1), transfer('runc', 80)])
      board.record(event, 0);
    assert.deepEqual(board.lines(2000, 79, 10), [
      'tsprov    2 s  kubelet [####............] 20/80 MiB',
      'tsprov    2 s  etcd [########........] 40/80 MiB',
    ]);
  });

  it('a narrow line keeps the numbers of a transfer', () => {
    const board = new ActivityBoard();
    board.record(transfer('containerd-2.2.1-linux-amd64.tar.gz', 40), 0);
    for (let width = 26; width < 100; width++) {
      const [line] = board.lines(0, width, 10);
      assert.ok(line.length <= width && line.endsWith('40/80 MiB'), line);
    }
  });

  it('a table that is too wide becomes lists', () => {
    const nodes = [{ host: 'node1', name: 'node1', state: 'ready', version: '1.34.3', roles: ['control-plane'] }];
    const lines = (width: number) =>
      formatSummary(
        { members: [], certificates: [], versions: [], snapshots: [], reboots: [], nodes },
        (_, text) => text,
        width,
      );
    assert.equal(lines(80)[1], 'node1  ready  1.34.3   control-plane');
    assert.deepEqual(lines(30), ['NODE node1', '  state    ready', '  version  1.34.3', '  roles    control-plane']);
  });

  it('NO_COLOR turns colour off', async function () {
    this.timeout(300_000);
    await needProgram('script');
    const inventory = packageFile('inventory-samples/one-node/hosts.yaml');
    const { text } = sh`${process.execPath} ${packageFile('dist/cli.js')} validate -i ${inventory}`;
    const shown = (NO_COLOR: string) =>
      String(execFileSync('script', ['-qec', text, '/dev/null'], { env: { ...process.env, TERM: 'xterm', NO_COLOR } }));
    assert.ok(shown('').includes('\x1b[32mThe inventory is valid.'));
    assert.ok(shown('1').includes('\nThe inventory is valid.'));
  });
});
