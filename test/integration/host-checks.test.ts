import assert from 'node:assert/strict';
import { once } from 'node:events';
import { cp, mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { $ } from 'zx/core';
import { onEveryHost } from '../support/cluster.js';
import { useLab } from '../support/lab.js';
import { blamed, mustSucceed, tsprovJson, type JsonOutcome } from '../support/tsprov.js';

const LEFT_BEHIND = 'ls -d /var/lib/tsprov /etc/ssl/etcd /var/lib/.tsprov-* /var/lib/etcd/.tsprov-* 2>/dev/null; true';
/** The header of an ELF program for s390x, which no lab host is. */
const FOREIGN_PROGRAM = Buffer.from('7f454c4602020100000000000000000000020016', 'hex');

const messageOf = ({ findings }: JsonOutcome, code: string) => findings.find((found) => found.code === code)!.message;

describe('the checks of a host', function () {
  this.timeout(120_000);
  const lab = useLab({ kind: 'systemd', nodes: 3 });
  const apply = (...args: string[]) => ['apply', '-i', lab().inventory, '--tags', 'etcd', ...args];
  const doctor = () => tsprovJson(['doctor', '-i', lab().inventory]);

  async function setVariables(host: string, variables: object) {
    await mkdir(join(lab().dir, 'host_vars'), { recursive: true });
    await writeFile(join(lab().dir, 'host_vars', `${host}.yml`), JSON.stringify(variables));
  }
  afterEach(() => rm(join(lab().dir, 'host_vars'), { recursive: true, force: true }));

  it('reports a taken port, a wrong clock and unfit folders in one go, before any change', async () => {
    await lab().output('node1', 'systemd-run --unit squatter systemd-socket-activate -l 2380 cat');
    // Another address's port is in nobody's way.
    await lab().output('node3', 'systemd-run --unit squatter systemd-socket-activate -l 127.0.0.2:2379 cat');
    // The clock is the shared kernel's, so only its reading is moved.
    await lab().output(
      'node2',
      `printf '#!/bin/sh\\nexec /bin/date -d +2min "$@"\\n' | install /dev/stdin /usr/local/bin/date`,
    );
    await setVariables('node1', { etcd_data_dir: '/dev/shm/etcd' });
    await setVariables('node2', { bin_dir: '/dev/shm/bin' });
    await setVariables('node3', { etcd_data_dir: '/sys/etcd' });
    const outcome = await tsprovJson(apply());
    await onEveryHost(lab(), 'systemctl stop squatter; rm -f /usr/local/bin/date');
    assert.deepEqual(blamed(outcome), [
      'clock-skew node2',
      'disk-full node1',
      'filesystem-noexec node2',
      'filesystem-read-only node3',
      'port-in-use node1',
    ]);
    assert.match(messageOf(outcome, 'port-in-use'), /systemd-socket- \(process \d+, squatter\.service\).*:2380/);
    assert.match(messageOf(outcome, 'clock-skew'), /1(19|20)\.\d s ahead of that of node1 and node3/);
    assert.match(outcome.findings.find(({ code }) => code === 'disk-full')!.source!, /node1\.yml:1/);
    assert.deepEqual(await onEveryHost(lab(), LEFT_BEHIND), ['', '', '']);
  });

  it('sees that two names are one machine', async () => {
    await setVariables('node3', {
      ansible_host: lab().host('node2').ssh.address,
      ansible_port: lab().host('node2').ssh.port,
    });
    assert.deepEqual(blamed(await tsprovJson(apply())), ['duplicate-hostname node2,node3']);
  });

  it('names a kernel module that is not to be had', async () => {
    // A lab host has no module files, so it has only what this machine's kernel has loaded.
    const unloaded = 'for name in ip_vs ip_vs_rr ip_vs_wrr ip_vs_sh; do [ -e /sys/module/$name ] || echo $name; done';
    const lacksIpvs = (await lab().output('node1', unloaded)) !== '';
    const outcome = await tsprovJson(['doctor', '-i', lab().inventory, '-e', 'kube_proxy_mode=ipvs']);
    const missing = outcome.findings.filter(({ code }) => code === 'kernel-module-missing');
    assert.deepEqual(
      missing.flatMap(({ hosts }) => hosts),
      lacksIpvs ? ['node1', 'node2', 'node3'] : [],
    );
    for (const { evidence } of missing)
      assert.match(evidence.join('\n'), /ip_vs\w*: modprobe: FATAL: Module ip_vs\w* not found/);
  });

  let served: Buffer | undefined;
  const mirror = createServer((_, response) => response.writeHead(served ? 200 : 404).end(served));
  before(() => once(mirror.listen(0, '127.0.0.1'), 'listening'));
  after(() => mirror.close());

  async function tarballOf(program: Buffer) {
    const dir = join(lab().dir, 'release');
    await mkdir(join(dir, 'etcd'), { recursive: true });
    await writeFile(join(dir, 'etcd', 'etcd'), program, { mode: 0o755 });
    for (const name of ['etcdctl', 'etcdutl']) await cp(join(dir, 'etcd', 'etcd'), join(dir, 'etcd', name));
    await $({ cwd: dir })`tar -czf etcd.tar.gz etcd`;
    return readFile(join(dir, 'etcd.tar.gz'));
  }

  it('stops at a file that is missing, then altered, then built for another processor', async () => {
    const tarball = await tarballOf(FOREIGN_PROGRAM);
    await setVariables('node2', {
      etcd_download_url: `http://127.0.0.1:${(mirror.address() as AddressInfo).port}/etcd.tar.gz`,
      etcd_binary_checksum: `sha256:${createHash('sha256').update(tarball).digest('hex')}`,
    });
    const options = { env: { TSPROV_CACHE_DIR: join(lab().dir, 'cache') } };
    const missing = await tsprovJson(apply(), options);
    assert.deepEqual(blamed(missing), ['artifact-unavailable']);
    assert.match(messageOf(missing, 'artifact-unavailable'), /404/);

    served = Buffer.concat([tarball, Buffer.from('x')]);
    const altered = await tsprovJson(apply(), options);
    assert.deepEqual(blamed(altered), ['artifact-unavailable']);
    assert.match(messageOf(altered, 'artifact-unavailable'), /SHA-256|checksum|sum /);

    served = tarball;
    assert.deepEqual(blamed(await tsprovJson(apply(), options)), ['arch-mismatch node2']);
    assert.deepEqual(await onEveryHost(lab(), LEFT_BEHIND), ['', '', '']);
  });

  it("accepts etcd's own ports, and leaves no scratch file", async () => {
    await mustSucceed(apply());
    assert.deepEqual(blamed(await doctor()), []);
    assert.deepEqual(await onEveryHost(lab(), LEFT_BEHIND), Array(3).fill('/etc/ssl/etcd\n/var/lib/tsprov'));
  });

  it('tells doctor of an installed program for another processor', async () => {
    const header = FOREIGN_PROGRAM.toString('base64');
    await lab().output(
      'node3',
      `cd /usr/local/bin; mv etcd etcd.good; echo ${header} | base64 -d | install /dev/stdin etcd`,
    );
    const outcome = await doctor();
    await lab().output('node3', 'cd /usr/local/bin; mv etcd.good etcd');
    assert.deepEqual(blamed(outcome), ['arch-mismatch node3']);
  });
});
