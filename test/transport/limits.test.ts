import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { sh } from '../../src/transport/command.js';
import { ConnectionPool } from '../../src/transport/pool.js';
import { connectionSettings } from '../../src/transport/settings.js';

describe('the limit on a command that changes a host', () => {
  const local = connectionSettings('here', (name) => (name === 'ansible_connection' ? 'local' : undefined));
  const megabytes = (count: number) => Readable.from(Array(16 * count).fill(Buffer.alloc(65_536)));
  let pool: ConnectionPool;
  let events: unknown[];
  let dir: string;

  /** With a read's two minutes shrunk to `seconds`. */
  function host(seconds: number, isLimited = true) {
    const made = pool.host(local, undefined, { isLimited });
    Object.defineProperty(made.waits, 'patientSeconds', { value: seconds });
    return made;
  }

  beforeEach(() => {
    events = [];
    pool = new ConnectionPool({ emit: (event) => events.push(event) });
    dir = mkdtempSync(join(tmpdir(), 'tsprov-limits-'));
  });
  afterEach(async () => {
    await pool.close();
    rmSync(dir, { recursive: true });
  });

  it('shows and ends one that stands still', async () => {
    const stuck = sh`sh -c 'echo $$ > pid; exec sleep 600'`;
    await assert.rejects(host(1.2).run(stuck, { cwd: dir, pending: () => 'the command to rest' }), ({ findings }) => {
      const [{ code, hosts, message }] = findings;
      assert.deepEqual([code, hosts], ['host-unresponsive', ['here']]);
      return message === 'here: the command to rest made no progress for 3 s';
    });
    assert.deepEqual(events[0], { type: 'waiting', pending: 'the command to rest', host: 'here' });
    const stat = `/proc/${readFileSync(join(dir, 'pid'), 'utf8').trim()}/stat`;
    assert.ok(!existsSync(stat) || / Z /.test(readFileSync(stat, 'utf8')));
  });

  it('lets those go on that print, compute or write in silence', async () => {
    const limited = host(0.8);
    const commands = [
      sh`exec node -e 'let n = 0; setInterval(() => ++n < 10 ? console.log() : process.exit(), 500)'`,
      sh`exec node -e 'for (const end = Date.now() + 5000; Date.now() < end; );'`,
      sh`exec node -e 'let n = 0; setInterval(() => ++n < 10 ? fs.appendFileSync("log", "x") : process.exit(), 500)'`,
    ];
    for (const { exitCode } of await Promise.all(commands.map((command) => limited.run(command, { cwd: dir }))))
      assert.equal(exitCode, 0);
  });

  it("does not hold for a user's task", async () => {
    assert.equal((await host(0.4, false).run(sh`sleep 3`)).exitCode, 0);
    assert.deepEqual(events, []);
  });

  it('ends an upload that the host no longer takes, but not a slow one', async () => {
    const limited = host(0.3);
    await assert.rejects(limited.run(sh`sleep 600`, { stdin: megabytes(4) }), /made no progress for 2 s/);
    const slowly = sh`for i in 1 2 3 4 5 6 7 8; do head -c 524288; sleep 0.5; done | wc -c`;
    assert.equal(Number((await limited.run(slowly, { stdin: megabytes(4) })).stdout), 4 << 20);
  });

  it('holds for the lock too', async () => {
    const pipe = join(dir, 'lock');
    execFileSync('mkfifo', [pipe]);
    try {
      await assert.rejects(host(1).holdLock(pipe, 'me'), /the lock .* gave no answer for 1 s/);
    } finally {
      // Lets the shell out of its open().
      execFileSync('timeout', ['5', 'cat', pipe]);
    }
  });
});
