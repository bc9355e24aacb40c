import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { $ } from 'zx/core';
import { packageFile } from '../../src/core/package-files.js';
import { connectEngine } from '../../src/lab/engine.js';
import { openLab, removeLab, type Lab } from '../../src/lab/index.js';
import { labId } from '../../src/lab/record.js';
import { containersOf, removeAbandonedLabs } from '../../src/lab/containers/removal.js';
import { cleanUpOnSignal } from '../support/lab-process.js';
import { firstBuildTimeoutMs, useLab } from '../support/lab.js';
import { scratchFiles } from '../support/scratch-files.js';

const run = $({ nothrow: true, quiet: true, cwd: '/', stdio: ['ignore', 'pipe', 'pipe'] });
const tsprov = (...words: string[]) => run`${process.execPath} ${packageFile('dist/cli.js')} ${words}`;
const ssh = async (lab: Lab, host: string, command: string) =>
  (await run`ssh -F ${lab.sshConfig} ${host} ${command}`).stdall.trim();
const hostCount = async (dir: string) => (await containersOf(await connectEngine(), labId(dir))).length;

describe('tsprov lab', function () {
  this.timeout(firstBuildTimeoutMs);
  const dir = join(scratchFiles({}), "Jo's lab");
  const up = (...flags: string[]) => tsprov('lab', 'up', '--kind', 'ssh', '--publish-ports', '--dir', dir, ...flags);
  let remove: () => Promise<unknown>;

  before(async () => {
    remove = cleanUpOnSignal(() => removeLab(dir));
    const { exitCode, stdall } = await up('--nodes', '2');
    assert.equal(exitCode, 0, stdall);
  });
  after(() => remove());

  it('leaves bare hosts running, with sudo and no Python', async () => {
    const result = await tsprov('lab', 'ssh', '--dir', dir, 'node2', '--', 'hostname; sudo id -u; which python3');
    assert.deepEqual([result.stdall, result.exitCode], ['node2\n0\n', 1]);
  });

  it('writes an inventory that works from any folder', async () => {
    const result = await tsprov('exec', '-i', join(dir, 'hosts.yaml'), 'kube_node', '-m', 'command', '-a', 'id -un');
    assert.match(result.stdall, /^node2 \| CHANGED.*\nops\n$/);
  });

  it('keeps the hosts on a second up, starting those that are stopped', async () => {
    const lab = await openLab(dir);
    await lab.output('node1', 'echo kept > /mark');
    await lab.stop('node1');
    assert.equal((await up('--nodes', '2')).exitCode, 0);
    assert.equal(await ssh(lab, 'node1', 'cat /mark'), 'kept');
  });

  it('puts a blank host in the place of one, which ssh still knows', async () => {
    assert.equal((await tsprov('lab', 'replace', '--dir', dir, 'node1')).stdall, 'node1 is blank.\n');
    assert.equal(await ssh(await openLab(dir), 'node1', 'hostname; test -e /mark; echo $?'), 'node1\n1');
    assert.equal(await hostCount(dir), 2);
  });

  it('refuses another lab in the same folder', async () => {
    const { exitCode, stderr } = await up('--nodes', '3');
    assert.notEqual(exitCode, 0);
    assert.match(stderr, /holds a different lab/);
    assert.equal(await hostCount(dir), 2);
  });

  it('removes the hosts even after their folder is gone', async () => {
    rmSync(dir, { recursive: true });
    assert.equal((await tsprov('lab', 'down', '--dir', dir)).stdall, 'Removed 2 hosts.\n');
    assert.equal(await hostCount(dir), 0);
  });
});

