import assert from 'node:assert/strict';
import { firstBuildTimeoutMs } from '../support/lab.js';
import { activeSwap, apply, assertNeedsNoChange, assertPodReachesDns } from './one-node.js';
import { useGuest } from './use-guest.js';

const loadedModules = "lsmod | cut -d ' ' -f 1 | grep -xE 'br_netfilter|ip_vs|overlay' | sort | xargs";

describe('one bare machine with its own kernel', function () {
  this.timeout(firstBuildTimeoutMs);
  this.bail(true);
  const guest = useGuest({ kube_proxy_mode: 'ipvs' });

  async function assertHealthy(pod: string) {
    await assertPodReachesDns(guest(), pod);
    assert.match(await guest().output('ipvsadm --list --numeric'), /TCP +10\.233\.0\.1:443/);
    assert.equal(await guest().output(loadedModules), 'br_netfilter ip_vs overlay');
    assert.equal(await guest().output('sysctl -n net.ipv4.ip_forward'), '1');
    assert.equal(await guest().output(activeSwap), '');
  }

  it('starts with swap on and none of the modules loaded', async () => {
    assert.equal(await guest().output(activeSwap), '/dev/vdb');
    assert.equal(await guest().output(loadedModules), '');
  });

  it('becomes a cluster with IPVS through its SSH port alone', async () => {
    assert.ok((await apply(guest())).changed > 0);
    await assertHealthy('before-reboot');
  });

  it('is healthy again after a reboot', async () => {
    await guest().reboot();
    await assertHealthy('after-reboot');
  });

  it('needs no change after the reboot', () => assertNeedsNoChange(guest()));
});
