import assert from 'node:assert/strict';
import { useSshd } from '../transport/sshd.js';
import { play } from './support.js';

describe('async over SSH', function () {
  this.timeout(30_000);
  const sshd = useSshd();

  async function playOnSshd(tasks: string) {
    const { port } = await sshd.start();
    const vars = {
      ansible_connection: 'ssh',
      ansible_host: '127.0.0.1',
      ansible_port: port,
      ansible_ssh_private_key_file: sshd.path('key'),
      ansible_ssh_args: `-F ${sshd.path('ssh_config')}`,
    };
    return play(`- hosts: h1\n  vars: ${JSON.stringify(vars)}\n  tasks:${tasks}`);
  }

  it('keeps a job running when the connection is dropped', async () => {
    const { messageOf } = await playOnSshd(`
    - {shell: "until [ -e ~/go ]; do sleep 0.05; done; echo done", async: 25, poll: 0, register: job}
    - meta: reset_connection
    - command: touch ~/go
    - {async_status: {jid: "{{ job.ansible_job_id }}"}, register: r, until: r.finished, retries: 200, delay: 0.1}
    - {name: show, debug: {msg: "{{ r.stdout }}"}}`);
    assert.equal(messageOf('show'), 'done');
  });

  it("ends a job's children at its time limit", async () => {
    const { statuses } = await playOnSshd(`
    - {name: job, shell: "sleep 25 & echo $! >~/pid; wait", async: 1, poll: 1, ignore_errors: true}
    - {name: gone, shell: "test -s ~/pid && ! grep -s sleeping /proc/$(cat ~/pid)/status"}`);
    assert.deepEqual(statuses, ['job: failed', 'gone: changed']);
  });
});
