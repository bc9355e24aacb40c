import assert from 'node:assert/strict';
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { useSshd } from '../transport/sshd.js';
import { play } from './support.js';

/** A relay that counts how often the client speaks after the server has. That is what latency multiplies. */
async function countingRelay(target: number) {
  const relay = { port: 0, trips: 0, close: () => void listener.close() };
  const listener = createServer({ noDelay: true }, (client) => {
    const server = connect({ port: target, host: '127.0.0.1', noDelay: true });
    let wasAnswered = true;
    client.on('data', () => {
      if (wasAnswered) relay.trips++;
      wasAnswered = false;
    });
    server.on('data', () => (wasAnswered = true));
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

describe('round trips on the wire', function () {
  this.timeout(30_000);
  const sshd = useSshd();

  /** Runs the steps twice. */
  async function countTrips(argsByModule, prepare = 'true') {
    const relay = await countingRelay((await sshd.start()).port);
    sshd.onCleanUp(relay.close);
    const vars = {
      ansible_connection: 'ssh',
      ansible_host: '127.0.0.1',
      ansible_port: relay.port,
      ansible_ssh_private_key_file: sshd.path('key'),
      ansible_ssh_args: `-F ${sshd.path('ssh_config')}`,
    };
    const steps = Object.entries(argsByModule).map(([name, args]) => ({ name, [name]: args }));
    const tasks = [{ name: 'log in', shell: prepare }, ...steps, ...steps];
    const counted = [];
    await play(JSON.stringify([{ hosts: 'h1', vars, tasks }]), {
      files: { 'text.j2': '{{ inventory_hostname }}\n' },
      emit(event) {
        if (event.type === 'task-start') relay.trips = 0;
        if (event.type === 'task-result') counted.push(`${event.task.name}: ${event.status} in ${relay.trips}`);
      },
    });
    return counted.slice(1);
  }

  it('are two for a file step that changes, and one for a step that does not', async () => {
    assert.deepEqual(await countTrips(STEPS), [
      ...Object.keys(STEPS).map((name) => `${name}: changed in 2`),
      ...Object.keys(STEPS).map((name) => `${name}: ok in 1`),
    ]);
  });

  it('are few for a step that reads a whole folder', async () => {
    const parts = sshd.path('parts');
    const steps = { assemble: { src: parts, dest: `${parts}.txt` }, archive: { path: parts, dest: `${parts}.tgz` } };
    assert.deepEqual(await countTrips(steps, `mkdir ${parts}; seq 50 | split -l 1 - ${parts}/`), [
      'assemble: changed in 3',
      'archive: changed in 4',
      'assemble: ok in 2',
      'archive: ok in 3',
    ]);
  });
});
