import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { sh } from '../../src/transport/command.js';
import { askHost } from '../../src/transport/probe.js';
import { connectionSettings } from '../../src/transport/settings.js';
import { Waits } from '../../src/transport/waits.js';
import { startTsprov } from '../support/tsprov.js';
import { eventually } from './host-contract.js';
import { slowRelay } from './relay.js';
import { useSshd } from './sshd.js';

const keepBusy = (milliseconds: number) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, milliseconds);
const findingOf = (work: Promise<unknown>) =>
  work.then(
    () => assert.fail('it worked'),
    ({ findings }) => findings[0],
  );

describe('waits on a host', () => {
  const sshd = useSshd();

  async function relay(slowness) {
    const started = await slowRelay(await sshd.start(), slowness);
    sshd.onCleanUp(started.close);
    return started;
  }

  it('take an upload as a sign of life, although the keepalives queue behind it', async () => {
    sshd.configure('ServerAliveInterval 1\nServerAliveCountMax 2');
    const host = sshd.host(await relay({ bytesPerSecond: 250_000 }));
    assert.equal((await host.run(sh`wc -c`, { stdin: Buffer.alloc(1_500_000) })).stdout.trim(), '1500000');
  });

  it("do not count the controller's busy time", async () => {
    let isAccepted = false;
    const slow = await relay({ acceptMs: () => ((isAccepted = true), 300) });
    const reading = sshd.host(slow, { ansible_ssh_timeout: 2n }).read(sh`echo up`);
    await eventually(() => isAccepted);
    await sleep(50);
    keepBusy(2500);
    assert.equal((await reading).stdout, 'up\n');
  });

  it('let many names in on a server that greets them one after another', async () => {
    const [slow, pool] = [await relay({ acceptMs: (index) => 600 * index }), sshd.pool()];
    const names = Array.from({ length: 8 }, (_, index) => `node${index}`);
    const reads = names.map((name) => sshd.host(slow, { ansible_ssh_timeout: 2n }, pool, name).read(sh`echo ${name}`));
    assert.deepEqual(
      (await Promise.all(reads)).map(({ stdout }) => stdout.trim()),
      names,
    );
  });

  it('show the host and the stage, and end soon after an interruption', async () => {
    writeFileSync(sshd.path('.bashrc'), 'exec cat');
    const interrupt = new AbortController();
    const host = sshd.host(await sshd.start(), {}, sshd.pool({ signal: interrupt.signal }));
    const ends = [host.read(sh`true`), host.run(sh`true`), host.holdLock(sshd.path('lock'), 'me')].map((call) =>
      assert.rejects(call, /stop/),
    );
    await eventually(() => sshd.events.some((event) => event.host === 'node1' && /login shell/.test(event.pending)));
    interrupt.abort(new Error('stop'));
    await Promise.all(ends);
  });

  it('name the check that a read has come to', async () => {
    const local = connectionSettings('here', (name) => (name === 'ansible_connection' ? 'local' : undefined));
    const host = sshd.pool().host(local, undefined, { isLimited: true });
    await askHost(host, { quick: sh`true`, stuck: sh`sleep 4`, last: sh`true` });
    assert.deepEqual(sshd.events, [
      { type: 'waiting', pending: 'the check "stuck"', host: 'here' },
      { type: 'wait-ended', host: 'here' },
    ]);
  });

  for (const [client, variables] of Object.entries({ ssh2: {}, 'system ssh': { ansible_ssh_executable: 'ssh' } })) {
    it(`call it a failed login when the right key is the agent's ninth, with ${client}`, async () => {
      const environment = { SSH_AUTH_SOCK: sshd.path('agent') };
      const agent = spawn('ssh-agent', ['-D', '-a', environment.SSH_AUTH_SOCK]);
      sshd.onCleanUp(() => agent.kill());
      await eventually(() => existsSync(environment.SSH_AUTH_SOCK));
      const others = Array.from({ length: 8 }, (_, index) => sshd.keygen(`other${index}`));
      execFileSync('ssh-add', ['-q', ...others, sshd.path('key')], { env: { ...process.env, ...environment } });
      sshd.configure(`IdentityFile ${sshd.path('absent')}`);
      const server = await sshd.start();
      const withKey = (ansible_ssh_private_key_file) =>
        sshd.host(server, { ...variables, ansible_ssh_private_key_file }, sshd.pool({ environment })).read(sh`echo up`);
      const { code, message, evidence, fix } = await findingOf(withKey(undefined));
      assert.equal(code, 'ssh-auth-failed');
      assert.match(message, client === 'ssh2' ? /(the agent's key \(SHA256:.*){6}/ : /the agent's keys/);
      assert.match(evidence.join(), /Too many authentication failures/);
      assert.match(fix, /\.pub file, with ansible_ssh_private_key_file/);
      assert.equal((await withKey(sshd.path('key.pub'))).stdout, 'up\n');
    });
  }

  describe('in a copy', () => {
    const left = () => readdirSync(sshd.path('to')).filter((name) => name !== 'file');
    const copy = ({ port }) =>
      startTsprov([
        ...['exec', 'all', '-i', '127.0.0.1,', '--private-key', sshd.path('key'), '-e', `ansible_port=${port}`],
        ...['--ssh-common-args', `-F ${sshd.path('ssh_config')}`],
        ...['-m', 'copy', '-a', `src=${sshd.path('from')} dest=${sshd.path('to/file')}`],
      ]);

    async function startCopy() {
      mkdirSync(sshd.path('to'));
      writeFileSync(sshd.path('from'), Buffer.alloc(2_000_000));
      const slow = await relay({ bytesPerSecond: 50_000 });
      const running = copy(slow);
      sshd.onCleanUp(() => running.child.kill('SIGKILL'));
      await eventually(() => left().some((name) => statSync(sshd.path(`to/${name}`)).size > 0));
      return { slow, running, shell: Number(left()[0]!.split('-')[3]) };
    }

    async function copyAgain() {
      const { exitCode, stdout } = await copy(await sshd.start()).finished;
      assert.equal(exitCode, 0, stdout);
    }

    it('leave no file after a cut', async () => {
      const { slow, running } = await startCopy();
      slow.cut();
      assert.equal((await running.finished).exitCode, 4);
      await eventually(() => left().length === 0);
    });

    it('leave the file of a killed shell to the next run', async () => {
      const { running, shell } = await startCopy();
      const group = execFileSync('ps', ['-o', 'pgid=', '-p', String(shell)], { encoding: 'utf8' });
      process.kill(-Number(group), 'SIGKILL');
      running.child.kill('SIGKILL');
      await eventually(() => !existsSync(`/proc/${shell}`));
      assert.equal(left().length, 1);
      await copyAgain();
      assert.deepEqual(left(), []);
    });

    it("keep another run's file until it has stood still for a minute", async () => {
      const { running } = await startCopy();
      await copyAgain();
      const [name] = left();
      assert.ok(name);
      running.child.kill('SIGKILL');
      await eventually(() => left().length === 0);
      const stalled = sshd.path(`to/${name.replace(/-\d+-(?=[^-]+(-[^-]+)?$)/, `-${process.pid}-`)}`);
      writeFileSync(stalled, '');
      utimesSync(stalled, new Date(0), new Date(0));
      writeFileSync(sshd.path('from'), 'other');
      await copyAgain();
      assert.deepEqual(left(), []);
    });
  });
});

describe('the limits of waits', () => {
  const wait = (fields) => ({ pending: () => 'it', seconds: 0.3, overdue: () => new Error('overdue'), ...fields });
  const lasting = (milliseconds: number) => (signal) => sleep(milliseconds, 'done', { signal });

  it('end a wait that stands still, and not one behind an upload', async () => {
    const waits = new Waits(() => {});
    await assert.rejects(
      waits.during(wait({}), undefined, lasting(30_000)),
      ({ cause }) => cause.message === 'overdue',
    );
    void waits.uploading(sleep(1000));
    assert.equal(await waits.during(wait({}), undefined, lasting(900)), 'done');
  });

  it('grow for a host that has been slow, that has started a shell, or that has a long ConnectTimeout', async () => {
    const [slow, proven, told] = [new Waits(() => {}), new Waits(() => {}), new Waits(() => {})];
    assert.equal(slow.loginSeconds, 27);
    await slow.during(wait({ stage: 'key-exchange', seconds: 60 }), undefined, lasting(2500));
    assert.ok(slow.loginSeconds > 27);
    await proven.during(wait({ stage: 'shell' }), undefined, lasting(0));
    assert.equal(proven.loginSeconds, 120);
    told.allowFor(100);
    assert.deepEqual([told.loginSeconds, told.patientSeconds], [200, 200]);
  });
});
