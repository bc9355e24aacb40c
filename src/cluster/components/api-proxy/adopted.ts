import { apiServerAccess, hostPort } from '../../spec/addresses/endpoints.js';
import type { PlannedCluster, PlannedHost } from '../../spec/addresses/plan.js';
import { haveSameItems } from '../../spec/meaning.js';
import { parseStaticPod } from '../kubelet/static-pod.js';

/** What becomes of the other tool's API proxy on a worker. It stays while it has the right servers and image. */
export function fateOfApiProxy(cluster: PlannedCluster, { adoption }: PlannedHost): 'kept' | 'replaced' | 'none' {
  const { nginxPod = '', haproxyPod = '', nginx = '', haproxy = '' } = adoption?.own ?? {};
  const pod = parseStaticPod(haproxyPod || nginxPod);
  if (!pod || nginxPod.includes('tsprov/api-servers')) return 'none';
  const { settings } = cluster;
  const program = settings.loadbalancer_apiserver_type;
  const lines = (haproxyPod ? haproxy : nginx).matchAll(/^\s*server\s+(?:\S+\s+)?([^\s;]+:\d+)/gm);
  const wanted = cluster.controlPlanes.map((host) => hostPort(apiServerAccess(cluster, host)));
  const hasServers = haveSameItems(Array.from(lines, ([, server]) => server).join(), wanted.join());
  const hasImage = pod.image === `${settings[`${program}_image_repo`]}:${settings[`${program}_image_tag`]}`;
  return hasServers && hasImage ? 'kept' : 'replaced';
}
