// The proxy through which a worker reaches several API servers.
import type { HostFile } from '../../hosts/write.js';
import { apiServerAccess, hostPort } from '../../spec/addresses/endpoints.js';
import type { PlannedCluster } from '../../spec/addresses/plan.js';
import { API_PROXY_MANIFEST, KUBE_DIR } from '../../spec/layout.js';
import { yamlText } from '../../spec/objects/yaml.js';

/** By this line a reset tells the file from that of the host's own nginx. */
export const NGINX_HEADING = '# Written by tsprov.';

const nginxConfiguration = (servers: readonly string[], port: number): string => `${NGINX_HEADING}
error_log stderr warn;
worker_processes 1;
worker_shutdown_timeout 5s;

events {
  worker_connections 8192;
}

stream {
  upstream api_servers {
    least_conn;
${servers.map((server) => `    server ${server};\n`).join('')}  }

  server {
    listen 127.0.0.1:${port};
    proxy_pass api_servers;
    proxy_connect_timeout 1s;
    # Watches are quiet for long.
    proxy_timeout 1h;
  }
}
`;

const haproxyConfiguration = (servers: readonly string[], port: number): string => `global
  log stdout format raw local0 warning
  maxconn 4000

defaults
  mode tcp
  log global
  retries 3
  option redispatch
  timeout connect 1s
  # Watches are quiet for long.
  timeout client 1h
  timeout server 1h

listen api_servers
  bind 127.0.0.1:${port}
  balance leastconn
${servers.map((server, index) => `  server api${index + 1} ${server} check\n`).join('')}`;

export const API_PROXIES = {
  nginx: {
    pod: 'nginx-proxy',
    folder: '/etc/nginx',
    configuration: '/etc/nginx/nginx.conf',
    command: ['nginx', '-g', 'daemon off;'],
    text: nginxConfiguration,
  },
  haproxy: {
    pod: 'haproxy',
    // Not /etc/haproxy, where the host's own balancer may have its file.
    folder: `${KUBE_DIR}/haproxy`,
    configuration: `${KUBE_DIR}/haproxy/haproxy.cfg`,
    command: ['haproxy', '-db', '-f', '/etc/haproxy/haproxy.cfg'],
    text: haproxyConfiguration,
  },
} as const;

/** Either program's pod is in one manifest, so that one replaces the other. */
export function apiProxyFiles(cluster: PlannedCluster): [configuration: HostFile, manifest: HostFile] {
  const { settings } = cluster;
  const program = settings.loadbalancer_apiserver_type;
  const { pod, folder, configuration, command, text } = API_PROXIES[program];
  const servers = cluster.controlPlanes.map((host) => hostPort(apiServerAccess(cluster, host)));
  const tag = settings[`${program}_image_tag`];
  const container = {
    name: pod,
    image: `${settings[`${program}_image_repo`]}:${tag}`,
    imagePullPolicy: settings.tsprov_bundle !== undefined && tag === 'latest' ? 'IfNotPresent' : undefined,
    command,
    resources: { requests: { cpu: '25m', memory: '32Mi' } },
    volumeMounts: [{ name: 'configuration', mountPath: `/etc/${program}`, readOnly: true }],
  };
  const manifest = {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: {
      name: pod,
      namespace: 'kube-system',
      labels: { 'k8s-app': `kube-${program}` },
      // A change here makes the kubelet restart the pod.
      annotations: { 'tsprov/api-servers': servers.join() },
    },
    spec: {
      hostNetwork: true,
      priorityClassName: 'system-node-critical',
      containers: [container],
      volumes: [{ name: 'configuration', hostPath: { path: folder } }],
    },
  };
  return [
    { path: configuration, content: text(servers, settings.kube_apiserver_port), mode: '0644' },
    { path: API_PROXY_MANIFEST, content: yamlText(manifest), mode: '0640' },
  ];
}
