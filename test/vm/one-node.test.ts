import assert from 'node:assert/strict';
import { $ } from 'zx/core';
import { packageFile } from '../../src/core/package-files.js';
import { testImage } from '../../src/lab/index.js';
import { firstBuildTimeoutMs } from '../support/lab.js';
import { Guest } from './guest.js';

const kubectl = '/usr/local/bin/kubectl --kubeconfig /etc/kubernetes/admin.conf';
const loadedModules = "lsmod | cut -d ' ' -f 1 | grep -xE 'br_netfilter|ip_vs|overlay' | sort | xargs";
const activeSwap = 'swapon --noheadings --show=NAME';

/** A shell script that tries a command until it succeeds, for ten minutes at most. */
const eventually = (command: string) =>
  `end=$(($(date +%s) + 600)); until ${command}; do [ "$(date +%s)" -lt "$end" ] || exit 1; sleep 5; done`;

describe('one bare machine with its own kernel', function () {
  this.timeout(firstBuildTimeoutMs);
  this.bail(true);
  let guest: Guest;

  before(async () => {
    guest = await Guest.start({ kube_proxy_mode: 'ipvs' });
  });
  after(() => guest?.down());

  async function apply() {
    const cli = [process.execPath, packageFile('dist/cli.js')];
    const result = await $({ nothrow: true, quiet: true })`${cli} apply -i ${guest.inventory} --json`;
    assert.equal(result.exitCode, 0, result.stdall);
    return JSON.parse(result.stdout);
  }

  /** A Node stays Ready on paper through a reboot, so only a new pod that gets an answer proves anything. */
  async function assertHealthy(pod: string) {
    const lookUp = eventually('nslookup -type=a kubernetes.default.svc.cluster.local');
    await guest.output(eventually(`${kubectl} run ${pod} --image ${testImage} --restart Never -- sh -c '${lookUp}'`));
    await guest.output(`${kubectl} wait --for 'jsonpath={.status.phase}=Succeeded' --timeout 10m pod/${pod}`);
    assert.match(await guest.output(`${kubectl} logs ${pod}`), /Address: +10\.233\.0\.1\b/);
    assert.match(await guest.output(`${kubectl} get nodes --no-headers`), /^node1 +Ready /);
    assert.match(await guest.output('ipvsadm --list --numeric'), /TCP +10\.233\.0\.1:443/);
    assert.equal(await guest.output(loadedModules), 'br_netfilter ip_vs overlay');
    assert.equal(await guest.output('sysctl -n net.ipv4.ip_forward'), '1');
    assert.equal(await guest.output(activeSwap), '');
  }

  it('starts with swap on and none of the modules loaded', async () => {
    assert.equal(await guest.output(activeSwap), '/dev/vdb');
    assert.equal(await guest.output(loadedModules), '');
  });

  it('becomes a cluster with IPVS through its SSH port alone', async () => {
    assert.ok((await apply()).changed > 0);
    await assertHealthy('before-reboot');
  });

  it('is healthy again after a reboot', async () => {
    await guest.reboot();
    await assertHealthy('after-reboot');
  });

  it('needs no change after the reboot', async () => {
    assert.equal((await apply()).changed, 0);
  });
});
