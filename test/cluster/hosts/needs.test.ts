import assert from 'node:assert/strict';
import { otherVolumePluginDir, parseFolders, VOLUME_PLUGIN_DIR } from '../../../src/cluster/hosts/folders.js';
import { missingHostsLines } from '../../../src/cluster/hosts/hosts-file.js';
import { kernelModules, missingPackages, timeService } from '../../../src/cluster/hosts/needs.js';
import { surveyedCluster, type Reading } from '../checks/host/readings.js';
import { plannedCluster } from '../specs.js';

describe("a node's kernel modules", () => {
  it('have nf_conntrack in every mode, and those of IPVS only in that one', () => {
    assert.deepEqual(kernelModules(plannedCluster([])), ['overlay', 'br_netfilter', 'nf_conntrack']);
    assert.ok(kernelModules(plannedCluster([], { kube_proxy_mode: 'ipvs' })).includes('ip_vs_rr'));
  });
});

describe("a node's missing packages", () => {
  const [some, all] = ['/nf_conntrack.ko /overlay.ko', '/br_netfilter.ko /nf_conntrack.ko /overlay.ko'];
  const [old, next] = ['6.12.0-55.el10.x86_64', '6.12.0-124.el10.x86_64'];
  const onlyModprobe = { commands: new Set(['modprobe']) };
  const rows: [string, Reading, string[]][] = [
    ['a whole kernel', { kernels: `running ${old} ${all}\nnewest ${old} ${all}` }, []],
    ['tools with apt', { survey: { ...onlyModprobe, packageManager: 'apt' } }, ['iptables', 'conntrack']],
    ['tools with dnf', { survey: onlyModprobe }, ['iptables-nft', 'conntrack-tools']],
    [
      "Rocky 10's cloud image",
      { kernels: `running ${old} ${some}\nnewest ${old} ${some}` },
      [`kernel-modules-extra-${old}`],
    ],
    [
      'a newer kernel that waits for a reboot',
      { kernels: `running ${old} ${some}\nnewest ${next} ${some}` },
      [`kernel-modules-extra-${old}`, `kernel-modules-extra-${next}`],
    ],
    [
      'a module that is loaded, but not to be had after the reboot',
      {
        kernels: `running ${old} ${some}\nnewest ${next} ${some}`,
        survey: { kernelModules: new Set(['br_netfilter']) },
      },
      [`kernel-modules-extra-${next}`],
    ],
    [
      'a kernel with 64 KiB pages',
      { kernels: `running 6.12.0-55.el10.aarch64+64k ${some}` },
      ['kernel-64k-modules-extra-6.12.0-55.el10.aarch64'],
    ],
    ['a container, whose kernel is not its own', { kernels: `newest ${next} ${some}` }, []],
    ['a kernel that apt installed', { kernels: `running 6.8.0 ${some}`, survey: { packageManager: 'apt' } }, []],
    [
      'SELinux without rules for containers',
      { selinux: 'SELINUXTYPE=mls\nlacks-container-policy\n' },
      ['container-selinux'],
    ],
  ];
  for (const [packageManager, has, unit, missing] of [
    ['apt', [], 'chrony', ['chrony']],
    ['dnf', ['chronyd'], 'chronyd', []],
    ['apt', ['ntpd'], 'ntp', []],
    ['apt', ['ntpd', 'ntpkeygen'], 'ntpsec', []],
    ['dnf', ['ntpd', 'ntpkeygen'], 'ntpd', []],
  ] as const)
    it(`ntp_enabled with ${packageManager} and [${has.join()}]: ${unit}`, () => {
      const commands = new Set(['iptables', 'conntrack', 'modprobe', ...has]);
      const cluster = surveyedCluster([{ survey: { packageManager, commands, kernelModules: new Set() } }]);
      const host = { ...cluster.hosts[0], settings: { ntp_enabled: true } };
      assert.deepEqual([timeService(host).unit, missingPackages(cluster, host)], [unit, missing]);
    });

  for (const [title, reading, expected] of rows) {
    it(`${title}: ${expected.join(', ') || 'none'}`, () => {
      const commands = new Set(['iptables', 'conntrack', 'modprobe']);
      const survey = { packageManager: 'dnf', commands, kernelModules: new Set(), ...reading.survey };
      const cluster = surveyedCluster([{ ...reading, survey }]);
      assert.deepEqual(missingPackages(cluster, cluster.hosts[0]), expected);
    });
  }
});

describe("the files that get a node's name", () => {
  const template = '/etc/cloud/templates/hosts.debian.tmpl';
  const line = '10.9.9.1 node1';
  const renamed = { survey: { hostname: 'ubuntu' } };
  const managed = { hostsTemplate: `${template}\n127.0.1.1 {{fqdn}} {{hostname}}\n`, hosts: '127.0.1.1 ubuntu\n' };
  const rows: [string, Reading, string[]][] = [
    ['a host that has its name', {}, []],
    ['a host that is renamed', renamed, ['/etc/hosts']],
    ['the same under cloud-init', { ...renamed, ...managed }, [template, '/etc/hosts']],
    ['a line that a boot has erased', managed, [template, '/etc/hosts']],
    ['a line that the next boot would erase', { ...managed, hosts: line }, [template]],
    ['a line that lasts', { hostsTemplate: `${template}\n${line}`, hosts: line }, []],
    ['a name that cloud-init gives it too', { ...managed, hosts: '127.0.1.1\tnode1.example node1' }, []],
    ['a host that keeps its own name', { ...renamed, ...managed, settings: { override_system_hostname: false } }, []],
  ];
  for (const [title, reading, paths] of rows) {
    it(`${title}: ${paths.join(', ') || 'none'}`, () => {
      const expected = paths.map((path) => ({ path, line }));
      assert.deepEqual(missingHostsLines(surveyedCluster([reading]).hosts[0]), expected);
    });
  }
});

describe("the controller manager's volume plugins", () => {
  for (const [title, existing, writable, expected] of [
    ['stay where kubeadm can make their folder', '/usr/libexec', 'yes', undefined],
    ['stay in a read-only folder that exists', VOLUME_PLUGIN_DIR, 'no', undefined],
    ['move off a read-only /usr', '/usr/libexec', 'no', '/var/lib/kubelet/volumeplugins'],
  ]) {
    it(title, () => {
      const folders = parseFolders(`${VOLUME_PLUGIN_DIR}\t${existing}\t${writable}\t4096 9 9 9 9 rw /usr`);
      assert.equal(otherVolumePluginDir(folders), expected);
    });
  }
});
