import assert from 'node:assert/strict';
import { bindAddressCheck, resolverCheck } from '../../../../src/cluster/checks/host/addresses.js';
import { cgroupControllerCheck, cgroupDriverCheck } from '../../../../src/cluster/checks/host/cgroups.js';
import { diskSpeedCheck } from '../../../../src/cluster/checks/host/disk-speed.js';
import { folderCheck } from '../../../../src/cluster/checks/host/folders.js';
import { kernelModuleCheck } from '../../../../src/cluster/checks/host/kernel-modules.js';
import { nameCheck } from '../../../../src/cluster/checks/host/names.js';
import { ownershipCheck } from '../../../../src/cluster/checks/host/ownership.js';
import { packageCheck } from '../../../../src/cluster/checks/host/packages.js';
import { portCheck } from '../../../../src/cluster/checks/host/ports.js';
import { droppedRoleCheck } from '../../../../src/cluster/checks/host/roles.js';
import { sizeCheck } from '../../../../src/cluster/checks/host/size.js';
import { swapCheck } from '../../../../src/cluster/checks/host/swap.js';
import { systemCheck } from '../../../../src/cluster/checks/host/system.js';
import type { LiveCheck } from '../../../../src/cluster/checks/live.js';
import { findingsOf, foldersOn, INSTALLED, verdicts, type Reading, type Situation } from './readings.js';

/** What node2 is like, and what is said of it. node1 is healthy, and so never blamed. */
type Row = readonly [title: string, reading: Reading, expected: string | undefined, situation?: Situation];

function table(check: LiveCheck, rows: readonly Row[], common: Reading = {}) {
  describe(`the ${check.name} check`, () => {
    for (const [title, reading, expected, situation] of rows) {
      it(`${title}: ${expected ?? 'no finding'}`, async () => {
        const second = { ...common, ...reading, survey: { ...common.survey, ...reading.survey } };
        assert.deepEqual(await verdicts(check, [common, second], situation), expected ? [`${expected} node2`] : []);
      });
    }
  });
}

const DOCTOR: Situation = { purpose: 'diagnosis' };
const WORKER = { isEtcd: false, isControlPlane: false };
const NOT_ADOPTED = { ...INSTALLED, byTsprov: false };
const ignoring = (name: string): Situation => ({ settings: { kubeadm_ignore_preflight_errors: [name] } });

const swapping = { survey: { hasActiveSwap: true }, installed: INSTALLED };
const inFstab = (line: string) => ({ fstab: line, installed: INSTALLED });
const swapService = (more = '') => ({
  swapServices: `multi-user.target.wants/zramswap.service\n${more}`,
  installed: INSTALLED,
});
table(swapCheck, [
  ['swap that apply turns off', swapping, undefined],
  ['swap under a kubelet', swapping, 'error swap-enabled', DOCTOR],
  ['swap on a bare host', { ...swapping, installed: {} }, 'warning swap-enabled', DOCTOR],
  ['swap that the kubelet accepts', { ...swapping, kubelet: 'failSwapOn: false\n' }, undefined, DOCTOR],
  ['swap under etcd alone', { ...swapping, roles: { isNode: false } }, undefined, DOCTOR],
  ['swap in fstab', inFstab('UUID=1f none\tswap sw 0 0\r\n'), 'error swap-enabled', DOCTOR],
  ['a swap unit', inFstab('swap.target.wants/dev-zram0.swap\n'), 'error swap-enabled', DOCTOR],
  ['zram-tools', swapService(), 'error swap-enabled', DOCTOR],
  [
    'zram-tools, undone before the kubelet',
    swapService('kubelet.service.wants/tsprov-swapoff.service'),
    undefined,
    DOCTOR,
  ],
  ['swap commented out or noauto', inFstab('#/a none swap sw\n/b none swap noauto 0 0\n'), undefined, DOCTOR],
  [
    'swap that apply keeps and the kubelet refuses',
    { ...swapping, settings: { kubelet_fail_swap_on: false, kubelet_config_extra_args: { failSwapOn: true } } },
    'error swap-enabled',
  ],
]);

