import { apiProxyPart } from '../components/api-proxy/part.js';
import { kubeVipPart } from '../components/control-plane/kube-vip-part.js';
import { controlPlanePart } from '../components/control-plane/part.js';
import { kubeletPart } from '../components/kubelet/service.js';
import type { Part, PartName } from '../components/part.js';
import { containerdPart } from '../components/runtime/service.js';
import type { Cluster, WritableHost } from '../hosts/cluster.js';

export const PARTS: Readonly<Record<PartName, Part>> = {
  containerd: containerdPart,
  'control-plane': controlPlanePart,
  'kube-vip': kubeVipPart,
  'api-proxy': apiProxyPart,
  kubelet: kubeletPart,
};

/** Before the roles write over them, and again once a node has come back with new ones. */
export async function keepFilesInUse(cluster: Cluster, host: WritableHost, parts: readonly PartName[]): Promise<void> {
  if (parts.includes('containerd')) await containerdPart.keepFilesInUse(cluster, host);
  if (parts.includes('kubelet')) await kubeletPart.keepFilesInUse(cluster, host);
}
