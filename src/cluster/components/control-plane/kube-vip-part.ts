import { createHash } from 'node:crypto';
import { sh } from '../../../transport/command.js';
import { readAnswer } from '../../../transport/probe.js';
import { fromFiles } from '../../../transport/question.js';
import type { Cluster, ClusterHost } from '../../hosts/cluster.js';
import { pidsOf, processesOf } from '../../hosts/processes.js';
import { readFiles } from '../../hosts/read.js';
import { mustRun, writeFiles } from '../../hosts/write.js';
import { ADOPTED_MARK } from '../../spec/adoption.js';
import { KUBE_DIR, MANIFEST_DIR } from '../../spec/layout.js';
import { yamlText } from '../../spec/objects/yaml.js';
import { noteReplacement, podPart, whyReplaced } from '../kubelet/pod-part.js';
import type { PartWork } from '../part.js';
import { keepsKubeVip } from './adopted.js';
import { KUBE_VIP_KUBECONFIG, kubeVipPod } from './kube-vip.js';
import { hastenReplacement } from '../kubelet/hasten.js';

const POD = { key: 'kube-vip', names: ['kube-vip'] } as const;
const MANIFEST = `${MANIFEST_DIR}/kube-vip.yml`;
const ADMIN_KUBECONFIG = `${KUBE_DIR}/admin.conf`;

/** Kubespray's pod stays as it is, but reads the admin's certificate only when it starts. */
async function inspectKept({ forecast }: Cluster, host: ClusterHost): Promise<PartWork> {
  const newer = fromFiles(ADMIN_KUBECONFIG, sh`find ${ADMIN_KUBECONFIG} -newer ${ADOPTED_MARK} -newer ${MANIFEST}`);
  const isDue = forecast?.among(host.name, [ADMIN_KUBECONFIG]).size || (await readAnswer(host.remote, newer));
  return {
    phase: 'running',
    restarts: isDue ? [{ what: 'kube-vip', reason: `${ADMIN_KUBECONFIG} changed` }] : [],
    async restart(_, target) {
      await mustRun(target, 'restart kube-vip', sh`kill $(${pidsOf('kube-vip')}) 2>/dev/null; touch ${MANIFEST}`);
    },
  };
}

/** It gives no diff, as the manifest may hold the passwords of BGP peers. */
async function inspect(cluster: Cluster, host: ClusterHost): Promise<PartWork> {
  const found = await readFiles(host.remote, [MANIFEST, KUBE_VIP_KUBECONFIG]);
  const installed = found.get(MANIFEST);
  if (installed && keepsKubeVip(cluster, host)) return inspectKept(cluster, host);
  const upcoming = cluster.forecast?.among(host.name, [KUBE_VIP_KUBECONFIG]).get(KUBE_VIP_KUBECONFIG);
  const sum = createHash('sha256')
    .update(upcoming ?? found.get(KUBE_VIP_KUBECONFIG) ?? '')
    .digest('hex');
  const content = yamlText(kubeVipPod(cluster, host, sum));
  const reason = installed && whyReplaced(installed, content, 'its settings or its kubeconfig changed');
  return {
    phase: installed ? 'running' : 'absent',
    restarts: reason ? [{ what: 'kube-vip', reason }] : [],
    async restart(_, target) {
      if (installed && !reason) return;
      await mustRun(target, 'note the kube-vip that is replaced', noteReplacement(POD));
      await writeFiles(target, [{ path: MANIFEST, content, mode: '0600' }]);
      if (installed) await hastenReplacement(target, [['kube-vip', MANIFEST]]);
    },
  };
}

export const kubeVipPart = podPart({
  ...POD,
  label: 'kube-vip',
  wantedName: () => 'kube-vip',
  runsOn: ({ settings }, host) => settings.kube_vip_enabled && host.isControlPlane,
  settingsFiles: () => [MANIFEST],
  inspect,
  problem: async (_, { remote }) =>
    (await readAnswer(remote, processesOf('kube-vip'))) ? undefined : 'kube-vip is not running',
});
