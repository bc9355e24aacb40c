import type { Cluster, ClusterHost } from '../../hosts/cluster.js';
import { isHealthzOk } from '../../hosts/http.js';

/** On the host's loopback. Without anonymous requests, an API server's refusal is the sign that it was reached. */
export function answersAtApiPort({ settings }: Cluster, { remote }: ClusterHost): Promise<boolean> {
  return isHealthzOk(remote, settings.kube_apiserver_port, 'https', [200, 401]);
}
