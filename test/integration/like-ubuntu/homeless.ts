import assert from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { passwordFlags } from '../../support/like-ubuntu.js';
import { tsprov } from '../../support/tsprov.js';

const SPARE = '/var/tmp/.ansible_async-65534';
const POLLED = {
  command: 'echo polled',
  async: 30,
  poll: 1,
  register: 'polled',
  failed_when: 'polled.stdout != "polled"',
};

/** `nobody` has no home. The engine mounts /dev/shm noexec, which stands in for such a /tmp. */
export function homelessTests(lab) {
  const root = (script: string) => lab().output('node1', script);

  async function play(tasks) {
    const folder = join(lab().dir, 'play');
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, 'where.sh'), '#!/bin/sh\necho "$0"\n');
    const play = { hosts: 'node1', gather_facts: false, become: true, become_user: 'nobody', tasks };
    writeFileSync(join(folder, 'play.json'), JSON.stringify([play]));
    return tsprov(['playbook', '-v', '-i', lab().inventory, ...passwordFlags(lab()), join(folder, 'play.json')]);
  }

  async function mustPlay(tasks) {
    const { exitCode, stdout, stderr } = await play(tasks);
    assert.equal(exitCode, 0, stdout + stderr);
    return stdout;
  }

  describe('with a noexec /tmp', () => {
    before(() => root(`set -e; grep -q ' /dev/shm .*noexec' /proc/mounts; mv /tmp /tmp.real; ln -s /dev/shm /tmp`));
    after(() => root('rm /tmp; mv /tmp.real /tmp; chmod 1777 /var/tmp'));

    it('runs a script, and leaves nothing', async () => {
      assert.match(await mustPlay([{ script: 'where.sh' }]), /\/var\/tmp\/\.tsprov-\w+\/where\.sh/);
      assert.equal(await root('find /tmp/ /var/tmp -name ".tsprov-*"'), '');
    });

    it('says what to do if no folder serves, and needs none such for an `executable`', async () => {
      await root('chmod 755 /var/tmp');
      assert.match(
        (await play([{ script: 'where.sh' }])).stdout,
        /No folder can be written that lets programs run.*TMPDIR/,
      );
      await mustPlay([{ script: { cmd: 'where.sh', executable: 'sh' } }]);
    });
  });

  it('runs async tasks, finds them again and cleans up', async () => {
    const jid = '{{ job.ansible_job_id }}';
    await mustPlay([
      POLLED,
      { command: 'echo detached', async: 30, poll: 0, register: 'job' },
      { async_status: { jid }, register: 'status', until: 'status.finished', retries: 1000, delay: 0 },
      { assert: { that: ['status.stdout == "detached"', `status.results_file is match("${SPARE}/")`] } },
      { async_status: { jid, mode: 'cleanup' } },
    ]);
    assert.equal(await root(`stat -c '%U %a' ${SPARE}; ls -A ${SPARE}`), 'nobody 700');
  });

  it("neither writes to nor believes a folder of that name that is someone else's", async () => {
    await root(`rm -r ${SPARE}; install -d -o ops -m 777 ${SPARE}; echo '{"finished": 1}' >${SPARE}/j1.1`);
    assert.match(await mustPlay([POLLED]), /"\/tmp\/\.ansible_async-65534\//);
    assert.match((await play([{ async_status: { jid: 'j1.1' } }])).stdout, /could not find job/);
  });
}
