import assert from 'node:assert/strict';
import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { Command, sh } from '../../src/transport/command.js';
import { freePort } from './sshd.js';

export async function eventually(check) {
  for (;;) {
    const value = await check();
    if (value) return value;
    await sleep(20);
  }
}

export async function isRunning(host, pid) {
  const { stdout } = await host.read(sh`cat /proc/${pid}/stat`);
  return /\) [^Z]/.test(stdout);
}

/** What every Host must do, whatever its connection and shell. */
export function behavesAsHost(getHost) {
  let host;
  let folder;
  beforeEach(async () => {
    host = await getHost();
    folder = (await host.run(sh`mktemp -d`)).stdout.trim();
  });
  afterEach(() => host.run(sh`rm -r ${folder}`));

  it('keeps each command apart from the shell and from the next one', async () => {
    const shellPid = (await host.read(sh`echo $$`)).stdout;
    const { exitCode, stdout, stderr } = await host.run(sh`printf out; printf err >/dev/stderr; cd /; x=1; exit 3`);
    assert.deepEqual([exitCode, stdout, stderr], [3, 'out', 'err']);
    assert.equal((await host.read(new Command(`if then ) "`))).exitCode, 2);
    assert.equal((await host.read(sh`cat; read line`)).exitCode, 1);
    const killed = await host.read(sh`exec sh -c 'kill -9 $$'`);
    assert.deepEqual([killed.exitCode, killed.stderr], [137, '']);
    const placed = await host.read(sh`echo "$x $PWD $A"`, { cwd: folder, environment: { A: `'é$(id)` } });
    assert.equal(placed.stdout, ` ${folder} 'é$(id)\n`);
    assert.equal((await host.read(sh`echo ran`, { cwd: `${folder}/missing` })).stdout, '');
    assert.equal((await host.read(sh`echo $$`)).stdout, shellPid);
  });

  it('carries any bytes both ways', async () => {
    const everyByte = Uint8Array.from({ length: 256 }, (_, byte) => byte);
    const echoed = fc.asyncProperty(fc.uint8Array({ maxLength: 300 }), async (bytes) => {
      const stdin = Buffer.from(bytes);
      assert.deepEqual((await host.read(sh`cat`, { stdin })).stdoutBytes, stdin);
    });
    await fc.assert(echoed, { seed: 1, numRuns: 15, examples: [[everyByte], [Buffer.from('-v %s \\1\x0012')]] });
  });

  it('streams large input, also to a command that ignores it or from a source that fails', async () => {
    const data = randomBytes(5_000_000);
    const digest = createHash('sha1').update(data).digest('hex');
    assert.equal((await host.run(sh`sha1sum`, { stdin: data })).stdout.slice(0, 40), digest);
    const commands = Readable.from(Array(100).fill(Buffer.from(`touch ${folder}/ran\n`.repeat(1000))));
    assert.equal((await host.run(sh`exit 4`, { stdin: commands })).exitCode, 4);
    async function* failing() {
      yield data;
      throw new Error('disk error');
    }
    const upload = host.run(sh`cat >/dev/null && touch ${folder}/done`, { stdin: Readable.from(failing()) });
    await assert.rejects(upload, /disk error/);
    assert.equal((await host.read(sh`ls ${folder}`)).stdout, '');
  });

  it('neither waits for a daemon nor lets it write into a later answer', async () => {
    const daemon = `until [ -e go ]; do sleep 0.02; done; trap '' PIPE; echo noise; echo noise >&2; touch done`;
    await host.run(sh`setsid sh -c ${daemon} &`, { cwd: folder });
    const later = await host.run(sh`touch go; until [ -e done ]; do sleep 0.02; done`, { cwd: folder });
    assert.deepEqual([later.stdout, later.stderr], ['', '']);
  });

  it('runs calls side by side, and ends an aborted one with its children but not an earlier daemon', async () => {
    const daemon = (await host.run(sh`sleep 100 >/dev/null 2>&1 & echo $!`)).stdout.trim();
    const controller = new AbortController();
    const children = sh`(sleep 100 & echo $! >pids); setsid sleep 100 & echo $! >>pids; mv pids ready; wait`;
    const aborted = host.run(children, { cwd: folder, signal: controller.signal });
    const pids = await eventually(async () => (await host.read(sh`cat ${folder}/ready`)).stdout.match(/\d+/g));
    controller.abort(new Error('stop'));
    await assert.rejects(aborted, /stop/);
    assert.equal(pids.length, 2);
    for (const pid of pids) assert.equal(await isRunning(host, pid), false);
    assert.equal(await isRunning(host, daemon), true);
    await host.run(sh`kill ${daemon}`);
  });
}

/** For hosts whose loopback is the test's own. */
export async function assertDials(host) {
  const server = createServer((socket) => socket.once('data', (data) => socket.end(`got ${data.toString()}`)));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  try {
    const stream = await host.dial('127.0.0.1', server.address().port);
    stream.write('hello');
    assert.equal((await stream.toArray()).join(''), 'got hello');
    await assert.rejects(host.dial('127.0.0.1', await freePort()), { reason: 'refused' });
    // A name with an empty label fails without a query.
    await assert.rejects(host.dial('no..name', 80), { reason: 'unresolvable' });
  } finally {
    server.close();
  }
}