const version1 = (memory: number) =>
  `#subsys_name\thierarchy\tnum_cgroups\tenabled\n${['cpuset', 'cpu', 'cpuacct', 'devices', 'freezer', 'pids'].map((name) => `${name}\t2\t40\t1\n`).join('')}memory\t0\t40\t${memory}\n`;
const raspberry = { cgroups: 'cpuset cpu io pids\n' };
table(cgroupControllerCheck, [
  ['v2 without memory', raspberry, 'error cgroup-controllers-missing'],
  ['the same, waived for kubeadm', raspberry, 'warning cgroup-controllers-missing', ignoring('SystemVerification')],
  ['the same, for etcd alone', raspberry, undefined, { withKubernetes: false }],
  ['v1 with memory disabled', { cgroups: version1(0) }, 'error cgroup-controllers-missing'],
  ['v1 with all', { cgroups: version1(1) }, undefined],
]);

const edited = { installed: INSTALLED, runtime: 'SystemdCgroup = false\n', answer: 'containerd x v1.7.24' };
table(cgroupDriverCheck, [
  ['an edit that apply undoes', edited, undefined],
  ['an edit', edited, 'error cgroup-driver-mismatch', DOCTOR],
  [
    'the same with containerd 2',
    { ...edited, survey: { versions: { containerd_version: '2.1.4' } } },
    'warning cgroup-driver-mismatch',
    DOCTOR,
  ],
  ['a file that imports others', { ...edited, runtime: 'imports = ["/etc/c.d/*.toml"]\n' }, undefined, DOCTOR],
  ['another runtime', { ...edited, kubelet: 'cgroupDriver: systemd\nx: crio.sock' }, undefined, DOCTOR],
  [
    'a flag in the inventory',
    { settings: { kubelet_custom_flags: ['--cgroup-driver=cgroupfs'], containerd_version: '1.7.24' } },
    'error cgroup-driver-mismatch',
  ],
]);

const [small, single] = [{ size: 'MemTotal: 1739776 kB\nCores: 2' }, { size: 'MemTotal: 1740800 kB\nCores: 1' }];
table(sizeCheck, [
  ['1699 MiB', small, 'error memory-low'],
  ['1700 MiB and one core', single, 'error cores-too-few'],
  ['a waiver for the other check', small, 'error memory-low', ignoring('NumCPU')],
  ['a waiver in any case', single, undefined, ignoring('numcpu')],
  ['a waiver for all', small, undefined, ignoring('all')],
  ['a worker', { ...small, roles: WORKER }, undefined],
  ['a control plane that runs', { ...small, installed: INSTALLED }, undefined],
]);

const listening = (endpoint: string, program: string, more = '') => ({
  listeners: `LISTEN 0 4096 ${endpoint} *:* users:(("${program}",pid=77,fd=7))\n${more}`,
});
const ourEtcd = listening('10.9.9.2:2380', 'etcd', 'unit 77 etcd.service');
table(portCheck, [
  ["a distribution's etcd", listening('127.0.0.1:2379', 'etcd', 'unit 77 etcd.service'), 'error port-in-use'],
  ['our etcd', { ...ourEtcd, installed: INSTALLED }, undefined],
  ['an etcd beside our unit', { ...listening('*:2380', 'etcd'), installed: INSTALLED }, 'error port-in-use'],
  ["another tool's etcd in a container", { ...listening('*:2380', 'etcd'), installed: NOT_ADOPTED }, undefined, DOCTOR],
  ['a balancer on one address', listening('10.1.1.1:6443', 'haproxy'), 'error port-in-use'],
  ['the same, for etcd alone', listening('10.1.1.1:6443', 'haproxy'), undefined, { withKubernetes: false }],
  ['the same on a plain worker', { ...listening('*:6443', 'haproxy'), roles: WORKER }, undefined],
  ['our controller manager', { ...listening('127.0.0.1:10257', 'kube-controller'), installed: INSTALLED }, undefined],
  ['IPv6 only, beside IPv4', listening('[::]:2380', 'nc'), undefined],
  ['a mapped address', listening('[::ffff:10.9.9.2]:2380', 'java'), 'error port-in-use'],
  ["another run's probe", listening('10.9.9.2:2380', 'systemd-socket-', 'probe 77'), undefined],
  ['an unseen owner on a bare host', { listeners: 'LISTEN 0 1 0.0.0.0:10250 0.0.0.0:*  \n' }, 'error port-in-use'],
]);

