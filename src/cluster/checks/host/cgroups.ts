import { finding } from '../../../core/findings.js';
import { sh } from '../../../transport/command.js';
import type { ClusterHost } from '../../cluster.js';
import { CONTAINERD_CONFIG_FILE } from '../../hosts/resources.js';
import { architectureOf } from '../../supplies.js';
import { eachHost, type LiveSubject } from '../live.js';
import { kubeadmIgnores } from './kubeadm-waivers.js';

const NEEDED_CONTROLLERS = {
  1: ['cpu', 'cpuacct', 'cpuset', 'devices', 'freezer', 'memory', 'pids'],
  2: ['cpu', 'cpuset', 'memory', 'pids'],
};

export const cgroupControllerCheck = eachHost('cgroup-controllers', (host, { cluster, withKubernetes }) => {
  const { version, controllers } = host.survey.resources.cgroups;
  const missing = NEEDED_CONTROLLERS[version].filter((name) => !controllers.includes(name));
  if (!withKubernetes || !host.isNode || controllers.length === 0 || missing.length === 0) return [];
  const flags = missing.map((name) => `cgroup_enable=${name}`).join(' ');
  return [
    finding({
      code: 'cgroup-controllers-missing',
      severity: kubeadmIgnores(cluster, 'SystemVerification') ? 'warning' : 'error',
      hosts: [host.name],
      message: `${host.name} lacks the cgroup controller${missing.length > 1 ? 's' : ''} ${missing.join(', ')}, which the kubelet needs`,
      evidence: [`cgroup v${version} has: ${controllers.join(' ')}`],
      fix: `Put ${flags} in place of any cgroup_disable on the kernel's command line, and reboot. A container must be given them by its host.`,
    }),
  ];
});

interface Drivers {
  readonly kubelet: string;
  readonly runtime: string;
  readonly fix: string;
  readonly source: string | null;
  runtimeVersion(): Promise<string | undefined>;
}

/** As `apply` would leave them. */
function wantedDrivers(host: ClusterHost, { supplies }: LiveSubject): Drivers | undefined {
  const { kubelet_custom_flags: flags, kubelet_config_extra_args: fields } = host.settings;
  const byFlag = /--cgroup-driver=(\w+)/.exec(flags.join(' '))?.[1];
  const kubelet = byFlag ?? fields.cgroupDriver;
  if (typeof kubelet !== 'string' || !architectureOf(host.survey.machine)) return undefined;
  const variable = byFlag ? 'kubelet_custom_flags' : 'kubelet_config_extra_args';
  return {
    kubelet,
    runtime: 'systemd',
    fix: `Take the cgroup driver out of ${variable}: tsprov sets both to systemd.`,
    source: host.source(variable),
    runtimeVersion: () => Promise.resolve(supplies.artifact('containerd', host).version),
  };
}

function installedDrivers({ remote, settings, survey }: ClusterHost): Drivers | undefined {
  const { kubelet, runtimeCgroupDriver: runtime } = survey.resources;
  if (!runtime) return undefined;
  return {
    kubelet: kubelet.cgroupDriver ?? 'cgroupfs',
    runtime,
    fix: `Run apply, or set SystemdCgroup = true in ${CONTAINERD_CONFIG_FILE} and the kubelet's cgroupDriver to systemd, and restart both.`,
    source: null,
    runtimeVersion: async () =>
      /\d+\.\d+\.\d+/.exec((await remote.read(sh`${settings.bin_dir}/containerd --version`)).stdout)?.[0],
  };
}

export const cgroupDriverCheck = eachHost('cgroup-driver', async (host, subject) => {
  if (!subject.withKubernetes || !host.isNode) return [];
  const isInstalled = subject.purpose === 'diagnosis' && host.survey.installed.kubelet;
  const drivers = isInstalled ? installedDrivers(host) : wantedDrivers(host, subject);
  if (!drivers || drivers.kubelet === drivers.runtime) return [];
  const { kubelet, runtime, fix, source } = drivers;
  // containerd 2 tells the kubelet which driver to use, whatever the kubelet's own setting.
  const isOverruled = Number.parseInt((await drivers.runtimeVersion()) ?? '') >= 2;
  const effect = isOverruled ? 'the kubelet follows containerd' : 'pods are stopped again and again';
  return [
    finding({
      code: 'cgroup-driver-mismatch',
      severity: isOverruled ? 'warning' : 'error',
      hosts: [host.name],
      message: `on ${host.name} the kubelet's cgroup driver is ${kubelet} and containerd's is ${runtime}: ${effect}`,
      fix,
      source,
    }),
  ];
});
