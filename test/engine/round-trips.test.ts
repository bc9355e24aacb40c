import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { tracingChannel } from 'node:diagnostics_channel';
import { once } from 'node:events';
import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { createServer as createHttpServer } from 'node:http';
import { connect, createServer } from 'node:net';
import { userInfo } from 'node:os';
import { useSshd } from '../transport/sshd.js';
import { play } from './support.js';

/** A relay that counts how often the client speaks after the server has. That is what latency multiplies. */
async function countingRelay(target: number) {
  const relay = { port: 0, trips: 0, bytes: 0, close: () => void listener.close() };
  const listener = createServer({ noDelay: true }, (client) => {
    const server = connect({ port: target, host: '127.0.0.1', noDelay: true });
    let wasAnswered = true;
    client.on('data', () => {
      if (wasAnswered) relay.trips++;
      wasAnswered = false;
    });
    server.on('data', () => (wasAnswered = true));
    for (const socket of [client, server]) socket.on('data', (chunk) => (relay.bytes += chunk.length));
    client.pipe(server).pipe(client);
    for (const socket of [client, server]) socket.on('error', () => socket.destroy());
  });
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  relay.port = listener.address().port;
  return relay;
}

const STEPS = {
  file: { path: '~/folder', state: 'directory', mode: '0755' },
  template: { src: 'text.j2', dest: '~/folder/text', mode: '0644' },
  copy: { content: 'token', dest: '~/folder/token', mode: '0600' },
  lineinfile: { path: '~/list', line: 'one', create: true },
};

const hostRequests = tracingChannel('tsprov:request');
const ITEMS = Array.from({ length: 200 }, (_, index) => index);