const disk = (measures: string) => ({ folders: foldersOn(measures) });
table(folderCheck, [
  ['400 MiB for a control plane', disk('4096 102400 200000 9000 9999 rw /'), 'error disk-full'],
  ['400 MiB for etcd alone', disk('4096 102400 200000 9000 9999 rw /'), undefined, { withKubernetes: false }],
  ['no inodes', disk('4096 900000 999999 3 9999 rw /'), 'error disk-full'],
  ['btrfs, which counts no inodes', disk('4096 900000 999999 0 0 rw /'), undefined],
  ['a twentieth free', disk('4096 500000 9999999 9000 9999 rw /'), 'warning disk-nearly-full'],
  ['read-only', { folders: foldersOn('4096 0 999999 9000 9999 ro /', 'no') }, 'error filesystem-read-only'],
  ['noexec on top', disk('4096 900000 999999 900 999 rw / rw,noexec /'), 'error filesystem-noexec'],
  ['noexec underneath', disk('4096 900000 999999 900 999 rw,noexec / rw /'), undefined],
  [
    'read-only programs that are installed',
    { folders: '/usr/local/bin\t/usr\tno\t4096 0 9 0 9 ro /usr', installed: INSTALLED },
    undefined,
  ],
  [
    'read-only programs that are to be upgraded',
    {
      folders: '/usr/local/bin\t/usr\tno\t4096 0 9 0 9 ro /usr',
      installed: INSTALLED,
      survey: { versions: { kube_version: '1.20.0' } },
    },
    'error filesystem-read-only',
  ],
]);

const copied = (seconds: string) => ({ answer: `69000 bytes (69 kB, 67 KiB) copied, ${seconds} s, 1 kB/s\nexit 0\n` });
table(diskSpeedCheck, [
  ['2 ms a write', copied('0.0612'), undefined],
  ['20 ms a write', copied('0.612'), 'warning disk-slow'],
  ['writes that do not end', { answer: 'exit 124\n' }, 'warning disk-slow'],
  ['writes that fail', { answer: 'dd: error writing: Input/output error\nexit 1\n' }, 'warning read-failed'],
  ['a member that runs', { ...copied('0.9'), installed: INSTALLED }, undefined],
  ['the same for doctor', { ...copied('0.9'), installed: INSTALLED }, 'warning disk-slow', DOCTOR],
]);

describe('the time of a slow write', () => {
  it('reads as above the limit when it is just above', async () => {
    const [slow] = await findingsOf(diskSpeedCheck, [copied('0.306')]);
    assert.match(slow!.message, /takes 11 ms; above 10 ms/);
  });

  it('is a lower bound when the writes did not end', async () => {
    const [slow] = await findingsOf(diskSpeedCheck, [{ answer: 'exit 124\n' }]);
    assert.match(slow!.message, /takes over 33 ms;/);
  });
});

const withoutExtraModules = {
  kernels: 'running 6.12.0-55.el10.x86_64 /nf_conntrack.ko /overlay.ko',
  survey: { packageManager: 'dnf', kernelModules: new Set(['overlay', 'nf_conntrack']) },
  answer: 'modprobe: FATAL: Module br_netfilter not found',
} as const;
table(
  kernelModuleCheck,
  [
    ['a module that is switched off', { answer: 'install /bin/false\n' }, 'error kernel-module-missing'],
    ['modules that can be loaded', {}, undefined],
    ['a module that apply installs', withoutExtraModules, undefined],
    ['the same for doctor', withoutExtraModules, 'error kernel-module-missing', DOCTOR],
    [
      'the same, switched off',
      { ...withoutExtraModules, answer: 'install /bin/false \n' },
      'error kernel-module-missing',
    ],
  ],
  { survey: { kernelModules: new Set(['overlay']) } },
);

