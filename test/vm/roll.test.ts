import assert from 'node:assert/strict';
import { firstBuildTimeoutMs } from '../support/lab.js';
import { blamed, mustSucceed, tsprovJson } from '../support/tsprov.js';
import { apply } from './one-node.js';
import { useGuest } from './use-guest.js';

describe('roll on a machine with its own kernel, which is the one member of etcd', function () {
  this.timeout(firstBuildTimeoutMs);
  this.bail(true);
  const guest = useGuest({});
  const roll = (...more: string[]) => ['roll', '--reboot=if-needed', '-i', guest().inventory, ...more];
  const boot = () => guest().output('cat /proc/sys/kernel/random/boot_id');

  before(() => apply(guest(), '--tags', 'etcd'));

  it('leaves it alone until it has a new kernel, and then asks', async () => {
    assert.deepEqual((await mustSucceed(roll())).rolled, []);
    await guest().output('mkdir -p /boot; touch /boot/vmlinuz-99');
    assert.deepEqual(blamed(await tsprovJson(roll())), ['confirmation-required']);
  });

  it('reboots it once, and returns when etcd serves its data', async () => {
    await guest().output('/usr/local/bin/etcdctl.sh put kept yes');
    const before = await boot();
    assert.match((await mustSucceed(roll('--yes'))).progress, /reboot node1: \/boot\/vmlinuz-99 is newer/);
    assert.notEqual(await boot(), before);
    assert.equal(await guest().output('/usr/local/bin/etcdctl.sh get kept --print-value-only'), 'yes');
    assert.deepEqual((await mustSucceed(roll())).rolled, []);
  });
});
