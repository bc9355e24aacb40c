import assert from 'node:assert/strict';
import { watch } from 'node:fs/promises';
import { join } from 'node:path';
import { assertHealthyEtcd, etcdctl, eventually, onEveryHost } from '../support/cluster.js';
import { warned } from '../support/day-two.js';
import { applyEtcd, chainOf, doctor, useEtcdLab } from '../support/faults.js';
import { blamed, mustSucceed, startTsprov, tsprov, tsprovJson } from '../support/tsprov.js';

const MOVE_ASIDE = 'systemctl stop etcd; mv /var/lib/etcd/member /var/lib/etcd/aside';
const BOGUS = ['-e', '{"etcd_extra_vars": {"ETCD_CIPHER_SUITES": "TLS_BOGUS"}}'];

describe('commands, on faults of etcd', function () {
  this.timeout(180_000);
  const lab = useEtcdLab();
  const etcd = (...words: string[]) => ['etcd', ...words, '--yes', '-i', lab().inventory];
  const snapshot = () => etcd('snapshot', join(lab().dir, 'saved.db'));

  it('put back a member that a setting kills, and say what was done', async () => {
    const before = await onEveryHost(lab(), 'cat /etc/etcd.env');
    const { stdout, exitCode } = await tsprov(applyEtcd(lab(), ...BOGUS));
    assert.notEqual(exitCode, 0);
    assert.match(stdout, /TLS_BOGUS[^]*Stopped after.*\n +done +restart etcd on (node\d).*\n +done +put back .* on \1/);
    assert.deepEqual(await onEveryHost(lab(), 'cat /etc/etcd.env'), before);
    await assertHealthyEtcd(lab(), 3);
  });

  it('put back a member whose new settings are still unverified at Ctrl-C', async () => {
    const before = await onEveryHost(lab(), 'cat /etc/etcd.env');
    const deaf = { etcd_extra_vars: { ETCD_LISTEN_CLIENT_URLS: 'https://127.0.0.1:2399' } };
    const run = startTsprov(applyEtcd(lab(), '-e', JSON.stringify(deaf)));
    await run.printed(/to serve a quorum read/);
    run.child.kill('SIGINT');
    assert.match((await run.finished).stdout, /Stopped after[^]*done +put back/);
    assert.deepEqual(await onEveryHost(lab(), 'cat /etc/etcd.env'), before);
    await eventually(() => assertHealthyEtcd(lab(), 3), 30);
  });

  it('name the unit that etcd is queued behind, and after Ctrl-C the member that is down', async () => {
    const unit = '[Unit]\\nBefore=network-online.target\\n[Service]\\nType=oneshot\\nExecStart=sleep 300\\n';
    await lab().output(
      'node3',
      `printf '${unit}' > /run/systemd/system/slow-online.service; systemctl stop etcd network-online.target
      systemctl daemon-reload; systemctl start --no-block slow-online`,
    );
    try {
      const run = startTsprov(applyEtcd(lab()));
      await run.printed(/queued behind slow-online\.service/);
      run.child.kill('SIGINT');
      const { stdout } = await run.finished;
      assert.match(stdout, /Stopped after[^]* start etcd on node3[^]*now +etcd on node3/);
      assert.doesNotMatch(stdout, /nothing changed/);
    } finally {
      await lab().output('node3', 'systemctl stop slow-online');
    }
  });

  it('do not succeed while etcd refuses writes, and lead out of that', async () => {
    const withQuota = (mebibytes: number) => applyEtcd(lab(), '-e', `etcd_quota_backend_bytes=${mebibytes * 2 ** 20}`);
    await mustSucceed(withQuota(4));
    await lab().output('node1', 'while head -c 900000 /dev/zero | /usr/local/bin/etcdctl.sh put big; do :; done');
    for (const mebibytes of [4, 64])
      assert.match(blamed(await tsprovJson(withQuota(mebibytes))).join(), /^etcd-alarm \S+$/);
    await mustSucceed(etcd('defrag'));
    assert.equal((await mustSucceed(withQuota(64))).changed, 0);
    await etcdctl(lab(), 'node1', 'put again yes');
  });

  it('warn of another etcd on disk than the one that runs', async () => {
    const program = '/usr/local/bin/etcd';
    await lab().output(
      'node2',
      `mv ${program} /root/etcd; echo 'echo etcd Version: 3.5.33' | sed '1i#!/bin/sh' > ${program}; chmod +x ${program}`,
    );
    const outcome = await doctor(lab()).finally(() => lab().output('node2', `mv /root/etcd ${program}`));
    assert.deepEqual(warned(outcome, 'etcd-restart-pending'), ['node2']);
  });

  it('name a frozen majority before they wait for it', async () => {
    const signal = (name: string) =>
      Promise.all(['node2', 'node3'].map((host) => lab().output(host, `systemctl kill -s ${name} etcd`)));
    await signal('STOP');
    const refused = await tsprovJson(applyEtcd(lab()));
    assert.deepEqual(blamed(refused), ['member-frozen node2,node3']);
    assert.equal(chainOf(await doctor(lab()))[0], 'member-frozen node2,node3');
    await signal('CONT');
    await mustSucceed(applyEtcd(lab()));
  });

  it("name etcd's own authentication", async () => {
    await etcdctl(lab(), 'node1', 'user add root:secret');
    await etcdctl(lab(), 'node1', 'auth enable');
    for (const command of [applyEtcd(lab()), snapshot(), etcd('defrag'), ['doctor', '-i', lab().inventory]])
      assert.deepEqual(blamed(await tsprovJson(command)), ['etcd-auth-enabled node1,node2,node3'], command.join(' '));
    await etcdctl(lab(), 'node1', '--user root:secret auth disable');
    await mustSucceed(applyEtcd(lab()));
  });

  const damages = {
    'a damaged database': 'systemctl stop etcd; head -c 16384 /dev/urandom > /var/lib/etcd/member/snap/db',
    'an old copy of its disk': 'systemctl stop etcd; rm -r /var/lib/etcd; tar -xPf /root/healthy.tar /var/lib/etcd',
  };
  for (const [name, damage] of Object.entries(damages))
    it(`say how to rebuild a member with ${name}`, async () => {
      // Only a leader that has seen the member's later log finds it out.
      const id = /^(\w+), started, node1,/m.exec(await etcdctl(lab(), 'node1', 'member list'))![1];
      await onEveryHost(lab(), `/usr/local/bin/etcdctl.sh move-leader ${id} || true`);
      await etcdctl(lab(), 'node3', 'put later yes');
      await lab().output('node3', damage);
      const outcome = await tsprovJson(applyEtcd(lab()));
      assert.deepEqual(blamed(outcome), ['unit-failed node3']);
      assert.match(outcome.findings[0]!.fix, /`member` aside; apply then rebuilds it/);
      await lab().output('node3', MOVE_ASIDE);
      await mustSucceed(applyEtcd(lab()));
      assert.equal(await etcdctl(lab(), 'node3', 'get later --print-value-only'), 'yes');
    });

  const mishaps = [
    ['is frozen', 'systemctl kill -s STOP etcd', 'member-unhealthy'],
    ['loses its SSH connection', 'pkill -KILL -f "^sshd: ops"', 'ssh-unreachable'],
  ] as const;
  for (const [name, mishap, code] of mishaps)
    it(`take the snapshot from another member if the first ${name}`, async () => {
      await lab().output(
        'node1',
        'for key in $(seq 40); do head -c 1000000 /dev/zero | /usr/local/bin/etcdctl.sh put $key; done',
      );
      const run = startTsprov([...snapshot(), '--json']);
      for await (const { filename } of watch(lab().dir)) if (filename?.endsWith('.part')) break;
      run.child.kill('SIGSTOP');
      await lab()
        .output('node1', mishap)
        .finally(() => run.child.kill('SIGCONT'));
      const outcome = JSON.parse((await run.finished).stdout);
      assert.deepEqual([outcome.snapshot?.host, warned(outcome, code)], ['node2', ['node1']], JSON.stringify(outcome));
    });
});
