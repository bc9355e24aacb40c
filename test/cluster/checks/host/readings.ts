import { runChecks } from '../../../../src/cluster/checks/check.js';
import type { LiveCheck, LiveSubject } from '../../../../src/cluster/checks/live.js';
import { parseResources, type ResourceSection } from '../../../../src/cluster/hosts/resources.js';
import type { Survey } from '../../../../src/cluster/hosts/survey.js';
import { withHosts, type HostSpec } from '../../../../src/cluster/spec/spec.js';
import type { ClusterSettings, HostSettings } from '../../../../src/cluster/spec/variables.js';
import { hostSpec, plannedCluster } from '../../specs.js';

const PATHS = [
  '/usr',
  '/usr/local/bin',
  '/var/lib/etcd',
  '/var/lib/containerd',
  '/etc',
  '/var/lib/tsprov',
  '/var/lib/kubelet',
];

/** Every folder on one file system; `measures` is what `stat -f` and `findmnt` print of it. */
export const foldersOn = (measures: string, writable = 'yes') =>
  [...PATHS, '/opt/cni/bin'].map((path) => `${path}\t${path}\t${writable}\t${measures}\n`).join('');

/** What the commands of a survey print on a healthy Debian 12. */
const HEALTHY: Record<ResourceSection, string> = {
  identity: '',
  size: 'MemTotal:        4018328 kB\nCores: 2\n',
  cgroups: 'cpuset cpu io memory hugetlb pids rdma misc\n',
  listeners: 'LISTEN 0      128    0.0.0.0:22 0.0.0.0:* users:(("sshd",pid=412,fd=3))\nunit 412 ssh.service\n',
  folders: foldersOn('4096 2500000 3000000 700000 786432 rw,relatime /'),
  fstab: '/dev/vda / ext4 defaults 0 0\n',
  kubelet: 'cgroupDriver: systemd\ncontainerRuntimeEndpoint: unix:///run/containerd/containerd.sock\n',
  runtime: 'version = 2\n  SystemdCgroup = true\n',
  swapServices: '',
  userland: 'kernel Linux\ninit systemd\n',
  kernels: 'running 6.1.0-40-amd64 /br_netfilter.ko /ip_vs.ko /nf_conntrack.ko /overlay.ko\n',
  selinux: '',
  hosts: '127.0.0.1 localhost\n',
  hostsTemplate: '',
};

export const INSTALLED = { byTsprov: true, etcd: true, kubelet: true, apiServer: true };

/** How one host differs from a healthy, bare one that has every role. */
export interface Reading extends Partial<Record<ResourceSection, string>> {
  readonly settings?: Partial<HostSettings>;
  readonly roles?: Partial<HostSpec>;
  readonly survey?: Partial<Survey>;
  readonly installed?: Partial<Survey['installed']>;
  /** What the host prints for a check's own command. */
  readonly answer?: string;
}

export interface Situation extends Partial<Pick<LiveSubject, 'purpose' | 'withKubernetes'>> {
  readonly settings?: Partial<ClusterSettings>;
}

/** Where a command holds several questions, the first gets the answer and the others an empty one. */
export function framed(answer: string, command: string): string {
  const ends = Array.from(command.matchAll(/([\da-f]{32})\$\?/g), ([, marker]) => `${marker}0\n`);
  return answer + ends.join('');
}

/** node1, node2... as they would be surveyed. */
export function surveyedCluster(readings: readonly Reading[], situation: Situation = {}) {
  const specs = readings.map(({ settings, roles }, index) => hostSpec(`node${index + 1}`, settings, roles));
  const planned = plannedCluster(specs, situation.settings);
  const hosts = planned.hosts.map((host, index) => {
    const { survey, installed = {}, answer = '', ...sections } = readings[index]!;
    const resources = parseResources({ ...HEALTHY, ...sections });
    return {
      ...host,
      survey: {
        machine: 'x86_64',
        hostname: host.name,
        installed,
        resources,
        affiliation: {},
        dropIns: [],
        versions: {},
        origins: {},
        ...survey,
      },
      remote: {
        name: host.name,
        read: async ({ text }) => ({ exitCode: 0, stdout: framed(answer, text), stderr: '' }),
      },
    };
  });
  return withHosts(planned, hosts);
}

export function findingsOf(check: LiveCheck, readings: readonly Reading[], situation: Situation = {}) {
  const subject = {
    purpose: 'preflight',
    withKubernetes: true,
    ...situation,
    cluster: surveyedCluster(readings, situation),
  };
  return runChecks([check], subject as unknown as LiveSubject);
}

/** Each finding as `severity code hosts`. */
export async function verdicts(check: LiveCheck, readings: readonly Reading[], situation?: Situation) {
  const findings = await findingsOf(check, readings, situation);
  return findings.map(({ severity, code, hosts: blamed }) => `${severity} ${code} ${blamed.join()}`);
}
