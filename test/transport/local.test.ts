import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { sh } from '../../src/transport/command.js';
import { ConnectionPool } from '../../src/transport/pool.js';
import { connectionSettings } from '../../src/transport/settings.js';
import { assertDials, behavesAsHost, eventually } from './host-contract.js';
import { needProgram } from '../support/programs.js';

describe('the local connection', () => {
  let folder;
  const pools = [];
  const newRun = (executable) => {
    const pool = new ConnectionPool();
    pools.push(pool);
    const defaults = { transport: 'local', executable, localDirectory: folder };
    return { pool, host: pool.host(connectionSettings('here', () => undefined, defaults)) };
  };
  before(() => (folder = mkdtempSync(join(tmpdir(), 'local-'))));
  afterEach(() => Promise.all(pools.splice(0).map((pool) => pool.close())));
  after(() => rmSync(folder, { recursive: true }));

  for (const shell of ['dash', 'bash', 'busybox']) {
    describe(`on ${shell}`, () => {
      before(async () => {
        await needProgram(shell);
        const path = execFileSync('sh', ['-c', `command -v ${shell}`], { encoding: 'utf8' }).trim();
        rmSync(join(folder, 'sh'), { force: true });
        symlinkSync(path, join(folder, 'sh'));
      });
      behavesAsHost(() => newRun(join(folder, 'sh')).host);
    });
  }

  it('dials', () => assertDials(newRun().host));

  describe('holdLock', () => {
    it('keeps a second run out until it is released', async () => {
      const [first, second] = [newRun().host, newRun().host];
      const lock = await first.holdLock('locks/a', "ann's run\nsince noon");
      await first.run(sh`true`);
      const refused = await second.holdLock('locks/a', 'bob');
      assert.deepEqual(refused, { held: false, holderText: "ann's run\nsince noon", holderAlive: true });
      await lock.release();
      assert.equal((await second.holdLock('locks/a', 'bob')).held, true);
    });

    it("stays taken until a dead run's last command has ended", async () => {
      const [dying, { host: next }] = [newRun(), newRun()];
      await dying.host.holdLock('locks/b', 'ann');
      const lost = assert.rejects(dying.host.run(sh`touch started; until [ -e finish ]; do sleep 0.02; done`));
      await eventually(() => existsSync(join(folder, 'started')));
      await dying.pool.close();
      await lost;
      await eventually(async () => (await next.holdLock('locks/b', 'bob')).holderAlive !== true);
      assert.deepEqual(await next.holdLock('locks/b', 'bob'), { held: false, holderText: 'ann', holderAlive: false });
      writeFileSync(join(folder, 'finish'), '');
      await eventually(async () => (await next.holdLock('locks/b', 'bob')).held);
    });
  });
});