describe('a lab of systemd hosts', () => {
  const lab = useLab({ kind: 'systemd', nodes: 2, ipv6: true, networks: [{ name: 'back', hosts: ['node2'] }] });

  it('boots with no failed unit', async () => {
    assert.equal(await lab().output('node1', 'systemctl is-system-running --wait'), 'running');
  });

  it('keeps addresses, host key, files and network sysctls over a restart', async () => {
    const { address, address6, networks } = lab().host('node2');
    await lab().output(
      'node2',
      'echo net.ipv4.ip_default_ttl=77 > /etc/sysctl.d/ttl.conf; sed -i "1i # mine" /etc/hosts',
    );
    await lab().restart('node2');
    const addresses = [address, address6, networks.back!.address, networks.back!.address6];
    const found = await ssh(lab(), 'node2', "ip -o address show scope global | awk -F '[ /]+' '{ print $4 }'");
    assert.deepEqual(new Set(found.split('\n')), new Set(addresses));
    assert.equal(
      await ssh(lab(), 'node2', 'cat /proc/sys/net/ipv4/ip_default_ttl; head -n 1 /etc/hosts'),
      '77\n# mine',
    );
    assert.deepEqual(lab().host('node1').networks, {});
  });

  it('keeps every address of a host that is replaced, and none of its files', async () => {
    const look = () =>
      ssh(lab(), 'node2', "ip -o address show scope global | awk '{ print $2, $4 }'; head -n 1 /etc/hosts");
    const before = await look();
    await lab().replace('node2');
    assert.equal(await look(), before.replace('# mine', '127.0.0.1 localhost'));
  });

  it("gives root no way to write the shared kernel's settings", async () => {
    assert.equal(await ssh(lab(), 'node1', 'sudo test -w /proc/sys/vm/swappiness; echo $?'), '1');
  });

  it('runs commands while sshd is down', async () => {
    await lab().output('node1', 'systemctl stop ssh');
    assert.match(await ssh(lab(), 'node1', 'true'), /Connection refused/);
    const result = await lab().exec('node1', 'echo out; echo error >&2; exit 3');
    assert.deepEqual(result, { exitCode: 3, stdout: 'out\n', stderr: 'error\n' });
  });
});

describe('a host with a frozen process', () => {
  const lab = useLab({ kind: 'systemd', nodes: 3 });
  const freeze = (host: string) =>
    lab().output(
      host,
      `set -e; sleep 600 >/dev/null 2>&1 &
      cd /sys/fs/cgroup; [ ! -d freezer ] || cd freezer
      mkdir -p pods/held; cd pods/held; echo $! > cgroup.procs
      if [ -e freezer.state ]; then echo FROZEN > freezer.state; else echo 1 > cgroup.freeze; fi`,
    );

  it('is cut off and comes back, while its neighbour stays frozen', async () => {
    await Promise.all(['node1', 'node2'].map(freeze));
    await lab().stop('node1', { force: true });
    assert.deepEqual(await lab().runningHosts(), ['node2', 'node3']);
    const state = 'cd /sys/fs/cgroup; cat freezer/pods/held/freezer.state || cat pods/held/cgroup.freeze';
    assert.match(await lab().output('node2', state), /^(FROZEN|1)$/);
    await lab().start('node1');
    assert.equal(await lab().output('node1', 'systemctl is-active ssh'), 'active');
  });

  it('is removed', async () => {
    await freeze('node3');
    await lab().down();
    assert.deepEqual(await containersOf(await connectEngine(), labId(lab().dir)), []);
  });
});

describe("a test's lab", () => {
  async function startInAnotherProcess() {
    const program = `
      const { temporaryLab } = await import('./test/support/lab.ts');
      console.log((await temporaryLab({ kind: 'ssh', nodes: 1 })).lab.dir);
      process.stdin.resume();`;
    const child = spawn(process.execPath, ['--import', 'tsx', '--input-type=module', '--eval', program], {
      cwd: packageFile(''),
      stdio: ['pipe', 'pipe', 'inherit'],
    });
    const dir = String(await once(child.stdout, 'data')).trim();
    return { child, dir };
  }

  it('is removed on Ctrl-C', async () => {
    const { child, dir } = await startInAnotherProcess();
    child.kill('SIGINT');
    assert.deepEqual(await once(child, 'exit'), [130, null]);
    assert.equal(await hostCount(dir), 0);
  });

  it('is swept away once its process is dead, and not before', async () => {
    const { child, dir } = await startInAnotherProcess();
    await removeAbandonedLabs(await connectEngine());
    assert.equal(await hostCount(dir), 1);
    child.kill('SIGKILL');
    await once(child, 'exit');
    await removeAbandonedLabs(await connectEngine());
    assert.equal(await hostCount(dir), 0);
    rmSync(dir, { recursive: true });
  });
});
