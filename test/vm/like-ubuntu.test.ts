import assert from 'node:assert/strict';
import { firstBuildTimeoutMs } from '../support/lab.js';
import { guestAddress } from './guest-disk.js';
import { likeUbuntu } from './like-ubuntu.js';
import { activeSwap, apply, assertNeedsNoChange, assertPodReachesDns, refusal } from './one-node.js';
import { useGuest } from './use-guest.js';

describe('a machine like Ubuntu 26.04', function () {
  this.timeout(firstBuildTimeoutMs);
  this.bail(true);
  const guest = useGuest({ tsprov_open_firewall: true }, likeUbuntu);

  it('starts with AppArmor, zram, uutils, sudo-rs and the name that cloud-init gave it', async () => {
    assert.equal(await guest().output('aa-enabled; hostname; cloud-init status'), 'Yes\ncloud-name\nstatus: done');
    assert.equal(await guest().output(activeSwap), '/dev/zram0');
    assert.match(await guest().output('readlink /usr/bin/stat'), /cargo/);
    assert.match(await guest().output('sudo -V 2>&1'), /^sudo-rs/);
    await guest().output('ufw allow ssh && ufw --force enable');
  });

  it('is refused while it lacks a package that no mirror has', async () => {
    await guest().output('mv /usr/sbin/conntrack /root');
    const { message } = await refusal(guest(), 'package-unavailable');
    assert.equal(message, 'node1 lacks conntrack, and apt cannot get that from its repositories');
    await guest().output('mv /root/conntrack /usr/sbin');
  });

  it('is told of another bin_dir while /usr is read-only', async () => {
    await guest().output('mount --bind -o ro /usr /usr');
    assert.match((await refusal(guest(), 'filesystem-read-only')).fix!, /set bin_dir: \/opt\/bin/);
    await guest().output('umount --lazy /usr');
  });

  it("becomes a cluster behind ufw, although kubeadm's folder of volume plugins cannot be made", async () => {
    await guest().output("echo '/usr/libexec /usr/libexec none bind,ro 0 0' >> /etc/fstab && mount /usr/libexec");
    await apply(guest());
    await assertPodReachesDns(guest(), 'before-reboot');
    assert.match(
      await guest().output('cat /proc/$(pidof kube-scheduler)/attr/current'),
      /^cri-containerd.* \(enforce\)/,
    );
  });

  it('is healthy again after a reboot, with its name and without swap', async () => {
    await guest().reboot();
    await assertPodReachesDns(guest(), 'after-reboot');
    assert.equal(await guest().output('hostname; grep node1 /etc/hosts'), `node1\n${guestAddress} node1`);
    assert.equal(await guest().output(activeSwap), '');
    assert.match(await guest().output('ufw status'), /^Status: active/);
  });

  it('needs no change after the reboot', () => assertNeedsNoChange(guest()));
});