const bare = { commands: new Set(['iptables', 'modprobe']) };
table(
  packageCheck,
  [
    ['no package manager, and nothing to install', { survey: { packageManager: undefined } }, undefined],
    ['no package manager', { survey: { ...bare, packageManager: undefined } }, 'error host-unsupported'],
    [
      'the same, for etcd alone',
      { survey: { ...bare, packageManager: undefined } },
      undefined,
      { withKubernetes: false },
    ],
    ['a read-only /usr', { survey: bare, folders: foldersOn('4096 0 9 0 9 ro /usr', 'no') }, 'error host-unsupported'],
  ],
  { survey: { packageManager: 'apt', commands: new Set(['iptables', 'conntrack', 'modprobe']) } },
);

table(ownershipCheck, [
  ["another tool's cluster", { installed: NOT_ADOPTED }, 'error cluster-not-ours'],
  ['the same for doctor', { installed: NOT_ADOPTED }, undefined, DOCTOR],
]);

table(droppedRoleCheck, [
  [
    'a member that has left etcd',
    { installed: { ...INSTALLED, etcd: true }, roles: { isEtcd: false } },
    'warning role-dropped',
  ],
  [
    'an API server on a worker',
    { installed: { ...INSTALLED, apiServer: true }, roles: { isControlPlane: false } },
    'error role-dropped',
  ],
  ['a worker', { installed: { ...INSTALLED, apiServer: false }, roles: { isControlPlane: false } }, undefined],
]);

const commands = new Set(['bash', 'ip']);
table(
  systemCheck,
  [
    ['no systemd', { survey: { hasSystemd: false } }, 'error host-unsupported'],
    ['a 32-bit processor', { survey: { machine: 'armv7l' } }, 'error host-unsupported'],
  ],
  { survey: { hasSystemd: true, packageManager: 'apt', commands } },
);

const stub = { survey: { nameservers: ['127.0.0.53'] } };
table(
  resolverCheck,
  [
    ['a resolver on loopback', stub, 'error resolver-unusable'],
    ['the same with upstream servers', stub, undefined, { settings: { upstream_dns_servers: ['10.9.9.9'] } }],
  ],
  { survey: { nameservers: ['10.9.9.9'] } },
);

const address = {
  device: 'eth0',
  address: '10.9.9.1',
  prefix: 24,
  family: 4,
  isCandidate: true,
  hasDefaultRoute: true,
} as const;
table(bindAddressCheck, [['an address of no interface', {}, 'error ip-not-on-host']], {
  survey: { commands, addresses: [address] },
});

describe('the names check', () => {
  const both = (reading: Reading, situation?: Situation) => verdicts(nameCheck, [reading, {}, reading], situation);

  it('accepts one host name on machines that apply renames, and warns where it stays', async () => {
    const survey = { hostname: 'debian' };
    assert.deepEqual(await both({ survey }), []);
    const settings = { override_system_hostname: false };
    assert.deepEqual(await both({ survey, settings }), ['warning duplicate-hostname node1,node3']);
  });

  it('tells doctor of kubelets that register under one name', async () => {
    const cloned = { installed: INSTALLED, kubelet: 'KUBELET_ARGS="--hostname-override=node1"' };
    assert.deepEqual(await both(cloned), []);
    assert.deepEqual(await both(cloned, DOCTOR), ['error duplicate-hostname node1,node3']);
  });

  it('refuses a new member the name that an old one keeps', async () => {
    const readings = [{ installed: { ...INSTALLED, memberName: 'node3' } }, {}, {}];
    assert.deepEqual(await verdicts(nameCheck, readings), ['error duplicate-hostname node1,node3']);
  });
});
