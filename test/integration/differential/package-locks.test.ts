import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { useLab } from '../../support/lab.js';
import { startTsprov } from '../../support/tsprov.js';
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

  function install(name: string, lockTimeout: number) {
    const playbook = join(lab().dir, `${name}.yml`);
    const tasks = [{ package: { name, lock_timeout: lockTimeout } }];
    writeFileSync(playbook, JSON.stringify([{ hosts: 'node1', become: true, gather_facts: false, tasks }]));
    return startTsprov(['playbook', '-i', lab().inventory, playbook]);
  }

  before(async () => {
    await setUp(lab(), 'apt');
    await shell(STALL);
  });
  beforeEach(() => shell('rm -f /run/stalled; touch /run/stall'));

  it('names a foreign holder, gives up after lock_timeout, and goes on once the lock is free', async () => {
    await shell(`systemd-run apt-get install -y t-library; ${UNTIL_STALLED}`);
    const impatient = await install('t-provider', 0).finished;
    assert.equal(impatient.exitCode, 2);
    assert.match(impatient.stdout, /apt-get \(process \d+\) holds it/);

    const patient = install('t-provider', 50);
    await patient.printed(/held by apt-get \(process \d+\)/);
    await shell('rm /run/stall');
    assert.equal((await patient.finished).exitCode, 0);
    assert.equal(await stateOf('t-provider'), 'installed');
  });

  it('lets two tasks take turns whatever their lock_timeout, and only one of them reports the change', async () => {
    const first = install('t-pinned', 0);
    await shell(UNTIL_STALLED);
    const second = install('t-pinned', 0);
    await second.printed(/held by another package task/);
    await shell('rm /run/stall');
    assert.match((await first.finished).stdout, /ok=1 +changed=1/);
    assert.match((await second.finished).stdout, /ok=1 +changed=0/);
    assert.equal(await stateOf('t-pinned'), 'installed');
  });
});
