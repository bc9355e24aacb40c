// What `kubeadm join` is told of the cluster. kubeadm copies it from admin.conf, whose address is the host's loopback.
import type { Cluster } from '../../hosts/cluster.js';
import type { KubeClient } from '../../kube-api/client.js';
import { CLUSTER_INFO } from '../../kube-api/paths.js';
import { httpsUrl, isUsableJoinUrl, joinEndpoint } from '../../spec/addresses/endpoints.js';
import type { ConfigMap } from '../../spec/objects/types.js';
import { controlPlaneBasis } from './basis.js';

export const CLUSTER_INFO_STEP = 'update what joining nodes are told of the cluster';

export function withServer(kubeconfig: string, choose: (url: string) => string): string {
  return kubeconfig.replace(/(?<=^\s*server: )\S+$/m, choose);
}

/** The published kubeconfig as it should be, or undefined if it is so. Without a `bundle`, its CA stays. */
export async function mendedClusterInfo(
  cluster: Cluster,
  api: KubeClient,
  bundle?: string,
): Promise<string | undefined> {
  const published = (await api.get<ConfigMap>(CLUSTER_INFO))?.data?.kubeconfig;
  if (!published) return undefined;
  const keepsUsableUrl = cluster.hosts.some((host) => controlPlaneBasis(host).apiUrls === 'usable');
  const wanted = withServer(published, (url) =>
    keepsUsableUrl && isUsableJoinUrl(cluster, url) ? url : httpsUrl(joinEndpoint(cluster)),
  ).replace(/(?<=certificate-authority-data: )\S+/, (data) => (bundle ? Buffer.from(bundle).toString('base64') : data));
  return wanted === published ? undefined : wanted;
}

export async function publishClusterInfo(cluster: Cluster, api: KubeClient, bundle?: string): Promise<void> {
  const kubeconfig = await mendedClusterInfo(cluster, api, bundle);
  if (kubeconfig) await api.patch(CLUSTER_INFO, { data: { kubeconfig } });
}
