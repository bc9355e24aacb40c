import assert from 'node:assert/strict';
import { readFile, writeFile } from 'node:fs/promises';
import { packageCheck } from '../../src/cluster/checks/host/packages.js';
import { surveyedCluster } from '../cluster/checks/host/readings.js';
import { onEveryHost } from '../support/cluster.js';
import { useLab } from '../support/lab.js';
import { blamed, tsprovJson } from '../support/tsprov.js';

describe('hosts that tsprov cannot serve', function () {
  this.timeout(120_000);
  const lab = useLab({ kind: 'ssh', nodes: 3, packages: ['busybox'] });

  async function refusals(command: string, ...args: string[]) {
    const outcome = await tsprovJson([command, '-i', lab().inventory, ...args]);
    assert.deepEqual(
      blamed(outcome),
      ['node1', 'node2', 'node3'].map((name) => `host-unsupported ${name}`),
    );
    return outcome.findings
      .filter(({ code }) => code === 'host-unsupported')
      .map(({ message }) => message)
      .sort();
  }

  before(async () => {
    // Its address then has to be found on the host.
    await writeFile(
      lab().inventory,
      (await readFile(lab().inventory, 'utf8')).replace(
        new RegExp(`^ +ip: ${lab().host('node3').address}\\n`, 'm'),
        '',
      ),
    );
    // As on Alpine, BusyBox stands in for all that it can.
    await lab().output(
      'node1',
      `for name in $(busybox --list | grep -vxE 'su|sh'); do ln -s /bin/busybox "/usr/local/sbin/$name"; done`,
    );
    await lab().output('node2', `printf '#!/bin/sh\\necho FreeBSD\\n' | install /dev/stdin /usr/local/bin/uname`);
    await lab().output('node3', 'mkdir -p /run/systemd/system; rm -f /bin/ip /sbin/ip /usr/bin/flock');
  });

  for (const [command, ...args] of [['apply', '--tags', 'etcd'], ['plan', '--tags', 'etcd'], ['doctor']]) {
    it(`are named by ${command} with the true cause, before even the lock is written`, async () => {
      const [busybox, other, stripped] = await refusals(command, ...args);
      assert.match(
        busybox,
        /^node1 \(Debian .*\) has only BusyBox's .*\bstat\b.*\bip\b.*; it was not booted with systemd$/,
      );
      assert.equal(other, 'node2 runs FreeBSD, not Linux');
      assert.match(stripped, /^node3 \(Debian .*\) lacks ip, flock$/);
      assert.deepEqual(await onEveryHost(lab(), 'ls -d /run/tsprov.lock /var/lib/tsprov 2>/dev/null; true'), [
        '',
        '',
        '',
      ]);
    });
  }

  it('include one whose apt has no source for a missing package, but not one whose lists are merely empty', async () => {
    const cluster = surveyedCluster([
      { survey: { packageManager: 'apt', commands: new Set(['iptables', 'modprobe']) } },
    ]);
    const host = { ...cluster.hosts[0], remote: { read: (command) => lab().exec('node3', command.text) } };
    const subject = {
      cluster: { ...cluster, hosts: [host] },
      supplies: {},
      withKubernetes: true,
      purpose: 'preflight',
    };
    const codes = async () => (await packageCheck.run(subject)).map(({ code }) => code);
    await lab().output('node3', 'dpkg --purge conntrack; rm -rf /etc/apt/sources.list* /var/lib/apt/lists/*');
    assert.deepEqual(await codes(), ['package-unavailable']);

    await lab().output(
      'node3',
      `set -e; mkdir /srv/apt; cd /srv/apt; echo stand-in > conntrack.deb
      printf 'Package: conntrack\\nVersion: 9\\nArchitecture: all\\nFilename: conntrack.deb\\nSize: 9\\nSHA256: %.64s\\n' \\
        "$(sha256sum < conntrack.deb)" > Packages
      echo 'deb [trusted=yes] file:/srv/apt ./' > /etc/apt/sources.list
      touch /var/lib/dpkg/updates/0001 # as an installation that was cut short leaves it`,
    );
    const files = () => lab().output('node3', 'find /tmp /var/lib/apt /var/cache/apt -type f');
    const before = await files();
    assert.deepEqual(await codes(), []);
    assert.equal(await files(), before);
  });
});
