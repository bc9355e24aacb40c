import { sh } from '../../../transport/command.js';
import { readSections } from '../../../transport/probe.js';
import { outputOf } from '../../../transport/question.js';
import type { ClusterHost } from '../../hosts/cluster.js';
import { isHealthzOk } from '../../hosts/http.js';
import type { KubeClient } from '../../kube-api/client.js';
import { KUBELET_CONFIG_FILE, KUBELET_ENV_FILE, KUBELET_UNIT } from '../../spec/layout.js';
import type { NodeObject, PodObject } from '../../spec/objects/types.js';
import { servicePart } from '../service-part.js';
import { KUBELET_HEALTH_PORT, kubeletService } from './config.js';
import { RUNNING_STATIC_PODS } from './static-pod-state.js';

export const kubeletPart = servicePart({
  program: 'kubelet',
  serviceOf: kubeletService,
  settingsFiles: () => [`/etc/systemd/system/${KUBELET_UNIT}`, KUBELET_ENV_FILE, KUBELET_CONFIG_FILE],
  // The kubelet does not tell systemd when it is ready.
  problem: async (_, { remote }) =>
    (await isHealthzOk(remote, KUBELET_HEALTH_PORT, 'http')) ? undefined : 'the kubelet does not answer',
});

/**
 * Another minor release gives the static pods new UIDs. The kubelet starts the new pods first and ends the old ones
 * seconds later; until then the old ones hold the ports, and answer every probe.
 */
export function replacementProblem(
  kubeletPods: readonly Pick<PodObject, 'metadata'>[],
  runningUids: readonly string[],
): string | undefined {
  const isWanted = (uid: string): boolean => kubeletPods.some(({ metadata }) => metadata.uid === uid);
  return runningUids.every(isWanted) ? undefined : "the old kubelet's static pods still run";
}

/** Why a kubelet of another version has not taken its node over yet. */
export async function upgradeProblem(
  api: KubeClient,
  host: ClusterHost,
  node: NodeObject,
): Promise<string | undefined> {
  const { version, running } = await readSections(host.remote, {
    version: outputOf("the kubelet's version", sh`${host.settings.bin_dir}/kubelet --version`),
    running: RUNNING_STATIC_PODS,
  });
  const { kubeletVersion } = node.status.nodeInfo;
  if (!version.trim().endsWith(` ${kubeletVersion}`)) return `the node still reports ${kubeletVersion}`;
  const uids = running.match(/\w+/g);
  return uids ? replacementProblem(await api.list(`/api/v1/nodes/${host.nodeName}/proxy/pods`), uids) : undefined;
}
