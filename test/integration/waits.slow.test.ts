import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { applyEtcd, chainOf, doctor, textOf } from '../support/faults.js';
import { useLab } from '../support/lab.js';
import { mustSucceed, startTsprov, tsprov, tsprovJson } from '../support/tsprov.js';
import { slowRelay } from '../transport/relay.js';

const SYSTEM_SSH = ['-e', 'ansible_ssh_executable=ssh'];
const TOUCHED = '/etc/pam.d/sshd /etc/hosts /etc/resolv.conf /home/ops/.bashrc /etc/shadow';

describe('a host that hangs or turns the login away', function () {
  this.timeout(100_000);
  const lab = useLab({ kind: 'systemd', nodes: 1 });
  const on = (script: string) => lab().output('node1', script);
  const examine = (...args: string[]) => doctor(lab(), '--tags', 'etcd', ...args);
  const apply = (...args: string[]) => tsprovJson(applyEtcd(lab(), ...args));
  const hangInPam = (type: string) => on(`sed -i '1i ${type} required pam_exec.so /bin/sleep 60' /etc/pam.d/sshd`);
  const slowStages = ({ findings }) => findings.filter(({ code }) => code === 'login-slow');
  const SILENT_RESOLVER = `echo 'nameserver 127.0.0.53' >/etc/resolv.conf; iptables -I INPUT -p udp --dport 53 -j DROP`;

  before(() => on(`for file in ${TOUCHED}; do cp $file /root/kept-\${file##*/}; done`));
  afterEach(() =>
    on(`for file in ${TOUCHED}; do cat /root/kept-\${file##*/} >$file; done; iptables -F INPUT
rm -f /run/nologin /etc/ssh/sshd_config.d/dns.conf /usr/local/bin/findmnt; systemctl reset-failed; systemctl restart ssh`),
  );

  for (const [name, fault] of [
    ['/run/nologin', 'echo Closed for repairs >/run/nologin'],
    ['an expired account', 'chage -E 1 ops'],
  ]) {
    it(`gives the server's reason for ${name}`, async () => {
      await on(fault!);
      for (const outcome of [await apply(), await apply(...SYSTEM_SSH)]) {
        assert.deepEqual(chainOf(outcome), ['ssh-unreachable node1']);
        assert.match(outcome.findings[0]!.message, /said: .*(Closed for repairs|Your account has expired)/);
      }
    });
  }

  it('refuses a run that -e keeps from being root, before it writes', async () => {
    for (const variable of ['ansible_become_user=ops', 'ansible_sudo_user=nobody', 'ansible_become=false']) {
      const outcome = await apply('-e', variable);
      assert.deepEqual(chainOf(outcome), ['not-root node1']);
      assert.match(
        outcome.findings[0]!.message,
        new RegExp(`(ops|nobody) on node1.*-e sets ${variable.split('=')[0]}$`),
      );
    }
    const reset = await tsprovJson(['reset', '-i', lab().inventory, '--yes', '-e', 'ansible_become_user=ops']);
    assert.deepEqual(chainOf(reset), ['not-root node1']);
    await on(
      `echo 'while [ "$1" != root ]; do shift; done; shift; exec "$@"' >/usr/local/bin/stay; chmod +x /usr/local/bin/stay`,
    );
    assert.deepEqual(chainOf(await examine('-e', 'ansible_become_exe=stay')), ['not-root node1']);
    assert.equal(await on('ls -d /var/lib/tsprov /etc/ssl/etcd 2>/dev/null; true'), '');
  });

  it('names a profile that starts another shell, and ends on SIGTERM meanwhile', async () => {
    await on(`sed -i '1i exec sh' /home/ops/.bashrc`);
    const { child, finished, printed } = startTsprov(applyEtcd(lab()));
    const waitedOut = apply();
    await printed(/node1: waiting for the login shell of ops/);
    child.kill('SIGTERM');
    const { stdout, exitCode } = await finished;
    assert.match(stdout, /\[interrupted\]/);
    assert.equal(exitCode, 130);
    assert.match(
      textOf(await waitedOut, 'ssh-unreachable'),
      /node1: the login shell of ops ran no command within \d\d s/,
    );
  });

  it("names a hang in PAM's account check, with either client", async () => {
    await hangInPam('account');
    for (const outcome of await Promise.all([apply(), apply(...SYSTEM_SSH)])) {
      assert.match(outcome.progress, /node1: waiting for the (authentication|login) of ops/);
      assert.match(textOf(outcome, 'ssh-unreachable'), /after \d\d s waiting for the (authentication|login) of ops/);
    }
  });

  it("names a hang in PAM's session", async () => {
    await hangInPam('session');
    assert.match(textOf(await apply(), 'ssh-unreachable'), /ops was let in, but sshd opened no session within \d\d s/);
  });

  it('names the stage that UseDNS slows', async () => {
    await on(`${SILENT_RESOLVER}; echo 'UseDNS yes' >/etc/ssh/sshd_config.d/dns.conf; systemctl restart ssh`);
    const outcome = await examine();
    assert.deepEqual(chainOf(outcome), []);
    assert.match(outcome.progress, /node1: waiting for the authentication of ops/);
    assert.match(slowStages(outcome)[0].fix, /UseDNS/);
  });

  it('names sudo when the name of the host does not resolve', async () => {
    await on(`${SILENT_RESOLVER}; echo '127.0.0.1 localhost' >/etc/hosts`);
    const outcome = await examine();
    assert.match(outcome.progress, /node1: waiting for sudo to start a shell as root/);
    assert.match(slowStages(outcome)[0].message, /node1, becoming root took \d+ s/);
  });

  it('names a stopped systemd', async () => {
    // Process 1 cannot be stopped from inside its own namespace.
    const pid = Number(execFileSync('docker', ['inspect', '-f', '{{.State.Pid}}', lab().host('node1').container]));
    assert.ok(pid > 1);
    process.kill(pid, 'SIGSTOP');
    try {
      for (const outcome of await Promise.all([apply(), examine()])) {
        assert.deepEqual(chainOf(outcome), ['systemd-unresponsive node1']);
        assert.match(outcome.progress, /node1: waiting for .*systemd/);
      }
      await on('kill -CONT 1');
      assert.deepEqual(chainOf(await examine()), []);
    } finally {
      process.kill(pid, 'SIGCONT');
    }
  });

  it("is root whatever the inventory says, and with -e for root's own name", async () => {
    await writeFile(join(lab().dir, 'group_vars/all/become.yml'), 'ansible_sudo_user: nobody\n');
    await mustSucceed(applyEtcd(lab(), '-e', 'ansible_become_user=root'));
  });

  it('gives up on a read that stays silent, while 3 MB arrive at 25 kB/s', async function () {
    this.timeout(300_000);
    await on(`printf '#!/bin/sh\\nexec sleep 600\\n' >/usr/local/bin/findmnt; chmod +x /usr/local/bin/findmnt`);
    const relay = await slowRelay(lab().host('node1').ssh, { bytesPerSecond: 25_000 });
    const source = join(lab().dir, 'large');
    await writeFile(source, Buffer.alloc(3_000_000));
    const through = `ansible_host=127.0.0.1 ansible_port=${relay.port} ansible_host_key_checking=false`;
    const copy = [
      'exec',
      'node1',
      '-i',
      lab().inventory,
      '-e',
      through,
      '-m',
      'copy',
      '-a',
      `src=${source} dest=/tmp/large`,
    ];
    const [copied, outcome] = await Promise.all([tsprov(copy), examine()]).finally(relay.close);
    assert.equal(copied.exitCode, 0, copied.stdout);
    assert.equal(await on('wc -c </tmp/large'), '3000000');
    assert.match(textOf(outcome, 'host-unresponsive'), /node1: the check "folders" gave no answer for \d+ s/);
  });
});
