import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { openRun } from '../../../src/operations/open-run.js';
import { useLab } from '../../support/lab.js';
import { withoutPython } from './images.js';
import { setUp } from './scenario.js';

/** While /run/stall exists, an installation stays in its hook, with dpkg's lock held. */
const STALL = `echo 'DPkg::Pre-Invoke { "touch /run/stalled; while [ -e /run/stall ]; do sleep 0.1; done"; };' \
  > /etc/apt/apt.conf.d/stall`;
const UNTIL_STALLED = 'until [ -e /run/stalled ]; do sleep 0.1; done';

describe('the package lock', () => {
  const lab = useLab({ nodes: 1, kind: 'systemd', ...withoutPython });
  const shell = (script: string) => lab().output('node1', script);
  const stateOf = (name: string) => shell(`dpkg-query -W -f '\${db:Status-Status}' ${name}`);

  /** Tells the test of each wait, and resolves with the task's status and message. */
  async function install(name: string, lockTimeout: number, onWait: (pending: string) => void = () => {}) {
    const playbook = join(lab().dir, 'install.yml');
    const tasks = [{ package: { name, lock_timeout: lockTimeout } }];
    writeFileSync(playbook, JSON.stringify([{ hosts: 'node1', become: true, gather_facts: false, tasks }]));
    let outcome = { status: '', message: '' };
    const { run } = await openRun({
      inventory: [lab().inventory],
      emit(event) {
        if (event.type === 'waiting') onWait(event.pending);
        if (event.type === 'task-result')
          outcome = { status: event.status, message: event.result.get('msg') as string };
      },
    });
    await run.runPlaybooks([playbook]).finally(() => run.close());
    return outcome;
  }

  /** Installs, and lets the stalled installation go on as soon as this one waits for it. */
  async function installBehindStall(name: string, lockTimeout: number) {
    const waits: Promise<string>[] = [];
    const { status } = await install(name, lockTimeout, (pending) =>
      waits.push(shell('rm -f /run/stall').then(() => pending)),
    );
    return { status, pending: (await Promise.all(waits)).join('\n') };
  }

  before(async () => {
    await setUp(lab(), 'apt');
    await shell(STALL);
  });
  beforeEach(() => shell('rm -f /run/stalled; touch /run/stall'));

  it('names a foreign holder, gives up after lock_timeout, and goes on once the lock is free', async () => {
    await shell(`systemd-run apt-get install -y t-library; ${UNTIL_STALLED}`);
    const impatient = await install('t-provider', 0);
    assert.equal(impatient.status, 'failed');
    assert.match(impatient.message, /apt-get \(process \d+\) holds it/);

    const patient = await installBehindStall('t-provider', 30);
    assert.match(patient.pending, /held by apt-get \(process \d+\)/);
    assert.equal(patient.status, 'changed');
    assert.equal(await stateOf('t-provider'), 'installed');
  });

  it('lets two tasks take turns whatever their lock_timeout, and only one of them reports the change', async () => {
    const first = install('t-pinned', 0);
    await shell(UNTIL_STALLED);
    const second = await installBehindStall('t-pinned', 0);
    assert.deepEqual(second, { status: 'ok', pending: 'the package lock, held by another package task' });
    assert.equal((await first).status, 'changed');
    assert.equal(await stateOf('t-pinned'), 'installed');
  });
});
