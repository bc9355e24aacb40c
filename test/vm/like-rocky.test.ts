import assert from 'node:assert/strict';
import { firstBuildTimeoutMs } from '../support/lab.js';
import { mustSucceed } from '../support/tsprov.js';
import { likeRocky, repositoryFile } from './like-rocky.js';
import { activeSwap, apply, assertNeedsNoChange, assertPodReachesDns, refusal } from './one-node.js';
import { useGuest } from './use-guest.js';

describe('a machine like Rocky 10', function () {
  this.timeout(firstBuildTimeoutMs);
  this.bail(true);
  const guest = useGuest({ tsprov_open_firewall: true, preinstall_selinux_state: 'enforcing' }, likeRocky);

  async function assertStillLikeRocky() {
    assert.equal(
      await guest().output('getenforce; grep ^SELINUXTYPE= /etc/selinux/config'),
      'Enforcing\nSELINUXTYPE=default',
    );
    assert.equal(await guest().output('systemctl is-active firewalld NetworkManager'), 'active\nactive');
  }

  it('starts with zram, and without br_netfilter or pidof', async () => {
    await assertStillLikeRocky();
    assert.equal(await guest().output(activeSwap), '/dev/zram0');
    assert.equal(await guest().output('modinfo -n br_netfilter || command -v pidof || echo neither'), 'neither');
  });

  it("is refused while its repository has only another kernel's modules", async () => {
    await guest().output(`echo 'exclude=kernel-modules-extra-6*' >> ${repositoryFile}`);
    const { message } = await refusal(guest(), 'package-unavailable');
    assert.match(message, /lacks br_netfilter for its kernel (\S+), and dnf cannot get kernel-modules-extra-\1 /);
    await guest().output(`sed -i /^exclude=/d ${repositoryFile}`);
  });

  it('is refused while the module that it would get is switched off', async () => {
    await guest().output('echo install br_netfilter /bin/false > /etc/modprobe.d/hardening.conf');
    assert.match((await refusal(guest(), 'kernel-module-missing')).evidence.join(), /install \/bin\/false/);
    await guest().output('rm /etc/modprobe.d/hardening.conf');
  });

  it('has a plan with the modules, and by default with a permissive mode of its own policy', async () => {
    const planned = await mustSucceed(['plan', '-i', guest().inventory, '-e', 'preinstall_selinux_state=permissive']);
    assert.match(JSON.stringify(planned.changes), /kernel-modules-extra-6.*SELINUX=permissive/);
    assert.doesNotMatch(JSON.stringify(planned.changes), /container-selinux|=targeted/);
  });

  it('becomes a cluster behind firewalld, with the packages that it lacked', async () => {
    await apply(guest());
    assert.equal(
      await guest().output("rpm -qa --qf '%{NAME}\\n' | sort"),
      `container-selinux\nkernel-modules-extra-${await guest().output('uname -r')}`,
    );
    await assertPodReachesDns(guest(), 'before-reboot');
  });

  it('is healthy again after a reboot', async () => {
    await guest().reboot();
    await assertPodReachesDns(guest(), 'after-reboot');
    await assertStillLikeRocky();
    assert.equal(await guest().output(activeSwap), '');
  });

  it('needs no change after the reboot', () => assertNeedsNoChange(guest()));

  it('is left with no pod and nothing against swap by a reset', async () => {
    await mustSucceed(['reset', '-i', guest().inventory, '--yes']);
    assert.equal(await guest().output("ps -eo comm | grep -E '^(kube|containerd|etcd)'; true"), '');
    assert.equal(await guest().output("ls /etc/systemd/system | grep -E 'swap|kubelet'; true"), '');
  });
});