describe('round trips on the wire', function () {
  this.timeout(60_000);
  const sshd = useSshd();

  /** What each task after the login has cost. */
  async function costsOf(tasks, options = {}) {
    const relay = await countingRelay((await sshd.start()).port);
    sshd.onCleanUp(relay.close);
    const vars = {
      ansible_connection: 'ssh',
      ansible_host: '127.0.0.1',
      ansible_port: relay.port,
      ansible_ssh_private_key_file: sshd.path('key'),
      ansible_ssh_args: `-F ${sshd.path('ssh_config')}`,
    };
    const costs = [];
    let requests = 0;
    const counter = { start: () => requests++ };
    hostRequests.subscribe(counter);
    await play(JSON.stringify([{ hosts: 'h1', vars, tasks: [{ stat: { path: '/' } }, ...tasks] }]), {
      ...options,
      files: { 'text.j2': '{{ inventory_hostname }}\n', ...options.files },
      emit(event) {
        if (event.type === 'task-start') relay.trips = relay.bytes = requests = 0;
        const { trips, bytes } = relay;
        if (event.type === 'task-result')
          costs.push({ name: event.task.name, status: event.status, trips, bytes, requests });
      },
    }).finally(() => hostRequests.unsubscribe(counter));
    return costs.slice(1);
  }
  const inRequests = (costs) => costs.map(({ status, requests }) => `${status} in ${requests}`);

  it('are two for a file step that changes, and one for a step that does not', async () => {
    const steps = Object.entries(STEPS).map(([name, args]) => ({ name, [name]: args }));
    const costs = await costsOf([...steps, ...steps]);
    assert.deepEqual(
      costs.map(({ name, status, trips }) => `${name}: ${status} in ${trips}`),
      [...steps.map(({ name }) => `${name}: changed in 2`), ...steps.map(({ name }) => `${name}: ok in 1`)],
    );
  });

  it('are few for a step that reads a whole folder', async () => {
    const parts = sshd.path('parts');
    const steps = [
      { file: { path: parts, recurse: true, mode: '0700' } },
      { assemble: { src: parts, dest: `${parts}.txt` } },
      { archive: { path: parts, dest: `${parts}.tgz` } },
    ];
    const costs = await costsOf([{ shell: `mkdir ${parts}; seq 50 | split -l 1 - ${parts}/` }, ...steps, ...steps]);
    assert.deepEqual(
      costs.slice(1).map(({ status, trips }) => `${status} in ${trips}`),
      ['changed in 2', 'changed in 2', 'changed in 4', 'ok in 1', 'ok in 1', 'ok in 3'],
    );
  });

  for (const [shell, isSpent] of [
    ['/bin/dash', false],
    ['/bin/bash', true],
  ]) {
    it(`${isSpent ? 'include' : 'are spared'} a new shell after an edit of 400 kB under ${shell}`, async () => {
      const text = "it's 100% of a line\n".repeat(20_000);
      writeFileSync(sshd.path('long'), text);
      const shellId = (name) => ({ shell: `ps -o sid= $$ > ~/${name}` });
      const tasks = [shellId('before'), { lineinfile: { path: '~/long', line: 'last' } }, shellId('after')];
      await costsOf(tasks.map((task) => ({ ...task, vars: { ansible_shell_executable: shell } })));
      const [before, after, long] = ['before', 'after', 'long'].map((name) => readFileSync(sshd.path(name), 'utf8'));
      assert.equal(long, `${text}last\n`);
      assert.equal(before !== after, isSpent);
    });
  }

  // A long request may be answered while it is still being sent, so these count requests rather than turns.
  it('are three for a folder of 200 files, and two if it is unchanged', async () => {
    const files = Object.fromEntries(ITEMS.map((item) => [`tree/${item % 3}/${item}`, `it's 100%\0\\n é ${item}`]));
    const task = { copy: { src: 'tree', dest: '~', mode: '0640' } };
    assert.deepEqual(inRequests(await costsOf([task, task], { files })), ['changed in 3', 'ok in 2']);
    for (const [name, text] of Object.entries(files)) assert.equal(readFileSync(sshd.path(name), 'utf8'), text);
  });

  it('are four for an unchanged loop of 200 whole folders, and the one that differs is mended', async () => {
    const make = { shell: 'cd; for n in $(seq 0 199); do mkdir -m 700 r$n r$n/in; done' };
    const task = { file: { path: '~/r{{ item }}', recurse: true, mode: '0700' }, loop: ITEMS };
    const costs = await costsOf([make, task, { shell: 'chmod 755 ~/r150/in' }, task]);
    assert.deepEqual(inRequests([costs[1]]), ['ok in 4']);
    assert.equal(costs[3].status, 'changed');
    assert.equal(statSync(sshd.path('r150/in')).mode & 0o777, 0o700);
  });

  it('are four for an unchanged loop of 200 items, in check mode too', async () => {
    const tasks = [
      { file: { path: '~/d{{ item }}', state: 'directory', owner: userInfo().username } },
      { copy: { content: '{{ item }}', dest: '~/d{{ item }}/a' } },
      { template: { src: 'text.j2', dest: '~/d{{ item }}' }, register: 'out', when: 'item != 7' },
      { file: { src: 'a', dest: '~/d{{ item }}/link', state: 'link' } },
    ].map((task) => ({ ...task, loop: ITEMS }));
    const checks = tasks.slice(1).map((task) => ({ ...task, check_mode: true, diff: true }));
    assert.deepEqual(inRequests(await costsOf([...tasks, ...tasks, ...checks, { ...tasks[0], check_mode: true }])), [
      ...['changed in 400', 'changed in 400', 'changed in 398', 'changed in 400'],
      ...Array(7).fill('ok in 4'),
      // The owner is looked up too.
      'ok in 5',
    ]);
  });

  it('are three for the checksums of 200 files', async () => {
    for (const item of ITEMS) writeFileSync(sshd.path(`${item}.txt`), String(item));
    const costs = await costsOf([{ find: { paths: '~', patterns: '*.txt', get_checksum: true } }]);
    assert.deepEqual(inRequests(costs), ['ok in 3']);
  });

  it('leave nothing of a download that the task has no time for', async () => {
    const server = createHttpServer((_, response) => response.write('a part'));
    await once(server.listen(0, '127.0.0.1'), 'listening');
    sshd.onCleanUp(() => server.close());
    const closed = once(server, 'connection').then(([socket]) => once(socket, 'close'));
    const get_url = { url: `http://127.0.0.1:${server.address().port}/`, dest: '~', timeout: 600 };
    assert.equal((await costsOf([{ get_url, timeout: 3 }]))[0].status, 'failed');
    await closed;
    assert.deepEqual(
      readdirSync(sshd.folder).filter((name) => name.startsWith('.tsprov')),
      [],
    );
  });

  it('carry none of a download', async () => {
    const content = randomBytes(4 * 2 ** 20);
    writeFileSync(sshd.path('packed'), content);
    const archive = execFileSync('tar', ['-cC', sshd.folder, 'packed'], { maxBuffer: Infinity });
    rmSync(sshd.path('packed'));
    const server = createHttpServer((_, response) => response.end(archive));
    await once(server.listen(0, '127.0.0.1'), 'listening');
    sshd.onCleanUp(() => server.close());
    const url = `http://127.0.0.1:${server.address().port}/a.tar`;
    const costs = await costsOf([
      { get_url: { url, dest: '~' } },
      { unarchive: { src: url, dest: '~', remote_src: true } },
    ]);
    assert.deepEqual(inRequests(costs), ['changed in 6', 'changed in 7']);
    for (const { bytes } of costs) assert.ok(bytes < 20_000, `${bytes} bytes`);
    assert.ok(readFileSync(sshd.path('a.tar')).equals(archive) && readFileSync(sshd.path('packed')).equals(content));
    assert.deepEqual(
      readdirSync(sshd.folder).filter((name) => name.startsWith('.tsprov')),
      [],
    );
  });
});
