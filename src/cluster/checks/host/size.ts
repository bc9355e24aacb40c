import { finding } from '../../../core/findings.js';
import { eachHost } from '../live.js';
import { kubeadmIgnores } from './kubeadm-waivers.js';

/** What kubeadm asks of a new control-plane host, by the names of its checks. */
const MINIMUMS = [
  { code: 'memory-low', check: 'Mem', reading: 'memoryMebibytes', least: 1700, unit: 'MiB of memory' },
  { code: 'cores-too-few', check: 'NumCPU', reading: 'cores', least: 2, unit: 'core' },
] as const;

export const sizeCheck = eachHost('size', (host, { cluster, withKubernetes }) => {
  const { installed, resources } = host.survey;
  if (!withKubernetes || !host.isControlPlane || installed.apiServer) return [];
  return MINIMUMS.flatMap(({ code, check, reading, least, unit }) => {
    const found = resources[reading];
    if (found === undefined || found >= least || kubeadmIgnores(cluster, check)) return [];
    return finding({
      code,
      hosts: [host.name],
      message: `${host.name} has ${found} ${unit}, and kubeadm wants ${least} for a control plane`,
      fix: `Use a larger machine, or add ${check} to kubeadm_ignore_preflight_errors.`,
      source: cluster.source('kubeadm_ignore_preflight_errors') ?? host.source(),
    });
  });
});
