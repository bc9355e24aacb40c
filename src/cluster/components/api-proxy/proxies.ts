// The proxy through which a worker reaches several API servers.
import type { HostReader } from '../../../transport/host.js';
import { isHealthzOk } from '../../hosts/http.js';
import { KUBE_DIR } from '../../spec/layout.js';
import type { ClusterSpec } from '../../spec/spec.js';

export const API_PROXIES = {
  nginx: { pod: 'nginx-proxy', configuration: '/etc/nginx/nginx.conf' },
  // Not in /etc/haproxy, where the host's own balancer may have its file.
  haproxy: { pod: 'haproxy', configuration: `${KUBE_DIR}/haproxy/haproxy.cfg` },
} as const;

/** Without anonymous requests, an API server's refusal is the sign that it was reached. */
export function apiProxyAnswers({ settings }: ClusterSpec, remote: HostReader): Promise<boolean> {
  return isHealthzOk(remote, settings.kube_apiserver_port, 'https', [200, 401]);
}
