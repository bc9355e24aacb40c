import { FindingsError } from '../../../core/errors.js';
import { finding } from '../../../core/findings.js';
import { sh } from '../../../transport/command.js';
import { readAnswer } from '../../../transport/probe.js';
import { hintFrom } from '../../../transport/question.js';
import type { ClusterHost } from '../../hosts/cluster.js';
import type { Service } from '../../hosts/units.js';
import { KUBESPRAY_FILES } from '../../spec/adoption.js';
import { CONTAINERD_UNIT } from '../../spec/layout.js';
import { servicePart } from '../service-part.js';
import { adoptedService } from './adopted.js';

/**
 * With cgroup v1, systemd moves some sandboxes out of their `devices` group. A containerd that starts then finds no
 * process in them, and has their pods ended.
 */
const REGROUP_SANDBOXES = sh`for scope in $(cd /sys/fs/cgroup/systemd && find kubepods.slice -name 'cri-containerd-*.scope'); do
    [ -d /sys/fs/cgroup/devices/kubepods.slice ] && mkdir -p "/sys/fs/cgroup/devices/$scope" || continue
    for pid in $(cat "/sys/fs/cgroup/systemd/$scope/cgroup.procs"); do
      echo "$pid" > "/sys/fs/cgroup/devices/$scope/cgroup.procs" || true
    done
  done 2>/dev/null`;

function containerdService(host: ClusterHost): Service {
  const { hasOtherStarter, files } = adoptedService(host);
  return {
    unit: CONTAINERD_UNIT,
    beforeStart: REGROUP_SANDBOXES,
    hasOtherStarter,
    programs: [`${host.settings.bin_dir}/containerd`],
    configuration: [
      KUBESPRAY_FILES.containerdUnit,
      ...['config.toml', 'containerd.env', 'cri-base.json'].map((file) => `/etc/containerd/${file}`),
      ...files,
    ],
  };
}

/** The first error of a plugin that the kubelet needs, from `ctr plugins ls -d`. */
export function criErrorIn(plugins: string): string | undefined {
  const ofCri = plugins.split(/^(?=Type:)/m).filter((entry) => /^(Type:\s+\S+\.cri\.v1|ID:\s+cri)\s*$/m.test(entry));
  return ofCri.map((entry) => /^\s+Message:\s+(.*\S)/m.exec(entry)?.[1]).find(Boolean);
}

/** containerd runs on without a plugin that refuses its settings, and the node stays Ready for half a minute. */
async function criError({ remote, settings }: ClusterHost): Promise<string | undefined> {
  return criErrorIn(
    await readAnswer(remote, hintFrom("containerd's plugins", sh`${settings.bin_dir}/ctr plugins ls -d`)),
  );
}

export const containerdPart = servicePart({
  program: 'containerd',
  serviceOf: (_, host) => containerdService(host),
  settingsFiles: (_, host) => containerdService(host).configuration,
  problem: (_, host) => criError(host),
  async check(host) {
    const error = await criError(host);
    if (error === undefined) return;
    throw new FindingsError([
      finding({
        code: 'unit-failed',
        subject: 'containerd',
        hosts: [host.name],
        message: `${CONTAINERD_UNIT} on ${host.name} cannot run pods: ${error}`,
        evidence: [error],
        fix: `Mend that cause and run apply again. The whole log: journalctl -u containerd on ${host.name}.`,
      }),
    ]);
  },
});
