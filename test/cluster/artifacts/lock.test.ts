import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { withLock } from '../../../src/cluster/supply/artifacts/lock.js';
import { scratchFiles } from '../../support/scratch-files.js';

describe('the cache lock', () => {
  it('admits one at a time, also when all find a dead holder at once', async () => {
    const dir = scratchFiles({ [`a.lock/${spawnSync('true').pid}-dead`]: '' });
    let inside = 0;
    const enter = async () => {
      const company = inside++;
      await sleep(5);
      inside--;
      return company;
    };
    const company = await Promise.all([1, 2, 3, 4].map(() => withLock(join(dir, 'a.lock'), {}, enter)));
    assert.deepEqual(company, [0, 0, 0, 0]);
    assert.deepEqual(readdirSync(dir), []);
  });

  it('says whom it waits for, and gives up on a signal without freeing the lock', async () => {
    const dir = scratchFiles({ [`a.lock/${process.pid}-alive`]: '' });
    const abort = new AbortController();
    const context = { signal: abort.signal, emit: (event: object) => abort.abort(event) };
    await assert.rejects(
      withLock(join(dir, 'a.lock'), context, async () => 'entered'),
      { name: 'AbortError' },
    );
    assert.deepEqual(abort.signal.reason, { type: 'waiting', pending: `process ${process.pid} to finish a` });
    assert.deepEqual(readdirSync(join(dir, 'a.lock')), [`${process.pid}-alive`]);
  });
});
