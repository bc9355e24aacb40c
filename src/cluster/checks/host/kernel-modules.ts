import { finding } from '../../../core/findings.js';
import { sh, type Command } from '../../../transport/command.js';
import { readSections } from '../../../transport/probe.js';
import { searchFor } from '../../../transport/question.js';
import { kernelModules, modulePackages } from '../../hosts/needs.js';
import { awaitsAdoption } from '../../hosts/survey.js';
import { moduleFilePattern } from '../../hosts/system.js';
import { eachHost } from '../live.js';

const SWITCHED_OFF = /^install +[^ ]*(true|false) *$/m;

/** Prints why a module cannot be loaded, or nothing. Until `apply` installs modprobe, the kernel's lists have to tell. */
function obstacleCommand(name: string): Command {
  return sh`
if command -v modprobe >/dev/null; then
  if steps=$(modprobe -n -v ${name} 2>&1); then echo "$steps" | grep -E ${SWITCHED_OFF.source}
  else echo "$steps"; fi
else
  lists=/lib/modules/$(uname -r)
  grep -qE ${moduleFilePattern([name])} "$lists/modules.dep" "$lists/modules.builtin" || echo "not in $lists"
fi`;
}

export const kernelModuleCheck = eachHost('kernel-modules', async (host, { cluster, withKubernetes, purpose }) => {
  if (!withKubernetes || !host.isNode || awaitsAdoption(host)) return [];
  const { kernelModules: loaded, resources } = host.survey;
  const extra = modulePackages(cluster, host).find(
    ({ release }) => release === resources.system.runningKernel?.release,
  );
  // The packages check sees to the files of those that `apply` installs.
  const coming = purpose === 'preflight' ? (extra?.modules ?? []) : [];
  const unloaded = kernelModules(cluster).filter((name) => !loaded.has(name));
  if (unloaded.length === 0) return [];
  const obstacles = await readSections(
    host.remote,
    Object.fromEntries(unloaded.map((name) => [name, searchFor(`the kernel module ${name}`, obstacleCommand(name))])),
  );
  const missing = unloaded.filter((name) =>
    coming.includes(name) ? SWITCHED_OFF.test(obstacles[name]!) : obstacles[name],
  );
  if (missing.length === 0) return [];
  const isForIpvs = missing.some((name) => name.startsWith('ip_vs'));
  return [
    finding({
      code: 'kernel-module-missing',
      hosts: [host.name],
      message: `the kernel of ${host.name} cannot load ${missing.join(', ')}`,
      evidence: missing.map((name) => `${name}: ${obstacles[name]!.trim()}`),
      fix: [
        extra && purpose === 'diagnosis'
          ? `Run apply, which installs ${extra.name}.`
          : "Install the running kernel's modules (on Ubuntu, linux-modules-extra), or reboot into the kernel that is installed.",
        'Remove any "install" line for them in /etc/modprobe.d.',
        ...(isForIpvs ? ['kube_proxy_mode: iptables needs no ip_vs.'] : []),
      ].join('\n'),
      source: isForIpvs ? cluster.source('kube_proxy_mode') : null,
    }),
  ];
});
