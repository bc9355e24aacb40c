import { createHash } from 'node:crypto';
import { clusterDnsAddress, hostPort } from '../../spec/addresses/endpoints.js';
import { chosenTag } from '../../spec/features/images.js';
import type { KubeObject } from '../../spec/objects/types.js';
import type { ClusterSpec } from '../../spec/spec.js';
import { externalZones, indented } from './corefile.js';

const NAMED = { name: 'nodelocaldns', namespace: 'kube-system' };
export const CACHE_LABELS = { 'k8s-app': 'node-local-dns' };

/** All else goes to CoreDNS, so that a pod gets the same answers with the cache as without. */
function corefile(cluster: ClusterSpec): string {
  const { settings } = cluster;
  const common = ['errors', `bind ${settings.nodelocaldns_ip}`, `prometheus :${settings.nodelocaldns_prometheus_port}`];
  const lines = [
    ...common,
    `health ${hostPort({ address: settings.nodelocaldns_ip, port: settings.nodelocaldns_health_port })}`,
    ...[`forward . ${clusterDnsAddress(cluster)} {`, '    force_tcp', '}'],
    ...['cache 30 {', '    denial 9984 5', '}'],
  ];
  return `${externalZones(settings.nodelocaldns_external_zones, common)}.:53 {\n${indented(lines)}}\n`;
}

export function nodeLocalDnsObjects(cluster: ClusterSpec): KubeObject[] {
  const { nodelocaldns_ip: address, nodelocaldns_health_port: port, ...settings } = cluster.settings;
  const health = { httpGet: { host: address, port, path: '/health' }, timeoutSeconds: 5, failureThreshold: 10 };
  const container = {
    name: 'node-cache',
    image: `${settings.nodelocaldns_image_repo}:${chosenTag(settings.nodelocaldns_version, settings.nodelocaldns_image_tag)}`,
    args: ['-localip', address, '-conf', '/etc/coredns/Corefile', '-upstreamsvc', 'kube-dns'],
    resources: { requests: { cpu: '25m', memory: '30Mi' } },
    // It makes an interface for its address, and rules that keep its traffic out of connection tracking.
    securityContext: { capabilities: { add: ['NET_ADMIN'] } },
    livenessProbe: health,
    readinessProbe: { ...health, periodSeconds: 2 },
    volumeMounts: [
      { name: 'configuration', mountPath: '/etc/coredns' },
      { name: 'xtables-lock', mountPath: '/run/xtables.lock' },
    ],
  };
  const spec = {
    hostNetwork: true,
    dnsPolicy: 'Default',
    priorityClassName: 'system-node-critical',
    automountServiceAccountToken: false,
    nodeSelector: { 'kubernetes.io/os': 'linux' },
    tolerations: [{ operator: 'Exists' }],
    containers: [container],
    volumes: [
      { name: 'configuration', configMap: { name: NAMED.name } },
      { name: 'xtables-lock', hostPath: { path: '/run/xtables.lock', type: 'FileOrCreate' } },
    ],
  };
  const annotations = { 'tsprov/inputs': createHash('sha256').update(corefile(cluster)).digest('hex') };
  return [
    { apiVersion: 'v1', kind: 'ConfigMap', metadata: NAMED, data: { Corefile: corefile(cluster) } },
    {
      apiVersion: 'apps/v1',
      kind: 'DaemonSet',
      metadata: { ...NAMED, labels: CACHE_LABELS },
      spec: {
        selector: { matchLabels: CACHE_LABELS },
        template: { metadata: { labels: CACHE_LABELS, annotations }, spec },
      },
    },
  ];
}
