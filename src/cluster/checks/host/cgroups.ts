import { finding } from '../../../core/findings.js';
import { acceptsCgroupV1 } from '../../components/kubelet/config.js';
import type { ClusterHost } from '../../hosts/cluster.js';
import { CONTAINERD_CONFIG_FILE } from '../../hosts/resources.js';
import { eachHost } from '../live.js';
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

export const cgroupVersionCheck = eachHost('cgroup-version', (host, { cluster, withKubernetes }) => {
  const isV1 = host.survey.resources.cgroups.version === 1;
  if (!withKubernetes || !host.isNode || host.isHeld || !isV1 || acceptsCgroupV1(cluster, host)) return [];
  return [
    finding({
      code: 'cgroup-v1-refused',
      hosts: [host.name],
      message: `${host.name} has cgroup v1, on which a kubelet of ${cluster.settings.kube_version} does not start`,
      fix: "Put systemd.unified_cgroup_hierarchy=1 on the kernel's command line and reboot, or set kubelet_fail_cgroup_v1: false.",
      source: cluster.source('kube_version'),
    }),
  ];
});

interface Drivers {
  readonly kubelet: string;
  readonly runtime: string;
  readonly fix: string;
  readonly source: string | null;
  readonly runtimeVersion: string | undefined;
}

/** As `apply` would leave them. */
function wantedDrivers(host: ClusterHost): Drivers | undefined {
  const { kubelet_custom_flags: flags, kubelet_config_extra_args: fields } = host.settings;
  const byFlag = /--cgroup-driver=(\w+)/.exec(flags.join(' '))?.[1];
  const kubelet = byFlag ?? fields.cgroupDriver;
  if (typeof kubelet !== 'string') return undefined;
  const variable = byFlag ? 'kubelet_custom_flags' : 'kubelet_config_extra_args';
  return {
    kubelet,
    runtime: 'systemd',
    fix: `Take the cgroup driver out of ${variable}: tsprov sets both to systemd.`,
    source: host.source(variable),
    runtimeVersion: host.settings.containerd_version,
  };
}

function installedDrivers({ survey }: ClusterHost): Drivers | undefined {
  const { kubelet, runtimeCgroupDriver: runtime } = survey.resources;
  if (!runtime) return undefined;
  return {
    kubelet: kubelet.cgroupDriver ?? 'cgroupfs',
    runtime,
    fix: `Run apply, or set SystemdCgroup = true in ${CONTAINERD_CONFIG_FILE} and the kubelet's cgroupDriver to systemd, and restart both.`,
    source: null,
    runtimeVersion: survey.versions.containerd_version,
  };
}

export const cgroupDriverCheck = eachHost('cgroup-driver', (host, subject) => {
  if (!subject.withKubernetes || !host.isNode) return [];
  const isInstalled = subject.purpose === 'diagnosis' && host.survey.installed.kubelet;
  const drivers = isInstalled ? installedDrivers(host) : wantedDrivers(host);
  if (!drivers || drivers.kubelet === drivers.runtime) return [];
  const { kubelet, runtime, fix, source } = drivers;
  // containerd 2 tells the kubelet which driver to use, whatever the kubelet's own setting.
  const isOverruled = Number.parseInt(drivers.runtimeVersion ?? '') >= 2;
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
