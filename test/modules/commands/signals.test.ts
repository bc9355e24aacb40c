import assert from 'node:assert/strict';
import { ConnectionPool } from '../../../src/transport/pool.js';
import { useLocalHost } from '../support/run-module.js';

const CASES = [
  ['kill -KILL $$', -9],
  ['kill -TERM $$', -15],
  ['kill -HUP $$', -1],
  ['exit 137', 137],
  ['exit 255', 255],
  ['exit 0', 0],
] as const;

for (const shell of ['/bin/sh', '/bin/bash', 'busybox']) {
  describe(`the end of a command, on ${shell}`, () => {
    const busybox = shell === 'busybox';
    const local = useLocalHost({ busybox });
    const pool = new ConnectionPool();
    after(() => pool.close());

    for (const [ending, expected] of CASES) {
      it(`gives rc ${expected} for ${ending}, with the command's own output alone`, async () => {
        const through = busybox ? undefined : pool.host({ kind: 'local', hostName: 'local', directory: '/', shell });
        const args = { cmd: `cat; echo Killed >&2; ${ending}`, stdin: 'given' };
        const { rc, stdout, stderr } = await local.run('shell', args, { through });
        assert.deepEqual([rc, stdout, stderr], [expected, 'given', 'Killed']);
      });
    }
  });
}
