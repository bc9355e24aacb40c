import assert from 'node:assert/strict';
import { assertHealthyEtcd, etcdctl, onEveryHost } from '../support/cluster.js';
import { useLab } from '../support/lab.js';
import { blamed, mustSucceed, startTsprov, tsprovJson } from '../support/tsprov.js';

const WRITTEN = 'ls -d /var/lib/tsprov /etc/ssl/etcd /usr/local/bin/etcd 2>/dev/null; true';
const STARTS = 'systemctl show --value -p InvocationID etcd';

describe('apply --tags etcd', function () {
  this.timeout(180_000);
  this.bail(true);
  const lab = useLab({ kind: 'systemd', nodes: 3 });
  const apply = (...args: string[]) => ['apply', '-i', lab().inventory, '--tags', 'etcd', ...args];

  it('names a host that it cannot reach, before any change', async () => {
    await lab().output('node2', 'systemctl stop ssh');
    const outcome = await tsprovJson(apply());
    await lab().output('node2', 'systemctl start ssh');
    assert.deepEqual(blamed(outcome), ['ssh-unreachable node2']);
    assert.match(outcome.findings[0]!.message, /refused/);
    assert.deepEqual(await onEveryHost(lab(), WRITTEN), ['', '', '']);
  });

  it('waits visibly for cloud-init, keeps a second run out, and stops cleanly at Ctrl-C', async () => {
    await lab().output('node3', 'systemd-run --no-block --unit cloud-final -p Type=oneshot sleep 600');
    const first = startTsprov(apply('--json'));
    await first.printed(/waiting for cloud-init to finish on node3/);
    await lab().output('node3', 'systemctl stop cloud-final');
    await first.printed(/changed/);
    first.child.kill('SIGSTOP');
    const second = await tsprovJson(apply());
    first.child.kill('SIGCONT');
    first.child.kill('SIGINT');
    assert.deepEqual(blamed(second), ['lease-held node1']);
    assert.match(second.findings[0]!.message, new RegExp(`process ${first.child.pid}\\b`));
    const { stdout, exitCode } = await first.finished;
    assert.equal(exitCode, 130);
    assert.deepEqual(blamed(JSON.parse(stdout)), ['interrupted']);
  });

  it('finishes that run under a strict umask and a sudo without /usr/local/bin, and installs no Kubernetes', async () => {
    const sudoers = 'Defaults secure_path=/usr/sbin:/usr/bin:/sbin:/bin, umask=0077, umask_override';
    await onEveryHost(lab(), `echo '${sudoers}' > /etc/sudoers.d/strict`);
    await mustSucceed(apply());
    await assertHealthyEtcd(lab(), 3);
    const listing = 'cd /usr/local/bin; stat -c "%a %n" * /etc/etcd.env /etc/ssl/etcd/ssl/ca-key.pem | xargs';
    const expected =
      '755 etcd 755 etcdctl 755 etcdctl.sh 755 etcdutl 640 /etc/etcd.env 600 /etc/ssl/etcd/ssl/ca-key.pem';
    assert.equal(await lab().output('node2', listing), expected);
    assert.equal((await mustSucceed(apply())).changed, 0);
    await etcdctl(lab(), 'node1', 'put kept yes');
  });

  it('refuses a client without a certificate', async () => {
    const { exitCode } = await lab().exec(
      'node1',
      '/usr/local/bin/etcdctl --command-timeout 1s --cacert /etc/ssl/etcd/ssl/ca.pem get kept',
    );
    assert.notEqual(exitCode, 0);
  });

  it('stops a roll at the first member that dies, with its fatal line', async () => {
    const before = await onEveryHost(lab(), STARTS);
    const outcome = await tsprovJson(apply('-e', '{"etcd_extra_vars": {"ETCD_SNAPSHOT_COUNT": "many"}}'));
    assert.match(blamed(outcome).join(), /^unit-failed node\d$/);
    assert.match(outcome.findings[0]!.message, /invalid value "many" for ETCD_SNAPSHOT_COUNT/);
    const after = await onEveryHost(lab(), STARTS);
    assert.equal(after.filter((id, index) => id === before[index]).length, 2);
    await mustSucceed(apply());
    await assertHealthyEtcd(lab(), 3);
  });

  it('rolls a changed setting, and keeps any text in it as text', async () => {
    const text = `a "b" $(c) \`d\` %h \\ 'e' #f`;
    await mustSucceed(apply('-e', JSON.stringify({ etcd_extra_vars: { NOTE: text } })));
    const environments = await onEveryHost(lab(), 'grep -z ^NOTE= /proc/$(pidof etcd)/environ | tr -d "\\0"');
    assert.deepEqual(environments, Array(3).fill(`NOTE=${text}`));
    await mustSucceed(apply());
  });

  it('takes back a host that lost its data and certificates, under the same CA', async () => {
    const authority = await lab().output('node2', 'cat /etc/ssl/etcd/ssl/ca.pem');
    await lab().output(
      'node1',
      'systemctl stop etcd; rm -rf /var/lib/etcd /etc/ssl/etcd /etc/etcd.env /var/lib/tsprov',
    );
    await mustSucceed(apply());
    await assertHealthyEtcd(lab(), 3);
    assert.equal(await lab().output('node1', 'cat /etc/ssl/etcd/ssl/ca.pem'), authority);
    assert.equal(await etcdctl(lab(), 'node1', 'get kept --print-value-only --consistency s'), 'yes');
    assert.equal((await mustSucceed(apply())).changed, 0);
  });

  it('never makes a new CA over data', async () => {
    await onEveryHost(lab(), 'mv /etc/ssl/etcd/ssl /etc/ssl/etcd/aside');
    assert.deepEqual(blamed(await tsprovJson(apply())), ['pki-files-missing node1,node2,node3']);
    assert.deepEqual(await onEveryHost(lab(), 'ls /etc/ssl/etcd/ssl 2>/dev/null; true'), ['', '', '']);
  });
});
